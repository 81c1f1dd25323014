package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/marrow/marrow/internal/slot"
)

func newSlotCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "slot KEY...",
		Short: "Print the Cluster slot of each key",
		Long: `Print the slot of each key in a Redis or Valkey Cluster, one a line, as CLUSTER
KEYSLOT does. If there is text between a key's first { and the next }, only that
hash tag counts, so keys with the same tag are on the same shard.`,
		Example: `  marrow slot user:1001 '{user:1001}:cart'
  marrow slot -- -starts-with-a-dash`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, keys []string) error {
			for _, key := range keys {
				if _, err := fmt.Fprintln(cmd.OutOrStdout(), slot.Of(key)); err != nil {
					return failure{err}
				}
			}
			return nil
		},
	}
}
