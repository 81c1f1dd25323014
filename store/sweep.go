package store

import (
	"sync"

	"github.com/marrow/marrow/internal/expiry"
	"github.com/marrow/marrow/internal/record"
)

// sweepSteps bounds one hold of a lock: each step is a region of some 32 keys, or a step of a resize.
const sweepSteps = 8

const (
	// sweepFields bounds the hash fields that one step removes.
	sweepFields = 64
	// eventFields takes its place while those are announced: it is the most that Redis names in one event.
	eventFields = 1000
)

// sweep frees the keys and hash fields that have expired, finishes resizes, and returns the next deadline.
func (e *engine) sweep() int64 { return e.sweepWhile(nil) }

// sweepIsLate reports whether expired keys have lingered, and should go before any live one.
func (e *engine) sweepIsLate() bool {
	due := e.sweeper.Due()
	if due == expiry.Never {
		return false
	}
	if e.clock.IsCustom() {
		return due < e.clock.Millis()
	}
	return due < e.clock.Second()*1000-2*expiry.Rest.Milliseconds()
}

// sweepWhile goes round the shards, so that each is unlocked for most of a long sweep.
// A write that needs room passes full, and the sweep ends as soon as that is false.
func (e *engine) sweepWhile(full func() bool) (next int64) {
	now := e.clock.Millis()
	for busy := true; busy; {
		busy, next = false, expiry.Never
		for sh := range e.each(e.allShards()) {
			if full != nil && !full() {
				return now
			}
			sh.lock.Lock()
			for sp := range e.spacesOf(sh) {
				e.sweepSpace(sh, sp, now, full != nil)
				next = min(next, sp.deadlines.Soonest(), sp.fieldDeadlines.Soonest())
				busy = busy || next < now || sp.table.Rehashing()
			}
			e.report(e.unlock(sh))
		}
	}
	e.sweeper.Swept(now)
	return next
}

// sweepSpace finishes a resize first, unless room is urgent: each removal takes a step of one, which makes a region's turn long.
func (e *engine) sweepSpace(sh *shard, sp *space, now int64, urgent bool) {
	for range sh.lock.Chore(sweepSteps) {
		switch keysDue, fieldsDue := sp.deadlines.Soonest() < now, sp.fieldDeadlines.Soonest() < now; {
		case sp.table.Rehashing() && (!urgent || !keysDue && !fieldsDue):
			sp.table.Rehash()
			e.count(sh, sp, tally{})
		case keysDue:
			e.sweepRegion(sh, sp, now)
		case !fieldsDue:
			return
		case e.wants(HashEvents):
			e.sweepHashes(sp, now, eventFields)
			return
		default:
			e.sweepHashes(sp, now, sweepFields)
		}
	}
}

func (e *engine) sweepRegion(sh *shard, sp *space, now int64) {
	read := func(entry *record.Entry) (string, int64) { return entry.Key(), entry.Deadline() }
	for _, key := range expiry.Due(make([]string, 0, 64), &sp.deadlines, &sp.table, now, read, e.hash) {
		entry, slot := sp.locate(e.hash(key), key)
		e.remove(sh, sp, entry, slot, Expired)
	}
}

func (e *engine) sweepUnlessLazy() (next int64) {
	if e.current().LazyExpiry || e.isHeld() {
		return expiry.Never
	}
	return e.sweep()
}

// Hold is for the bridge.
func (e *engine) Hold() (release func()) {
	e.holds.Add(1)
	return sync.OnceFunc(func() {
		e.holds.Add(-1)
		e.sweeper.Wake(e.clock.Millis())
	})
}

func (e *engine) isHeld() bool { return e.holds.Load() > 0 }
