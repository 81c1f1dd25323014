package aof

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/bridge"
)

// Writers share system calls in groups: one is in flight while the next boards. A write is too
// short for a group to fill meanwhile, so the next one also waits until every member of the last
// has woken, since each is likely to write again at once. That needs no timer and no guess: they
// are all runnable, and the last of them calls a leader. A lone writer never parks.

const (
	// patience bounds that wait, for members that do long work between their writes.
	patience = 200 * time.Microsecond
	// A lone leader looks for company once in this many leads, and less often if looking is slow.
	minSolo, maxSolo = 256, 1 << 20
	soloCost         = 10 * time.Nanosecond // of looking, for each lead
)

// A group is writers who are parked together.
type group struct {
	cond   sync.Cond
	asleep atomic.Int32
	done   atomic.Bool
	doneAt time.Time
}

// traffic is the state of the groups, any of which may be nil. It is under the log's mutex.
type traffic struct {
	led      bool            // there is a leader, who alone writes
	inFlight bool            // the leader has taken the queue
	taken    bridge.Position // up to here
	solo     int             // leads until the next look for company

	boarding, flying, landed *group
	spare                    *group // one that all have left; a late call to wake it costs its next members only a look
}

// leaving lets a member wake without taking the mutex, which it seldom needs again.
type leaving struct{ *sync.Mutex }

func (leaving) Lock() {}

func (g *group) size() int32 {
	if g == nil {
		return 0
	}
	return g.asleep.Load()
}

func (g *group) wake() {
	if g != nil {
		g.cond.Broadcast()
	}
}

// await returns once a position is written, and if durable is set, synced.
func (l *Log) await(p bridge.Position, durable bool) error {
	safe := &l.written
	if durable {
		safe = &l.synced
	}
	for onDuty := false; onDuty || safe.Load() < uint64(p); {
		l.mu.Lock()
		p, onDuty = min(p, l.appended), false
		switch err := l.Err(); {
		case safe.Load() >= uint64(p):
			l.relay(nil)
			return nil
		case err != nil:
			l.mu.Unlock()
			return err
		case l.traffic.led || l.traffic.isFilling():
			onDuty = l.park(p)
		default:
			l.lead(durable)
		}
	}
	return nil
}

// isFilling reports whether more writers are about to board. It seldom reads the clock.
func (t *traffic) isFilling() bool {
	if t.landed.size() == 0 {
		return false
	}
	n := t.boarding.size()
	return n&(n-1) != 0 || time.Since(t.landed.doneAt) < patience
}

// park unlocks, and sleeps in the group that will write a position. It reports whether the caller
// must now see to it that the next group has a leader.
func (l *Log) park(p bridge.Position) (onDuty bool) {
	t := &l.traffic
	slot := &t.boarding
	if t.inFlight && p <= t.taken {
		slot = &t.flying
	}
	if *slot == nil {
		if *slot, t.spare = t.spare, nil; *slot == nil {
			*slot = &group{cond: sync.Cond{L: leaving{&l.mu}}}
		}
		(*slot).done.Store(false)
	}
	g := *slot
	g.asleep.Add(1)
	g.cond.Wait()
	return g.asleep.Add(-1) == 0 || !g.done.Load()
}

// relay unlocks, and wakes a group that has landed, if any. Unless a member of the last such group
// has yet to wake and do the same, it calls a leader for the next.
func (l *Log) relay(landed *group) {
	t := &l.traffic
	next := t.boarding
	call := !t.led && next != nil && t.landed.size() == 0
	l.mu.Unlock()
	landed.wake()
	if call {
		next.cond.Signal()
	}
}

// lead writes the queue for everyone, and unlocks.
func (l *Log) lead(durable bool) {
	t := &l.traffic
	t.led = true
	if t.boarding.size() < 2 {
		l.lookForCompany()
	}
	t.inFlight, t.taken = true, l.appended
	t.flying, t.boarding = t.boarding, nil
	l.flush(l.queue.take())
	if durable {
		l.fsync()
	}
	t.led, t.inFlight = false, false
	if t.landed != nil && t.landed.size() == 0 {
		t.spare = t.landed
	}
	t.landed, t.flying = t.flying, nil
	if t.landed != nil {
		t.landed.done.Store(true)
		t.landed.doneAt = time.Now()
	}
	l.relay(t.landed)
}

// lookForCompany yields now and then. A leader that never blocks would otherwise keep its core,
// and the writers that are queued for that core would never form a group.
func (l *Log) lookForCompany() {
	t := &l.traffic
	if t.solo--; t.solo > 0 {
		return
	}
	start := time.Now()
	l.mu.Unlock()
	runtime.Gosched()
	l.mu.Lock()
	if t.solo = minSolo; t.boarding == nil {
		t.solo = int(min(max(time.Since(start)/soloCost, minSolo), maxSolo))
	}
}
