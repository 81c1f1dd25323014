package limit

import (
	"time"

	"github.com/marrow/marrow/internal/expiry"
)

const (
	// linger is how long an idle key stays, so that one in light use is not freed and added
	// all the time. It is also the least time between sweeps.
	linger = int64(time.Second)

	// sweepSteps bounds one hold of a lock: each step is a region of some 32 keys, or a step of a resize.
	sweepSteps = 8
)

// note tells the index of a new key. Later calls only put its idle time off, which a sweep finds out.
func (m *meter[X]) note(sh *shard[X], e *entry[X]) {
	sh.idles.Note(e.id.hash, e.idle)
	sh.idles.Fit(sh.table.Len())
	if e.idle < sh.soonest.Load() {
		sh.soonest.Store(e.idle)
		m.sweeper.Wake(m.sweepTime(e.idle))
	}
}

// sweepTime returns when to look for a key that goes idle at the given time, on the sweeper's clock.
func (m *meter[X]) sweepTime(idle int64) int64 {
	if idle == expiry.Never {
		return expiry.Never
	}
	return m.wall.Millis() + (max(idle-m.now(), 0)+linger)/int64(time.Millisecond) + 1
}

// sweep frees the keys that have lingered, finishes resizes, and returns when to run again.
func (m *meter[X]) sweep() int64 {
	before, soonest := m.now()-linger, int64(expiry.Never)
	for i := range m.shards {
		sh := &m.shards[i]
		for more := true; more; {
			_, more = m.tidy(sh, before)
		}
		soonest = min(soonest, sh.soonest.Load())
	}
	return m.sweepTime(soonest)
}

// reclaim frees some keys that are idle now, without letting them linger, and reports whether there were any.
func (m *meter[X]) reclaim(start uint64, now int64) bool {
	for i := range uint64(shardCount) {
		for sh := &m.shards[(start+i)%shardCount]; sh.soonest.Load() <= now; {
			if freed, _ := m.tidy(sh, now+1); freed > 0 {
				return true
			}
		}
	}
	return false
}

// tidy does a bounded part of freeing the keys that went idle before a time.
func (m *meter[X]) tidy(sh *shard[X], before int64) (freed int, more bool) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	sh.now = max(sh.now, before-1) // no caller may see a time at which a freed key still counted
	for range sweepSteps {
		if sh.idles.Soonest() < before {
			freed += m.tidyRegion(sh, before)
		} else {
			sh.table.Rehash()
		}
	}
	sh.idles.Fit(sh.table.Len())
	sh.soonest.Store(sh.idles.Soonest())
	if more = sh.idles.Soonest() < before || sh.table.Rehashing(); !more {
		sh.table.Shrink()
	}
	return freed, more
}

func (m *meter[X]) tidyRegion(sh *shard[X], before int64) (freed int) {
	idle := make([]digest, 0, 64)
	from, to := sh.idles.Next(before)
	sh.table.Range(from, to, func(e *entry[X]) {
		if e.idle < before {
			idle = append(idle, e.id)
			m.memory.refund(m.keyBytes + m.algorithm.held(e))
		} else {
			sh.idles.Note(e.id.hash, e.idle)
		}
	})
	for _, id := range idle {
		sh.table.Delete(id.hash, func(e *entry[X]) bool { return e.id == id })
	}
	return len(idle)
}
