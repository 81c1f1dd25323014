package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/marrow/marrow/internal/report"
)

const reportHelp = `Show what uses the memory in a snapshot: by type, encoding, database, key prefix
and TTL, the biggest keys, and what other thresholds would save or cost.

FILE is an RDB file from marrow, Redis or Valkey, or - for standard input. It is
read once, and not loaded: only its largest key has to fit in memory.

Memory is what the keys would take in a marrow store with the default thresholds.
It is not what Redis or Valkey uses for them.

In a prefix, * stands for ids, and for whatever lies beyond --depth: user:42:cart
counts under user:*:cart. A name that is not plain text is shown in double
quotes with \xNN escapes, as redis-cli takes it, in JSON too.`

// reportFlags are the flags of a report.
type reportFlags struct {
	report.Options
	json bool
}

func newReportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report FILE",
		Short: "Show what uses the memory in an RDB file",
		Long:  reportHelp,
		Example: `  marrow report dump.rdb
  marrow report dump.rdb --html report.html
  gzip -dc dump.rdb.gz | marrow report - --json --separator / --depth 2`,
		Args: oneArg("RDB file (or - for standard input)"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.Depth < 1 || f.Depth > report.MaxDepth {
				return fmt.Errorf("--depth: %d is not from 1 to %d", f.Depth, report.MaxDepth)
			}
			if f.Top < 1 || f.Top > report.MaxTop {
				return fmt.Errorf("--top: %d is not from 1 to %d", f.Top, report.MaxTop)
			}
			page, err := newOutput(cmd, "html", args[0])
			if err != nil {
				return err
			}
			return failed(f.run(cmd, args[0], page))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print JSON, with exact figures, instead of tables")
	flags.String("html", "", "write a page with charts to `FILE`, instead of printing tables")
	flags.StringVar(&f.Separator, "separator", ":", "the `TEXT` between the parts of a key")
	flags.IntVar(&f.Depth, "depth", 3, "parts of a key that make its prefix")
	flags.IntVar(&f.Top, "top", 20, "how many prefixes and keys to list")
	return cmd
}

func (f reportFlags) run(cmd *cobra.Command, path string, page output) error {
	r, err := f.read(cmd, path)
	if err != nil {
		return err
	}
	var text []byte
	if page.path != "" {
		err = page.write(r.HTML())
	} else if !f.json {
		text = r.Text()
	}
	if err == nil && f.json {
		text, err = r.JSON()
	}
	if err == nil {
		_, err = cmd.OutOrStdout().Write(text)
	}
	return err
}

func (f reportFlags) read(cmd *cobra.Command, path string) (r *report.Report, err error) {
	total := int64(unknownTotal)
	f.Time = time.Now()
	if info, err := statInput(cmd, path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder: name an RDB file, or make one of a data folder with `marrow check --export`", path)
	} else if err == nil && info.Mode().IsRegular() {
		total, f.Time = max(info.Size(), 1), info.ModTime()
	}
	err = readInput(cmd, path, total, func(name string, in io.Reader) (err error) {
		f.Name = name
		r, err = report.Read(in, f.Options)
		return err
	})
	return r, err
}
