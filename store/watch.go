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
	keys    []watched // nil once it has ended
	spoiled atomic.Bool
	inline  [1]watched // room for keys, while there is only one
}

// watched names a key and not its audience, which may be reused once a write has spoiled the watch.
type watched struct {
	place
	hash uint64
}

// Watch starts watching keys. Read them, decide with no lock held, and commit with
// [Watch.Atomic]; on [ErrWatchFailed], start again. Close a watch that is not committed.
func (db *DB) Watch(keys ...string) (*Watch, error) {
	w := &Watch{db: db}
	w.keys = w.inline[:0]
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
	c := db.housekeeping()
	for _, key := range keys {
		// One that has already expired goes now, unnoticed.
		k := c.cursor()
		if err := k.writeWhole(key, func() error { w.join(k, key); return nil }); err != nil {
			return err
		}
	}
	return nil
}

// join and leave need the shard's lock.
func (w *Watch) join(k *cursor, key string) {
	if w.Spoiled() {
		return // and it could not tell which keys it already has
	}
	if a := k.sh.audienceOf(k.c.db, key); !slices.Contains(a.watches, w) {
		a.watches, w.keys = append(a.watches, w), append(w.keys, watched{a.place, k.hash})
	}
}

func (w *Watch) leave(sh *shard, at place) {
	a := sh.audiences.Get(at)
	if a == nil { // a write has dismissed it
		return
	}
	if i := slices.Index(a.watches, w); i >= 0 {
		last := len(a.watches) - 1
		a.watches[i], a.watches[last] = a.watches[last], nil
		a.watches = a.watches[:last]
	}
	sh.dismiss(a)
}

// Atomic is [DB.Atomic] on the watched keys and any others, in the database that the watch began in.
// If a watched key was modified it returns [ErrWatchFailed] without calling fn. Either way the watch ends.
func (w *Watch) Atomic(others []string, fn func(tx *Tx) error) error {
	keys := make([]string, 0, fewKeys)
	for _, at := range w.keys {
		keys = append(keys, at.key)
	}
	return w.commit(append(keys, others...), fn)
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
			if err := c.tx.covers(at.hash); err != nil {
				return err
			}
			c.seekWhole(at.hash, at.key) // notices an expiry that nobody has yet
		}
		for _, at := range w.keys {
			w.leave(&tx.engine.shards[tx.engine.shardOf(at.hash)], at.place)
		}
		if w.end(); w.Spoiled() {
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
	for _, at := range w.keys {
		e := w.db.engine
		sh := &e.shards[e.shardOf(at.hash)]
		e.guard.check()
		sh.lock.Lock()
		w.leave(sh, at.place)
		sh.lock.Unlock()
	}
	w.end()
}

func (w *Watch) end() { w.keys, w.inline = nil, [1]watched{} }

// spoilWatches also drops them, so that further writes to the key cost nothing.
func (a *audience) spoilWatches() {
	for _, w := range a.watches {
		w.spoiled.Store(true)
	}
	a.watches = nil
}
