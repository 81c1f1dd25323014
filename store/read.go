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
func (c *commands) peek(key string) (lookup, error) {
	e := c.engine
	l := lookup{hash: e.hash(key)}
	if c.tx == nil {
		e.guard.check()
		l.lock = e.shards[e.shardOf(l.hash)].lock.RLock()
	} else if err := c.tx.covers(l.hash); err != nil {
		return lookup{}, err
	}
	return c.resolve(l, key)
}

// resolve is the rest of peek, once the lock is held.
func (c *commands) resolve(l lookup, key string) (lookup, error) {
	l.entry, _ = c.spaces[c.engine.shardOf(l.hash)].locate(l.hash, key)
	live := l.entry != nil && !c.expired(l.entry)
	counted := c.tx == nil || c.tx.mode != exclusive // a write's own look-ups are not reads
	if counted {
		c.countLookup(l, live)
		c.used(key)
	}
	if live {
		return l, nil
	}
	l.done()
	if c.engine.closed.Load() {
		return lookup{}, c.engine.whyClosed()
	}
	if l.entry != nil && !c.engine.isHeld() {
		c.reap(l.hash, key)
	}
	if counted {
		c.engine.notify(c.db, key, KeyMissEvents, "keymiss")
	}
	return lookup{}, ErrNotFound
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

// read is peek for commands that count as an access to the key.
func (c *commands) read(key string) (lookup, error) {
	l, err := c.peek(key)
	if err == nil {
		c.touch(l, false)
	}
	return l, err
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

func (c *commands) expired(entry *record.Entry) bool {
	return entry.HasDeadline() && c.overdue(entry)
}

func (c *commands) overdue(entry *record.Entry) bool {
	return c.passed(entry.Deadline()) && !c.caller().SeesExpired
}

// passed reports whether a deadline is before [commands.horizon]. One that is far off needs no exact time.
func (c *commands) passed(deadline int64) bool {
	return (c.tx != nil || deadline < c.engine.clock.Ceiling()) && deadline < c.horizon()
}

// now returns Unix milliseconds. In a transaction it stands still.
func (c *commands) now() int64 {
	if c.tx == nil {
		return c.engine.clock.Millis()
	}
	if !c.tx.now.OK {
		c.tx.now = Some(c.engine.clock.Millis())
	}
	return c.tx.now.Value
}
