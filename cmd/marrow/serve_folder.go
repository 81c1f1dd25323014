package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/persist"
	"github.com/marrow/marrow/store/replica"
)

// folderFlags is the flags of persistence.
type folderFlags struct {
	dir, appendOnly, fsync, save string
	skipUnsupported              bool
}

func (f *folderFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.dir, "dir", "", "`folder` to load from and save to; it is made if need be")
	flags.StringVar(&f.appendOnly, "appendonly", "yes", "`yes|no`: log every write, or keep only snapshots")
	flags.StringVar(&f.fsync, "appendfsync", persist.Always.String(), "`when` the log is synced: always, everysec or no")
	flags.StringVar(&f.save, "save", "", "`rules` for writing dump.rdb, as pairs of seconds and changes, or \"\" for none\n"+
		"(default none, or with --appendonly no, \"3600 1 300 100 60 10000\")")
	flags.BoolVar(&f.skipUnsupported, "skip-unsupported", false, "load without what marrow cannot hold, such as module types and functions")
}

// options checks the flags. given reports whether one was on the command line.
func (f *folderFlags) options(given func(flag string) bool) (opts persist.Options, err error) {
	if f.dir == "" {
		if given("dir") { // an unset variable must not turn persistence off
			return opts, errors.New("--dir: the name is empty")
		}
		needDir := []string{"appendonly", "appendfsync", "save"}
		if opts.SkipUnsupported = f.skipUnsupported; !given("replicaof") {
			needDir = append(needDir, "skip-unsupported")
		}
		if i := slices.IndexFunc(needDir, given); i >= 0 {
			return opts, fmt.Errorf("--%s: it needs --dir, without which nothing is saved", needDir[i])
		}
		return opts, nil
	}
	opts.SnapshotOnly, opts.SkipUnsupported = strings.EqualFold(f.appendOnly, "no"), f.skipUnsupported
	if !opts.SnapshotOnly && !strings.EqualFold(f.appendOnly, "yes") {
		return opts, fmt.Errorf("--appendonly: %q is not yes or no", f.appendOnly)
	}
	if opts.Fsync, err = persist.ParseFsync(f.fsync); err != nil {
		return opts, fmt.Errorf("--appendfsync: %q is not always, everysec or no", f.fsync)
	}
	if opts.SnapshotOnly && given("appendfsync") {
		return opts, errors.New("--appendfsync: there is no log to sync with --appendonly no")
	}
	if given("save") {
		if opts.SaveRules, err = persist.ParseSaveRules(f.save); err != nil {
			return opts, fmt.Errorf("--save: %q is not pairs of seconds and changes, such as \"3600 1 60 10000\"", f.save)
		}
	}
	return opts, nil
}

// openFolder loads a folder, and says what was in it.
func openFolder(ctx context.Context, dir string, opts persist.Options, out io.Writer, log *slog.Logger) (*persist.DB, error) {
	opts.OnError = func(err error) { log.Warn(err.Error()) }
	db, err := persist.OpenContext(ctx, dir, opts)
	if err != nil {
		return nil, withNextStep(err, dir)
	}
	if found := db.Recovered(); found.Source == "" {
		_, _ = fmt.Fprintf(out, "Starting empty in %q\n", db.Dir())
	} else {
		_, _ = fmt.Fprintf(out, "Loaded %d keys from %q in %v\n", found.Keys, filepath.Join(db.Dir(), found.Source), found.Took.Round(time.Millisecond))
	}
	return db, nil
}

func withNextStep(err error, dir string) error {
	switch {
	case errors.Is(err, persist.ErrLocked):
		return fmt.Errorf("%w; stop the program that has it open, or give another --dir", err)
	case errors.Is(err, persist.ErrUnsupported), errors.Is(err, replica.ErrUnsupported):
		return errors.New(strings.ReplaceAll(err.Error(), "SkipUnsupported", "--skip-unsupported"))
	case errors.Is(err, persist.ErrDamaged):
		return fmt.Errorf("%w; no file was changed: run marrow check %q", err, dir)
	case errors.Is(err, store.ErrOOM):
		return fmt.Errorf("%w (--maxmemory, --maxmemory-policy)", err)
	}
	return err
}
