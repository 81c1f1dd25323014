package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/marrow/marrow/internal/check"
	"github.com/marrow/marrow/internal/vfs"
	"github.com/marrow/marrow/rdb"
)

const checkHelp = `Verify files by loading them into memory, as a store does when it opens them.

PATH is an RDB file, an append-only file, a manifest, an appendonlydir or a data
folder, written by marrow, Redis or Valkey. It is never changed, and may be in use.

--repair copies the longest part of the log's history that loads, as a file if
PATH is one file, and otherwise as a folder. A damaged snapshot has no such part.

--export writes the keys as one RDB file, without what marrow cannot hold. For
Redis or Valkey add --rdb-version, which also leaves out Bloom and cuckoo filters:
  10  Redis 7.0    11  Redis 7.2, Valkey 7 and 8    12  Redis 7.4
  13  Redis 8.6    14  Redis 8.8                    80  Valkey 9

Exit status:
  0  sound, perhaps with a torn tail, which a store drops; or the copy was written
  1  PATH could not be read, or the copy could not be written
  2  the command line is wrong
  3  damaged
  4  sound, but it holds something that marrow cannot`

const (
	exitDamaged     status = 3
	exitUnsupported status = 4
)

// A checkup is the flags of a check.
type checkup struct {
	repair, export string
	version        int
}

func newCheckCommand() *cobra.Command {
	var c checkup
	cmd := &cobra.Command{
		Use:   "check PATH",
		Short: "Verify saved data, or repair it into a copy",
		Long:  checkHelp,
		Example: `  marrow check data
  marrow check data --repair data.repaired
  marrow check data --export for-redis7.rdb --rdb-version 10`,
		Args: oneArg("file or folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.validate(cmd); err != nil {
				return err
			}
			return c.run(cmd, args[0])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&c.repair, "repair", "", "write a repaired copy to `DEST`, which is new and outside PATH")
	flags.StringVar(&c.export, "export", "", "write the keys to the RDB `FILE`, which is new and outside PATH")
	flags.IntVar(&c.version, "rdb-version", 0, "`VERSION` of the exported file")
	cmd.MarkFlagsMutuallyExclusive("repair", "export")
	return cmd
}

func (c checkup) validate(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	switch {
	case given("repair") && c.repair == "" || given("export") && c.export == "":
		return errors.New("the path for the copy is empty")
	case given("rdb-version") && c.export == "":
		return errors.New("--rdb-version needs --export")
	}
	if _, err := rdb.NewWriter(io.Discard, rdb.WriteOptions{Version: rdb.Version(c.version)}); err != nil {
		return fmt.Errorf("--rdb-version: %w", err)
	}
	return nil
}

func (c checkup) run(cmd *cobra.Command, path string) error {
	in, err := check.Open(vfs.OS{}, path)
	if err != nil {
		return failure{err}
	}
	defer func() { _ = in.Close() }() // it was only read
	work, label, total := c.verify, "checking", max(in.Size(), 1)
	if c.repair != "" {
		work, label, total = c.mend, "repairing", unknownTotal
	} else if c.export != "" {
		work, label, total = c.convert, "exporting", unknownTotal
	}
	bar := newProgress(cmd.ErrOrStderr(), label, total)
	in.Progress = bar.add
	var f findings
	err = work(cmd.Context(), in, &f)
	bar.erase()
	if check.IsDamage(err) {
		f.add("damaged", "%v", err)
		err = exitDamaged
	} else if err != nil && !errors.As(err, new(status)) {
		return failure{err}
	}
	if _, err := f.WriteTo(cmd.OutOrStdout()); err != nil {
		return failure{err}
	}
	return err
}

func (checkup) verify(ctx context.Context, in *check.Input, f *findings) error {
	data, err := in.Verify(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = data.Close() }()
	if err := f.describe(data); err != nil {
		return err
	}
	f.judge(data)
	if len(data.Skipped) > 0 {
		return exitUnsupported
	}
	return nil
}

func (c checkup) mend(ctx context.Context, in *check.Input, f *findings) error {
	repaired, err := in.Repair(ctx, c.repair)
	if err != nil {
		return err
	}
	defer func() { _ = repaired.Close() }()
	err = f.describe(repaired.Data)
	f.list("cannot hold", repaired.Skipped)
	for _, fault := range repaired.Faults {
		f.add("fault", "%v", fault)
	}
	for _, loss := range repaired.Losses {
		f.add("left out", "%q from offset %d: %d bytes", loss.Name, loss.From, loss.Size)
	}
	f.add("wrote", "%q", c.repair)
	return err
}

func (c checkup) convert(ctx context.Context, in *check.Input, f *findings) error {
	if _, err := in.Destination(c.export); err != nil { // before the long part
		return err
	}
	data, err := in.Verify(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = data.Close() }()
	filters, err := in.Export(ctx, data, c.export, rdb.Version(c.version))
	if err != nil {
		return err
	}
	err = f.describe(data)
	for _, item := range data.Skipped {
		f.add("left out", "%s", item)
	}
	for _, key := range filters {
		f.add("left out", "the filter at key %q", key)
	}
	f.add("wrote", "%q", c.export)
	return err
}
