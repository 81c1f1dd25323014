package persist

import (
	"errors"
	"slices"
	"time"

	"github.com/marrow/marrow/internal/aof"
)

// Status is what INFO persistence shows.
type Status struct {
	SnapshotOnly bool
	Fsync        Fsync
	SaveRules    []SaveRule
	RewriteRule  RewriteRule

	Save, Rewrite JobStatus
	// LastSave is when dump.rdb was last written, or else when the folder was opened.
	LastSave time.Time
	// SavedChanges is what [store.Stats] had in Changes then.
	SavedChanges int64

	// LogSize is the bytes of all the log's files. BaseSize is those of the base that
	// the last rewrite wrote, or until there has been one, of the base that Open found.
	LogSize, BaseSize int64
	// LogErr is the failure after which writes are refused, until the folder is opened again.
	LogErr error
}

// JobStatus describes saving or rewriting.
type JobStatus struct {
	Running, Queued bool
	Started         time.Time     // when the one that is running began, or else the last
	Took            time.Duration // by the last that ended
	Done            int64         // successes since Open
	Failures        int           // since the last success
	Err             error         // of the last that ended
}

// logSizes turns the bytes that have been appended since Open into the size of the log.
type logSizes struct{ base, offset int64 }

// Status takes none of the store's locks, so it works inside a transaction.
func (db *DB) Status() Status {
	db.mu.Lock()
	defer db.mu.Unlock()
	s := Status{
		SnapshotOnly: db.log == nil, Fsync: db.opts.Fsync, SaveRules: slices.Clone(db.saveRules), RewriteRule: db.rewriteRule,
		Save: db.save.JobStatus, Rewrite: db.rewrite.JobStatus, LastSave: db.lastSave, SavedChanges: db.savedChanges,
	}
	if db.log != nil {
		s.LogSize, s.BaseSize = db.sizes.offset+db.log.Stats().Appended, db.sizes.base
		if err := db.log.Err(); !errors.Is(err, aof.ErrClosed) {
			s.LogErr = err
		}
	}
	return s
}

// LastSave returns when dump.rdb was last written, or else when the folder was opened.
func (db *DB) LastSave() time.Time { return db.Status().LastSave }

// SetFsync changes the mode for later writes.
func (db *DB) SetFsync(mode Fsync) error {
	return db.set(mode.validate(), func() {
		if db.opts.Fsync = mode; db.log != nil {
			db.log.SetMode(aof.Fsync(mode))
		}
	})
}

// SetSaveRules replaces the save rules. Nil means none, which also lifts [ErrSaveFailed].
func (db *DB) SetSaveRules(rules []SaveRule) error {
	return db.set(validateRules(rules), func() {
		db.saveRules = slices.Clone(rules)
		db.guardWrites()
	})
}

// SetRewriteRule replaces the rule for rewriting the log.
func (db *DB) SetRewriteRule(rule RewriteRule) error {
	return db.set(rule.validate(), func() { db.rewriteRule = rule })
}

func (db *DB) set(objection error, change func()) error {
	if objection == nil {
		db.mu.Lock()
		defer db.mu.Unlock()
		change()
	}
	return objection
}
