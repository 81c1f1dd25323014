package persist

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

// Options configures [Open]. With the zero value, every write that has returned survives a power cut.
type Options struct {
	Store store.Options

	// Fsync says when the log is synced.
	Fsync Fsync
	// RewriteRule says when the log is compacted. Nil means Redis's rule: once it has doubled, from 64 MiB on.
	RewriteRule *RewriteRule

	// SnapshotOnly keeps no log, so a crash loses all writes since the last save. Close saves.
	// While there are save rules, after a failed save writes get [ErrSaveFailed] until one succeeds.
	SnapshotOnly bool
	// SaveRules say when dump.rdb is written in the background. Nil means never, or with SnapshotOnly
	// Redis's rules: after an hour and 1 change, 5 minutes and 100, or a minute and 10,000.
	SaveRules []SaveRule
	// RDBVersion is the format of dump.rdb. Zero means [rdb.Latest]. If a key needs more than an older one
	// can hold, the save fails; with SnapshotOnly it uses the latest instead, and tells OnError.
	RDBVersion rdb.Version

	// SkipUnsupported opens files that hold what marrow cannot, such as a module's values
	// or a library of functions, without those. [DB.Recovered] lists them.
	SkipUnsupported bool

	// OnError hears of what no call returns: a background failure, a [*DroppedTail], or data that Open
	// has passed over. Calls may overlap, and must not call Close, Save or Rewrite. Nil logs with [log/slog].
	OnError func(error)
}

// Fsync is Redis's appendfsync. In every mode, a write that has returned survives a kill of the process.
type Fsync uint8

// The modes, by what a power cut can lose.
const (
	Always      = Fsync(aof.Always)      // nothing
	EverySecond = Fsync(aof.EverySecond) // about a second of writes
	No          = Fsync(aof.No)          // whatever the operating system has yet to write
)

// String returns Redis's name for the mode: "always", "everysec" or "no".
func (f Fsync) String() string {
	if f > No {
		return fmt.Sprintf("Fsync(%d)", f)
	}
	return aof.Fsync(f).String()
}

// ParseFsync returns the mode with one of Redis's names, in any letter case.
func ParseFsync(name string) (Fsync, error) {
	for f := range No + 1 {
		if strings.EqualFold(name, f.String()) {
			return f, nil
		}
	}
	return 0, invalid(fmt.Sprintf("%.40q is not always, everysec or no", name))
}

func (f Fsync) validate() error {
	if f > No {
		return invalid("Fsync is unknown")
	}
	return nil
}

// withDefaults returns options that share no slice with o.
func (o Options) withDefaults() Options {
	o.RewriteRule = cmp.Or(o.RewriteRule, &RewriteRule{Percent: 100, MinSize: 64 << 20})
	if o.SaveRules = slices.Clone(o.SaveRules); o.SaveRules == nil && o.SnapshotOnly {
		o.SaveRules = []SaveRule{{time.Hour, 1}, {5 * time.Minute, 100}, {time.Minute, 10_000}}
	}
	return o
}

func (o Options) validate() error {
	if _, err := rdb.NewWriter(io.Discard, rdb.WriteOptions{Version: o.RDBVersion}); err != nil {
		return fmt.Errorf("%w: RDBVersion: %w", store.ErrInvalidArgument, err)
	}
	if err := cmp.Or(o.Fsync.validate(), o.RewriteRule.validate(), validateRules(o.SaveRules)); err != nil {
		return err
	}
	db, err := store.Open(o.Store) // before any folder is made
	if err != nil {
		return err
	}
	return db.Close()
}
