package store

import (
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/rdb"
)

var errFollowerLimit = invalid("a store that follows a primary holds all its keys, and can have no limit")

// Follow is for the bridge.
func (e *engine) Follow(refusal error) bridge.Follower {
	e.following = true
	e.Refuse(refusal)
	e.Hold() // for good
	return e
}

// Own is for the bridge.
func (*engine) Own(view bridge.View) { view.(*DB).owner = true }

// Halt is for the bridge.
func (e *engine) Halt(tx bridge.View, why error) {
	tx.(*Tx).tx.visit(e.allShards())
	e.halted.Store(&why)
	e.closed.Store(true)
	for sh := range e.each(e.allShards()) {
		for sp := range e.spacesOf(sh) {
			e.reset(sh, sp)
		}
	}
	e.signalFlush()
}

// whyClosed returns the error of a store that has closed.
func (e *engine) whyClosed() error {
	if why := e.halted.Load(); why != nil {
		return *why
	}
	return ErrClosed
}

// stage is a second engine with the same hash and shards, so that its tables can change hands.
type stage struct{ from, to *engine }

// Stage is for the bridge.
func (e *engine) Stage() bridge.Stage {
	from := newEngine(Options{Seed: e.opts.Seed, Now: e.opts.Now, Policy: e.current().Policy}.withDefaults())
	from.following = true
	from.Hold()
	return stage{from, e}
}

func (s stage) Load(file *rdb.Reader, size int64) error { return s.from.load(file, size, s.to, nil) }

func (s stage) View() bridge.View {
	db := &DB{s.from.view(0)}
	bridge.SetCaller(db, bridge.Caller{Primary: true})
	return db
}

func (s stage) Close() { s.from.close() }

func (s stage) Commit(tx bridge.View, stale func(key string) bool) {
	c := &tx.(*Tx).commands
	c.tx.visit(c.tx.shards)
	for sh := range s.to.each(s.to.allShards()) {
		for sp := range s.to.spacesOf(sh) {
			if stale == nil {
				c.flush(sh, sp)
			} else {
				c.deleteFrom(sp, stale)
			}
		}
		staging := &s.from.shards[sh.index]
		for staged := range s.from.spacesOf(staging) {
			c.adopt(sh, &s.to.database(staged.db)[sh.index], staged)
			s.from.reset(staging, staged)
		}
	}
	s.to.signalFlush()
}

// deleteFrom deletes those keys of a locked space that match.
func (c *commands) deleteFrom(sp *space, match func(key string) bool) {
	var keys []string
	for entry := range sp.table.All() {
		if key := entry.Key(); match(key) {
			keys = append(keys, key)
		}
	}
	view, _ := c.in(sp.db) // it exists, and the store is held
	for _, key := range keys {
		k := view.seekWhole(c.engine.hash(key), key)
		k.silent = k.sh.audiences.Len() == 0 // observers hear of one flush
		k.remove(Deleted)
	}
}

// adopt moves another engine's entries into a locked space.
func (c *commands) adopt(sh *shard, sp, from *space) {
	e := c.engine
	sh.changes += from.held.keys
	if sp.table.Len() == 0 {
		e.reset(sh, sp)
		sp.table, sp.deadlines = from.table, from.deadlines
		sp.fieldDeadlines, sp.timedHashes = from.fieldDeadlines, from.timedHashes
		e.count(sh, sp, from.held.minus(tally{bytes: int64(from.structure)}))
		c.signalAll(sh, sp, sp.db)
		return
	}
	view, _ := c.in(sp.db)
	sp.table.Reserve(sp.table.Len() + from.table.Len())
	for entry := range from.table.All() {
		k, moved := view.seekWhole(e.hash(entry.Key()), entry.Key()), *entry
		moved.SetFieldDeadlines(false) // until this space counts it
		k.silent = sh.audiences.Len() == 0
		k.put(moved, Replaced)
	}
}
