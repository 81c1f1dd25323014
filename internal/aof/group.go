package aof

import (
	"runtime"
	"sync"
	"time"

	"github.com/marrow/marrow/internal/bridge"
)

// A group is the writers who share one write, and in Always mode one fsync. While one group is in
// flight, the next gathers. Its fields are under the log's mutex.
type group struct {
	led      bool            // there is a leader, who alone writes
	inFlight bool            // the leader has taken the queue
	taken    bridge.Position // up to here
	flying   *sync.Cond      // wakes those whose units were taken
	boarding *sync.Cond      // wakes the others

	units   int // in the queue
	waiters int // who have parked since the last take
	company int // how many others the next leader can expect
	solo    int // leads to go before one looks for company that has not shown itself
}

// leaving lets a waiter wake without taking the mutex, which it seldom needs again.
type leaving struct{ *sync.Mutex }

func (leaving) Lock() {}

func (g *group) init(mu *sync.Mutex) {
	g.flying, g.boarding = sync.NewCond(leaving{mu}), sync.NewCond(leaving{mu})
}

// await returns once a position is written, and if durable is set, synced.
func (l *Log) await(p bridge.Position, durable bool) error {
	safe, g := &l.written, &l.group
	if durable {
		safe = &l.synced
	}
	for safe.Load() < uint64(p) {
		l.mu.Lock()
		p = min(p, l.appended)
		switch err := l.Err(); {
		case safe.Load() >= uint64(p):
			l.mu.Unlock()
		case err != nil:
			l.mu.Unlock()
			return err
		case !g.led:
			l.lead(durable)
		case g.inFlight && p <= g.taken:
			g.waiters++
			g.flying.Wait()
		default:
			g.waiters++
			g.boarding.Wait()
		}
	}
	return nil
}

// lead writes the queue for everyone. It is called with the mutex, and unlocks it.
func (l *Log) lead(durable bool) {
	g := &l.group
	g.led = true
	l.gather()
	chunks, buf := l.queue.take()
	g.inFlight, g.taken = true, l.appended
	g.flying, g.boarding = g.boarding, g.flying
	g.company, g.waiters, g.units = g.waiters, 0, 0
	l.flush(chunks, buf)
	if durable {
		l.fsync()
	}
	g.led, g.inFlight = false, false
	g.company += g.waiters
	landed, next := g.flying, g.boarding
	l.mu.Unlock()
	landed.Broadcast()
	next.Signal() // to lead the next group
}

const (
	maxYields = 8
	// A look for company that finds none is repeated after a lead for each probeCost that it took.
	probeCost = 10 * time.Nanosecond
)

// gather lets writers that are runnable join the group: a write is too short for them to run
// meanwhile. A writer that has been alone does not yield, but for a rare look.
func (l *Log) gather() {
	g := &l.group
	if g.company > 0 {
		for i, before := 0, -1; i < maxYields && g.waiters < g.company && g.waiters > before; i++ {
			before = g.waiters
			l.yield()
		}
		return
	}
	if g.solo--; g.solo < 0 {
		start := time.Now()
		if l.yield(); g.waiters == 0 {
			g.solo = int(min(max(time.Since(start)/probeCost, 256), 1<<20))
		}
	}
}

func (l *Log) yield() {
	l.mu.Unlock()
	runtime.Gosched()
	l.mu.Lock()
}
