package store

import (
	"github.com/marrow/marrow/internal/expiry"
	"github.com/marrow/marrow/internal/record"
)

// sweepSteps bounds one hold of a lock: each step is a region of some 32 keys, or a step of a resize.
const sweepSteps = 8

// sweepFields bounds the hash fields that those steps remove. It is also the most that Redis names in one event.
const sweepFields = 1000

// sweep frees the keys and hash fields that have expired, finishes resizes, and returns the next deadline.
func (e *engine) sweep() int64 { return e.sweepWhile(func() bool { return true }) }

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
func (e *engine) sweepWhile(wanted func() bool) (next int64) {
	now := e.clock.Millis()
	for busy := true; busy; {
		busy, next = false, expiry.Never
		for sh := range e.each(e.allShards()) {
			if !wanted() {
				return now
			}
			sh.lock.Lock()
			for sp := range e.spacesOf(sh) {
				e.sweepSpace(sh, sp, now)
				next = min(next, sp.deadlines.Soonest(), sp.fieldDeadlines.Soonest())
				busy = busy || next < now || sp.table.Rehashing()
			}
			e.report(e.unlock(sh))
		}
	}
	e.sweeper.Swept(now)
	return next
}

func (e *engine) sweepSpace(sh *shard, sp *space, now int64) {
	fields := sweepFields
	for range sweepSteps {
		switch {
		case sp.deadlines.Soonest() < now:
			e.sweepRegion(sh, sp, now)
		case sp.fieldDeadlines.Soonest() < now && fields > 0:
			from, to := sp.fieldDeadlines.Next(now)
			fields = e.sweepHashes(sp, from, to, now, fields)
		case sp.table.Rehashing():
			sp.table.Rehash()
			e.count(sh, sp, tally{})
		default:
			return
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
