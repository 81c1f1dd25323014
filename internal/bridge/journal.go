package bridge

import "sync/atomic"

// Position is a place in a journal. Each unit ends at a greater one than the last, and none at 0.
type Position uint64

// Journal takes the effects of a store's writes, in an order in which they can be replayed.
type Journal interface {
	// Append adds a unit: the effects of one command or transaction, as RESP commands. They start in
	// database first, and leave database last selected. It runs under the unit's locks, so it must
	// do no I/O and wait for none. The bytes are borrowed. After a failure it drops them.
	Append(unit []byte, first, last int) Position
	// Wait returns once all units up to a position are as safe as the journal makes them, or never will be.
	Wait(Position) error
	// Pace is for a writer that puts off Wait. It returns once the journal's backlog is small.
	Pace()
	// Err returns the failure after which writes must be refused, or nil. Every write calls it, under a lock.
	Err() error
}

// Debt lets the writes of a [Caller] return without waiting for the journal, so that they can wait once.
type Debt struct {
	position atomic.Uint64
	closed   atomic.Bool
}

// Owe notes a position that has not been waited for. It reports false if the writer must wait after all.
func (d *Debt) Owe(p Position) bool {
	for old := d.position.Load(); uint64(p) > old && !d.position.CompareAndSwap(old, uint64(p)); {
		old = d.position.Load()
	}
	return !d.closed.Load()
}

// Position returns the furthest position noted.
func (d *Debt) Position() Position { return Position(d.position.Load()) }

// Close makes later writes wait for themselves.
func (d *Debt) Close() { d.closed.Store(true) }
