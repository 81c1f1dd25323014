package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/internal/escape"
	"github.com/marrow/marrow/internal/shell"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

const shellHelp = `Run Redis commands on a store in this process, which starts empty or with the keys
of an RDB file. The file is only read, and nothing that you change is kept.

Quoting and replies are redis-cli's. The shell also says when a command changes a
key's encoding, and INSPECT draws a key. Type HELP for more.

If the file has TTLs, the clock runs from when it was saved, so that an old dump
still shows its keys. With --now, those that have expired since are gone.

Input that is not a terminal is run as a script, one command a line. It goes on
after an error, and then exits with 1.`

// A shellRun is the flags of a shell.
type shellRun struct {
	now, raw   bool
	history    string
	thresholds thresholdFlags
}

func newShellCommand() *cobra.Command {
	var r shellRun
	cmd := &cobra.Command{
		Use:   "shell [FILE.rdb]",
		Short: "Try commands at a prompt, and see how keys are stored",
		Long:  shellHelp,
		Example: `  marrow shell
  marrow shell dump.rdb
  echo 'INSPECT user:1 svg' | marrow shell dump.rdb > user.svg`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := r.thresholds.config()
			if err != nil {
				return err
			}
			return failed(r.run(cmd, args, cfg))
		},
	}
	if home, err := os.UserHomeDir(); err == nil {
		r.history = filepath.Join(home, ".marrow_history")
	}
	flags := cmd.Flags()
	flags.BoolVar(&r.now, "now", false, "use the real time, not that of the file")
	flags.BoolVar(&r.raw, "raw", false, "print bare values, one a line")
	flags.StringVar(&r.history, "history", r.history, "keep the prompt's history in `FILE`, or with \"\", nowhere")
	r.thresholds.add(cmd)
	return cmd
}

func (r shellRun) run(cmd *cobra.Command, args []string, cfg object.Config) error {
	db, err := r.open(cmd, args, cfg)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }() // it has no files
	out := cmd.OutOrStdout()
	opts := shell.Options{Out: out, Err: cmd.ErrOrStderr(), Raw: r.raw}
	if isTerminal(out) {
		opts.Terminal = func() inspect.TextOptions { return textOptions(out) }
	}
	session := shell.New(db, opts)
	defer session.Close()
	if in := cmd.InOrStdin(); !isTerminal(in) || textOptions(out).Width == 0 { // a line editor needs both
		return session.Script(cmd.Context(), in)
	}
	cmd.PrintErrln("Changes are not kept. Type HELP for help, and EXIT to leave.")
	return session.Prompt(cmd.Context(), r.history)
}

func (r shellRun) open(cmd *cobra.Command, args []string, cfg object.Config) (*store.DB, error) {
	if len(args) == 0 {
		return store.Open(store.Options{Encodings: cfg})
	}
	erase := func() {}
	dump, err := shell.Load(cmd.Context(), args[0], shell.LoadOptions{Now: r.now, Encodings: cfg, Progress: func(size int64) func(int) {
		bar := newProgress(cmd.ErrOrStderr(), "loading", size)
		erase = bar.erase
		return bar.add
	}})
	if erase(); err != nil {
		return nil, err
	}
	for _, line := range describeDump(args[0], dump) {
		cmd.PrintErrln(escape.Text(line))
	}
	return dump.DB, nil
}

func describeDump(path string, dump *shell.Dump) []string {
	const mostListed = 10
	var counts []string
	stats := dump.DB.Stats()
	for index, db := range stats.Databases {
		if db.Keys > 0 {
			counts = append(counts, fmt.Sprintf("%d in database %d", db.Keys, index))
		}
	}
	if counts == nil {
		counts = []string{"none"}
	}
	lines := []string{fmt.Sprintf("Keys from %q, which is only read: %s.", path, strings.Join(counts, ", "))}
	if !dump.Rewound.IsZero() {
		when := "when the file was saved, so TTLs are as they were then"
		if dump.Guessed {
			when = "before any key expires: the file does not say when it was saved, so TTLs are a guess"
		}
		lines = append(lines, fmt.Sprintf("The clock runs from %s UTC, %s. --now uses the real time.", dump.Rewound.UTC().Format(time.DateTime), when))
	}
	if dump.Expired > 0 {
		lines = append(lines, fmt.Sprintf("Keys left out, as they had expired: %d.", dump.Expired))
	}
	for _, what := range dump.Skipped[:min(len(dump.Skipped), mostListed)] {
		lines = append(lines, "Left out, as marrow cannot hold it: "+what)
	}
	if more := len(dump.Skipped) - mostListed; more > 0 {
		lines = append(lines, fmt.Sprintf("And %d more like those.", more))
	}
	return lines
}
