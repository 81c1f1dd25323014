package store

import (
	"math/rand/v2"

	"github.com/marrow/marrow/internal/record"
)

// wholeStore is the key list of a command that locks every shard.
var wholeStore []string

// DBSize returns the number of keys in this database, counting any that have expired but are not yet freed.
func (c *commands) DBSize() (n int64, err error) {
	err = c.transact(wholeStore, shared, func(c *commands) error {
		n = int64(c.size())
		return nil
	})
	return n, err
}

func (c *commands) size() (n int) {
	for i := range c.spaces {
		n += c.spaces[i].table.Len()
	}
	return n
}

// RandomKey returns one key, all being equally likely, or [ErrNotFound].
func (c *commands) RandomKey() (key string, err error) {
	const tries = 100
	err = c.transact(wholeStore, shared, func(c *commands) error {
		for try, n := 0, c.size(); try < tries && n > 0; try++ {
			if entry := c.randomEntry(n); !c.expired(entry) {
				key = keyOf(entry)
				return nil
			}
		}
		for entry := range c.live { // nearly all have expired
			key = keyOf(entry)
			return nil
		}
		if n := c.size(); n > 0 && c.engine.isHeld() && !c.engine.following { // in a pause they still exist, as DBSize says
			key = keyOf(c.randomEntry(n))
			return nil
		}
		return ErrNotFound
	})
	return key, err
}

func (c *commands) randomEntry(size int) *record.Entry {
	i, skip := 0, rand.IntN(size)
	for ; skip >= c.spaces[i].table.Len(); i++ {
		skip -= c.spaces[i].table.Len()
	}
	entry, _ := c.spaces[i].table.Random(nil)
	return entry
}

// live yields the database's unexpired entries, with the whole store locked.
func (c *commands) live(yield func(*record.Entry) bool) {
	for i := range c.spaces {
		if c.spaces[i].table.Len() == 0 {
			continue
		}
		for entry := range c.spaces[i].table.All() {
			if !c.expired(entry) && !yield(entry) {
				return
			}
		}
	}
}

// FlushDB deletes every key of this database. It holds up other callers for the same time for any number.
func (c *commands) FlushDB() error {
	return c.transact(wholeStore, exclusive, func(c *commands) error {
		for i := range c.spaces {
			c.flush(&c.engine.shards[i], &c.spaces[i])
		}
		c.logWhole("FLUSHDB")
		c.engine.signalFlush()
		return nil
	})
}

// FlushAll is [DB.FlushDB] for every database.
func (c *commands) FlushAll() error {
	return c.transact(wholeStore, exclusive, func(c *commands) error {
		for sh := range c.engine.each(c.tx.shards) {
			for sp := range c.engine.spacesOf(sh) {
				c.flush(sh, sp)
			}
		}
		c.logWhole("FLUSHALL")
		c.engine.signalFlush()
		return nil
	})
}

func (c *commands) flush(sh *shard, sp *space) {
	sh.changes += sp.held.keys
	c.signalAll(sh, sp, sp.db)
	if c.engine.opts.OnRemove != nil && sp.table.Len() > 0 {
		sh.errands = append(sh.errands, errand{flushed: &flushed{sp.table, sp.db, c.horizon(), sh, sp.unsaved}})
	}
	c.engine.reset(sh, sp)
}

// SwapDB exchanges the contents of two databases. Views of each then see the other's keys.
func (c *commands) SwapDB(index1, index2 int) error {
	a, err := c.in(index1)
	if err != nil {
		return err
	}
	b, err := c.in(index2)
	if err != nil {
		return err
	}
	return c.transact(wholeStore, exclusive, func(c *commands) error {
		if index1 == index2 {
			return nil
		}
		c.engine.shards[0].changes++
		c.logWhole("SWAPDB").integer(int64(index1)).integer(int64(index2))
		c.engine.signalFlush()
		for i := range a.spaces {
			for _, sp := range [2]*space{&a.spaces[i], &b.spaces[i]} {
				c.signalAll(&c.engine.shards[i], sp, index1)
				c.signalAll(&c.engine.shards[i], sp, index2)
			}
			a.spaces[i], b.spaces[i] = b.spaces[i], a.spaces[i]
			a.spaces[i].movedTo(index1)
			b.spaces[i].movedTo(index2)
		}
		return nil
	})
}

func (sp *space) movedTo(db int) {
	if sp.db = db; sp.unsaved != nil {
		sp.unsaved.table = &sp.table
	}
}
