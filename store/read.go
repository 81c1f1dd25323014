package store

import (
	"strings"

	"github.com/marrow/marrow/internal/biased"
	"github.com/marrow/marrow/internal/record"
)

// lookup is a live key, held against writers until done is called.
type lookup struct {
	entry *record.Entry
	hash  uint64
	lock  *biased.Lane // nil inside a transaction
}

func (l lookup) done() {
	if l.lock != nil {
		l.lock.Unlock()
	}
}

// peek finds a key without counting an access. On an error, such as ErrNotFound, nothing is held.
func (c *commands) peek(key string) (lookup, error) { return c.look(key, false) }

// read is peek for commands that count as an access to the key.
func (c *commands) read(key string) (lookup, error) { return c.look(key, true) }

func (c *commands) look(key string, access bool) (lookup, error) {
	e := c.engine
	l := lookup{hash: e.hash(key)}
	i := e.shardOf(l.hash)
	if c.tx == nil {
		e.guard.check()
		l.lock = e.shards[i].lock.RLock()
	} else if err := c.tx.covers(l.hash); err != nil {
		return lookup{}, err
	}
	l.entry, _ = c.spaces[i].locate(l.hash, key)
	// A key that is fresh has no use to count, for eviction or for HotKeys.
	if l.entry != nil && l.lock != nil && e.tracker.Fresh(l.entry.Usage()) && !c.expired(l.entry) {
		e.countRead(l.lock, hit)
		return l, nil
	}
	if err := c.judge(l, key); err != nil {
		return lookup{}, err
	}
	if access {
		c.touch(l, false)
	}
	return l, nil
}

// resolve is the rest of peek, once the lock is held.
func (c *commands) resolve(l lookup, key string) (lookup, error) {
	l.entry, _ = c.spaces[c.engine.shardOf(l.hash)].locate(l.hash, key)
	return l, c.judge(l, key)
}

// judge counts a look-up, and ends it with an error unless it has found a live key.
func (c *commands) judge(l lookup, key string) error {
	live := l.entry != nil && !c.expired(l.entry)
	counted := c.tx == nil || c.tx.mode != exclusive // a write's own look-ups are not reads
	if counted {
		c.countLookup(l, live)
		c.used(key)
	}
	if live {
		return nil
	}
	l.done()
	if c.engine.closed.Load() {
		return c.engine.whyClosed()
	}
	if l.entry != nil && !c.engine.isHeld() {
		c.reap(l.hash, key)
	}
	if counted {
		c.engine.notify(c.db, key, KeyMissEvents, "keymiss")
	}
	return ErrNotFound
}

// reap frees a key that a read has found expired. Readers change nothing, so it comes back as a writer.
func (c *commands) reap(hash uint64, key string) {
	switch {
	case c.tx == nil:
		_ = c.housekeeping().cursor().writeWhole(key, func() error { return nil }) // finding the key removes it
	case c.tx.mode != shared:
		c.seekWhole(hash, key)
	default:
		c.tx.stale = append(c.tx.stale, strings.Clone(key))
	}
}

// touch counts a read. With lend, the value may then be handed out without copying.
func (c *commands) touch(l lookup, lend bool) {
	tracker := &c.engine.tracker
	if usage := l.entry.Usage(); !tracker.Fresh(usage) || lend && !l.entry.Lent() {
		if c.caller().NoTouch {
			l.entry.Mark(usage, lend)
			return
		}
		tracker.Witness(usage, l.hash)
		l.entry.Mark(tracker.AfterRead(usage), lend)
	}
}
