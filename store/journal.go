package store

import (
	"errors"

	"github.com/marrow/marrow/internal/bridge"
)

// ErrLogFailed is wrapped, with the cause, by the errors of a store whose log cannot be written. The writes
// that were waiting for the log stay in memory but may not survive a restart. Later ones change nothing.
var ErrLogFailed = bridge.ErrLogFailed

// A store with a journal gives it the effects of each command or transaction as one unit, under
// the unit's locks, which puts them in order. The caller waits for the journal after unlocking.
// So does one that changed nothing, as its answer may rest on a write that is not yet safe.

// Journal is for the bridge.
func (e *engine) Journal() bridge.Journal { return e.journal }

// attach starts to give effects to j, or with nil stops. Every shard is locked, outside any transaction.
func (e *engine) attach(j bridge.Journal) {
	e.journal = j
	for sh := range e.each(e.allShards()) {
		if sh.unit, sh.ownUnit, sh.logged = nil, nil, 0; j != nil {
			sh.ownUnit = new(unit)
			sh.unit = sh.ownUnit
		}
	}
}

// commit ends the unit of a locked shard, and returns the position that makes all of the shard safe.
func (e *engine) commit(sh *shard) bridge.Position {
	if u := sh.unit; u != nil && u.commands > 0 {
		sh.logged = e.journal.Append(u.seal(), u.first, u.last)
		u.reset()
	}
	return sh.logged
}

// shareUnit makes all that happens in some of a transaction's shards part of its one unit.
func (t *txn) shareUnit(set shardSet) {
	if t.engine.journal == nil {
		return
	}
	for sh := range t.engine.each(set) {
		sh.unit = t.firstShard().ownUnit
	}
}

// commit is [engine.commit] for the shards that a transaction has visited.
func (t *txn) commit() (latest bridge.Position) {
	if t.shards == 0 {
		return 0
	}
	wrote := t.firstShard().unit.commands > 0
	own := t.engine.commit(t.firstShard())
	for sh := range t.engine.each(t.visited) {
		if sh.unit = sh.ownUnit; wrote {
			sh.logged = own
		}
		latest = max(latest, sh.logged)
	}
	return latest
}

// refusal returns why no write may start, or nil.
func (c *commands) refusal() error {
	switch e, reason := c.engine, c.engine.refusing.Load(); {
	case c.upkeep, c.replaying():
	case reason != nil:
		return *reason
	case e.journal != nil:
		return bridge.LogFailed(e.journal.Err())
	}
	return nil
}

// Refusal is for the bridge.
func (e *engine) Refusal() error { return (&commands{engine: e}).refusal() }

// Refuse is for the bridge.
func (e *engine) Refuse(err error) {
	if err == nil {
		e.refusing.Store(nil)
	} else {
		e.refusing.Store(&err)
	}
}

// guarded reports whether a write may be refused, or have to wait.
func (e *engine) guarded() bool { return e.journal != nil || e.refusing.Load() != nil }

// attached reports whether a write may be refused or have to wait, now or once an attachment that owns the store says so.
func (e *engine) attached() bool { return e.closer != nil || e.guarded() }

// permit comes before each write in a transaction. The answer never changes, so none is refused midway.
func (t *txn) permit() error {
	t.writes = t.refused == nil
	return t.refused
}

// acknowledge returns a write's outcome once the journal has made a position safe. No lock is held.
func (c *commands) acknowledge(p bridge.Position, outcome error) error {
	if p == 0 || c.upkeep {
		return outcome
	}
	if debt := c.caller().Debt; debt != nil && debt.Owe(p) {
		c.engine.journal.Pace()
		return outcome
	}
	return c.engine.await(p, outcome)
}

func (e *engine) await(p bridge.Position, outcome error) error {
	err := bridge.LogFailed(e.journal.Wait(p))
	switch {
	case err == nil:
		return outcome
	case outcome == nil, isMissing(outcome), errors.Is(outcome, ErrLogFailed):
		return err
	}
	return errors.Join(err, outcome)
}

// housekeeping returns commands for locking keys when the caller has not asked for a
// write, as to free one that has expired. They are never refused, and never wait.
func (c *commands) housekeeping() *commands {
	if c.engine.attached() {
		c = new(*c)
		c.upkeep = true
	}
	return c
}
