package store

import (
	"errors"
	"slices"
	"sync/atomic"
)

// ErrWatchFailed means that a watched key was modified, so the transaction did not run.
var ErrWatchFailed = errors.New("store: a watched key was modified")

// Watch is an optimistic lock on some keys, for one goroutine at a time. Any modification
// spoils it: a write of the same value, a new TTL, expiry, eviction, or the holder's own write.
type Watch struct {
	db      *DB
	keys    []*audience // nil once it has ended
	spoiled atomic.Bool
}

// Watch starts watching keys. Read them, decide with no lock held, and commit with
// [Watch.Atomic]; on [ErrWatchFailed], start again. Close a watch that is not committed.
func (db *DB) Watch(keys ...string) (*Watch, error) {
	w := &Watch{db: db, keys: make([]*audience, 0, len(keys))}
	if err := w.Add(db, keys...); err != nil {
		return nil, err
	}
	return w, nil
}

// Add watches more keys, in any database of the same store.
func (w *Watch) Add(db *DB, keys ...string) error {
	switch {
	case w.keys == nil:
		return ErrTxDone
	case db.engine != w.db.engine || db.tx != nil:
		return invalid("a watch needs views of one store, outside any transaction")
	case len(keys) == 0:
		return errNoKeys
	}
	return db.housekeeping().writing(keys, func(c *commands) error {
		for _, key := range keys {
			k := c.seekWhole(c.engine.hash(key), key) // one that has already expired goes now, unnoticed
			if w.Spoiled() {
				break // and it could not tell which keys it already has
			}
			if a := k.sh.audienceOf(c.db, key); !slices.Contains(a.watches, w) {
				a.watches, w.keys = append(a.watches, w), append(w.keys, a)
			}
		}
		return nil
	})
}

// Atomic is [DB.Atomic] on the watched keys and any others, in the database that the watch began in.
// If a watched key was modified it returns [ErrWatchFailed] without calling fn. Either way the watch ends.
func (w *Watch) Atomic(others []string, fn func(tx *Tx) error) error {
	return w.commit(append(w.names(), others...), fn)
}

// AtomicAll is [Watch.Atomic] with the whole store locked.
func (w *Watch) AtomicAll(fn func(tx *Tx) error) error { return w.commit(wholeStore, fn) }

func (w *Watch) commit(keys []string, fn func(*Tx) error) error {
	defer w.Close()
	switch {
	case w.keys == nil:
		return ErrTxDone
	case fn == nil:
		return errNilFunction
	}
	return w.db.runForeign(keys, func(tx *Tx) error {
		for _, at := range w.keys {
			c, _ := tx.in(at.db)
			c.seekWhole(c.engine.hash(at.key), at.key) // notices an expiry that nobody has yet
		}
		if w.leave(); w.Spoiled() {
			return ErrWatchFailed
		}
		return fn(tx)
	})
}

// Spoiled reports whether a commit is already sure to fail. Any goroutine may ask.
func (w *Watch) Spoiled() bool { return w.spoiled.Load() }

// Len returns the number of keys watched.
func (w *Watch) Len() int { return len(w.keys) }

// Close ends the watch, and does nothing if it has ended. It must not be called inside another transaction.
func (w *Watch) Close() {
	if w.keys != nil {
		_ = w.db.housekeeping().writing(w.names(), func(*commands) error { w.leave(); return nil }) // a closed store has no audiences
		w.keys = nil
	}
}

func (w *Watch) names() []string {
	names := make([]string, 0, len(w.keys))
	for _, at := range w.keys {
		names = append(names, at.key)
	}
	return names
}

// leave needs the keys' locks.
func (w *Watch) leave() {
	for _, a := range w.keys {
		a.watches = slices.DeleteFunc(a.watches, func(other *Watch) bool { return other == w })
		w.db.engine.shardFor(a.key).dismiss(a)
	}
	w.keys = nil
}

// spoilWatches also drops them, so that further writes to the key cost nothing.
func (a *audience) spoilWatches() {
	for _, w := range a.watches {
		w.spoiled.Store(true)
	}
	a.watches = nil
}
