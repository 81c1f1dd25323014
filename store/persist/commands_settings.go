package persist

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/store/command"
)

func (db *DB) settings() []command.Setting {
	errProtected := errors.New("can't set protected config")
	fixed := func(name, value string) command.Setting {
		return command.Setting{Name: name, Get: func() string { return value }}
	}
	protected := func(name, value string) command.Setting {
		setting := fixed(name, value)
		setting.Set = func(string) error { return errProtected }
		return setting
	}
	return []command.Setting{
		protected("dir", db.Dir()),
		protected("dbfilename", recovery.DumpName),
		fixed("appenddirname", aof.Dir),
		fixed("appendfilename", recovery.SingleName),
		{Name: "appendonly", Get: db.appendOnly, Set: db.setAppendOnly},
		{Name: "appendfsync", Get: func() string { return db.Status().Fsync.String() }, Set: db.setAppendFsync},
		{Name: "save", Get: db.showSaveRules, Set: db.setSave},
		db.rewriteSetting("auto-aof-rewrite-percentage", command.IntSetting, math.MaxInt32,
			func(r RewriteRule) int64 { return int64(r.Percent) }, func(r *RewriteRule, n int64) { r.Percent = int(n) }),
		db.rewriteSetting("auto-aof-rewrite-min-size", command.MemorySetting, math.MaxInt64,
			func(r RewriteRule) int64 { return r.MinSize }, func(r *RewriteRule, n int64) { r.MinSize = n }),
	}
}

func (db *DB) appendOnly() string { return either(db.log != nil, "yes", "no") }

func (db *DB) setAppendOnly(text string) error {
	switch strings.ToLower(text) {
	case db.appendOnly():
		return nil
	case "yes", "no":
		return errors.New("it is chosen when the folder is opened: restart with --appendonly, or Options.SnapshotOnly")
	}
	return errors.New("argument must be 'yes' or 'no'")
}

func (db *DB) setAppendFsync(text string) error {
	mode, err := ParseFsync(text)
	if err != nil {
		return errors.New("argument(s) must be one of the following: everysec, always, no")
	}
	return db.SetFsync(mode)
}

func (db *DB) showSaveRules() string {
	var pairs []string
	for _, rule := range db.Status().SaveRules {
		pairs = append(pairs, fmt.Sprint(max(int64(rule.After/time.Second), 1), rule.Changes))
	}
	return strings.Join(pairs, " ")
}

func (db *DB) setSave(text string) error {
	rules, err := ParseSaveRules(text)
	if err != nil {
		return errors.New("Invalid save parameters") //nolint:staticcheck // Redis's text
	}
	return db.SetSaveRules(rules)
}

// rewriteSetting is one field of the rewrite rule. It has a numeric setting check the text.
func (db *DB) rewriteSetting(
	name string, numeric func(string, *atomic.Int64, int64, int64) command.Setting, most int64,
	get func(RewriteRule) int64, set func(*RewriteRule, int64),
) command.Setting {
	return command.Setting{
		Name: name,
		Get:  func() string { return fmt.Sprint(get(db.Status().RewriteRule)) },
		Set: func(text string) error {
			var n atomic.Int64
			return db.set(numeric(name, &n, 0, most).Set(text), func() { set(&db.rewriteRule, n.Load()) })
		},
	}
}
