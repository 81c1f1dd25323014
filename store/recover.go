package store

import (
	"slices"

	"github.com/marrow/marrow/internal/bridge"
)

// recovery is a store that is being filled from files, and that nobody else has yet. Meanwhile it is
// passive: if it let a key expire or be evicted, a later command in the log would meet the wrong value.
type recovery struct {
	commands
	opts    Options
	release func()
	held    heldJournal
}

// Recover is for the bridge.
func (e *engine) Recover() bridge.Recovery {
	r := &recovery{commands: e.view(0), opts: *e.current(), release: e.Hold()}
	e.alone(func() {
		unbounded := r.opts
		unbounded.MaxMemory, unbounded.MaxKeys = 0, 0
		e.configure(unbounded)
		e.passive, e.opts.OnRemove = true, nil
	})
	return r
}

// Replays is for the bridge.
func (e *engine) Replays(caller bridge.Caller) bool { return e.passive || caller.Primary }

// Settle is for the bridge.
func (r *recovery) Settle() (need bridge.Need, fits bool) {
	e := r.engine
	e.alone(func() {
		e.passive = false
		e.attach(&r.held)
	})
	e.sweep()
	e.alone(func() {
		e.configure(r.opts)
		if !e.budget.fits(tally{}) {
			e.eachSpace(func(sp *space) { sp.table.Squeeze() }) // they had less slack when the store filled up
		}
		need = e.unevictable()
	})
	return need, e.budget.admits(need)
}

// eachSpace lets fn resize the tables, with every shard locked.
func (e *engine) eachSpace(fn func(*space)) {
	for sh := range e.each(e.allShards()) {
		for sp := range e.spacesOf(sh) {
			fn(sp)
			e.count(sh, sp, tally{})
		}
	}
}

// unevictable returns what the store would hold if it evicted all that it may. Every shard is locked.
func (e *engine) unevictable() (need bridge.Need) {
	need.Memory = e.fixed.Load()
	for sh := range e.each(e.allShards()) {
		switch policy := e.opts.Policy; {
		case policy == NoEviction:
			need.Memory, need.Keys = need.Memory+sh.held.bytes, need.Keys+sh.held.keys
		case policy.volatile():
			need.Memory, need.Keys = need.Memory+sh.held.lastingBytes, need.Keys+sh.held.lastingKeys
			for sp := range e.spacesOf(sh) {
				need.Memory += sp.floor
			}
		}
	}
	return need
}

// Finish is for the bridge.
func (r *recovery) Finish(j bridge.Journal) {
	e := r.engine
	e.alone(func() {
		e.attach(j)
		for i := 0; j != nil && i < len(r.held); i++ {
			j.Append(r.held[i].bytes, r.held[i].first, r.held[i].last)
		}
		r.held = nil
	})
	var g grant
	e.repay(nil, &g)
	e.finish(&g)
	_ = r.ResetStats() // the store is open
	e.alone(func() { e.opts.OnRemove = r.opts.OnRemove })
	r.release()
}

// heldJournal keeps the deletions of expired keys until there is a log for them.
type heldJournal []unit

func (h *heldJournal) Append(bytes []byte, first, last int) bridge.Position {
	*h = append(*h, unit{bytes: slices.Clone(bytes), first: first, last: last})
	return 0
}

func (*heldJournal) Wait(bridge.Position) error { return nil }
func (*heldJournal) Pace()                      {}
func (*heldJournal) Err() error                 { return nil }

func (c *commands) replaying() bool { return c.engine.Replays(c.caller()) }
