package biased

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

// Group takes all the locks of one call to [Init], in a time that depends on how many others have used since.
//
// It does not unlock them afterwards, but parks them: they stay locked, and belong to whoever
// first clears their bit. A run of scripts thus passes 64 locks along in one word.
type Group struct {
	locks  []*Lock
	turn   sync.Mutex // held from LockAll to Park
	parked atomic.Uint64
	shut   uint64        // under turn: the locks that the group has kept since it last excluded their readers
	sought atomic.Uint64 // the locks that have had waiters since the last Park
}

// Group returns the lock's group.
func (l *Lock) Group() *Group { return l.group }

// contend takes a lock that was not free.
func (l *Lock) contend() {
	g := l.group
	l.waiting.Add(1) // first, so that Park either sees this or has already parked the lock
	if g.sought.Load()&l.bit == 0 {
		g.sought.Or(l.bit)
	}
	if g.parked.Load()&l.bit == 0 || g.parked.And(^l.bit)&l.bit == 0 {
		l.outlastChore()
		l.mu.Lock()
	}
	l.waiting.Add(-1)
}

// HoldAll is [Lock.Hold] for every lock. [Group.Park] must follow.
func (g *Group) HoldAll() {
	g.turn.Lock()
	held := g.parked.Swap(0)
	for all := uint64(1)<<len(g.locks) - 1; held != all; {
		next := g.locks[bits.TrailingZeros64(^held)]
		g.shut &^= next.bit
		if !next.mu.TryLock() {
			// Its holder may want later locks too, so wait with none of those.
			g.unlock(held &^ (next.bit - 1))
			held &= next.bit - 1
			next.contend() // so that a chore gives way
		}
		held |= next.bit
	}
}

// LockAll is [Lock.Lock] for every lock. [Group.Park] must follow.
func (g *Group) LockAll() {
	g.HoldAll()
	for rest := (uint64(1)<<len(g.locks) - 1) &^ g.shut; rest != 0; rest &= rest - 1 {
		l := g.locks[bits.TrailingZeros64(rest)]
		l.exclude()
		g.shut |= l.bit
	}
}

// Park lets go of the locks in a set, by index. The caller has unlocked the others.
func (g *Group) Park(set uint64) {
	g.parked.Store(set)
	if g.sought.Load() != 0 {
		g.handOver()
	}
	g.turn.Unlock()
}

// handOver unlocks the parked locks that have waiters.
func (g *Group) handOver() {
	var wanted uint64
	for set := g.sought.Swap(0); set != 0; set &= set - 1 {
		if l := g.locks[bits.TrailingZeros64(set)]; l.waiting.Load() > 0 {
			wanted |= l.bit
		}
	}
	if wanted != 0 {
		g.sought.Or(wanted) // they may still be waiting next time
		g.unlock(g.parked.And(^wanted) & wanted)
	}
}

func (g *Group) unlock(set uint64) {
	for ; set != 0; set &= set - 1 {
		g.locks[bits.TrailingZeros64(set)].Unlock()
	}
}
