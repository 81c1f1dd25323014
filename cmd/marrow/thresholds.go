package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// thresholdFlags is the settings of the encodings that are in force before anything is loaded.
type thresholdFlags []string

func (f *thresholdFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar((*[]string)(f), "threshold", nil,
		"an encoding's `name=value`, such as hash-max-listpack-value=128, which holds for loading too; may be repeated")
}

var thresholdForm = regexp.MustCompile(`(?i)^ *((?:hash|z?set|list|stream|hll)-[a-z-]+)[ =]+(\S+) *$`)

// config has CONFIG SET read the settings, on a store of their own, so that names and ranges are its.
func (f thresholdFlags) config() (cfg object.Config, err error) {
	db, err := store.Open(store.Options{})
	if err != nil {
		return cfg, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	for _, text := range f {
		parts := thresholdForm.FindStringSubmatch(text)
		if parts == nil {
			return cfg, fmt.Errorf("--threshold: %q is not an encoding's name=value, such as hash-max-listpack-value=128", text)
		}
		if _, err := command.Do(context.Background(), db, "config", "set", parts[1], parts[2]); err != nil {
			return cfg, fmt.Errorf("--threshold: %q: %w", text, err)
		}
	}
	return db.Options().Encodings, nil
}
