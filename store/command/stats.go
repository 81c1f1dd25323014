package command

import (
	"context"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// run is the one path of every command that a Conn, an EXEC or a script runs.
// Its statistics cost two reads of the tick counter and two atomic additions.
func (e *Engine) run(c *Call) (reply Reply) {
	spec, args, start := c.Spec, c.Args, e.uptime.Now()
	var end time.Duration
	if spec.Flags&Blocking != 0 && !c.InTx {
		reply, end = e.runBlocking(c, start)
	} else {
		reply, end = c.perform(start), e.uptime.Now()
	}
	took, record := max(end-start, 0), e.stats.recordOf(c.conn.id, spec)
	record.add(took, e.stats.tracking.Load())
	if reply.IsError() {
		record.failed.Add(1)
		if !reply.isRelayed() {
			e.stats.errors.add(reply.text)
		}
	}
	if e.slowLog.wants(took) && spec.Flags&SkipSlowlog == 0 {
		e.slowLog.add(c.conn, spec, args, took)
	}
	if e.spikes.wants(took) {
		e.spikes.add(spec, took)
	}
	if e.hotKeys.running.Load() != nil {
		e.hotKeys.note(c, spec, args, reply, took)
	}
	return reply
}

// stopwatch notes when a blocking command starts to wait, which is no part of its cost.
type stopwatch struct {
	context.Context
	engine  *Engine
	stopped store.Maybe[time.Duration]
}

func (s *stopwatch) Block() context.Context {
	s.stopped = store.Some(s.engine.uptime.Now())
	return waitingContext(s.Context)
}

// waitingContext tells whoever cares that a command is about to wait, and returns the context to wait under.
func waitingContext(ctx context.Context) context.Context {
	if blocker, ok := ctx.(bridge.Blocker); ok {
		return blocker.Block()
	}
	return ctx
}

// runBlocking also returns the uptime at which the command began to wait, or if it never did, ended.
func (e *Engine) runBlocking(c *Call, start time.Duration) (Reply, time.Duration) {
	watch := &stopwatch{Context: c.Context, engine: e}
	c.Context = watch
	reply := c.perform(start)
	c.Context = watch.Context
	if !watch.stopped.OK {
		return reply, e.uptime.Now()
	}
	return reply, watch.stopped.Value
}

// Reject counts a command that is refused before it runs, and returns the error reply. The Spec may be nil.
func (c *Call) Reject(spec *Spec, reply Reply) Reply {
	stats := &c.engine.stats
	if spec != nil {
		stats.recordOf(c.conn.id, spec).rejected.Add(1)
	}
	stats.errors.add(reply.text)
	return reply
}

// callStats is what INFO says of commands. Clients are spread over several records of
// each command, so that cores seldom share one. A record is made on first use.
type callStats struct {
	records  []atomic.Pointer[callRecord] // a run of stripes for each command
	stripes  int                          // a power of two
	tracking atomic.Bool                  // whether to keep histograms

	percentiles atomic.Pointer[[]float64]
	errors      errorStats
	rate        rateMeter
}

type callRecord struct {
	nanos, untracked, rejected, failed atomic.Int64
	tracked                            [histogramBins]atomic.Int64
}

func (s *callStats) init(commands int) {
	const mostStripes = 16
	s.stripes = min(1<<bits.Len(uint(runtime.GOMAXPROCS(0))), mostStripes)
	s.records = make([]atomic.Pointer[callRecord], commands*s.stripes)
	s.tracking.Store(true)
	s.percentiles.Store(&[]float64{50, 99, 99.9})
}

func (s *callStats) recordOf(client uint64, spec *Spec) *callRecord {
	slot := &s.records[spec.id*s.stripes+int(client)&(s.stripes-1)]
	for {
		if record := slot.Load(); record != nil {
			return record
		}
		slot.CompareAndSwap(nil, new(callRecord))
	}
}

func (r *callRecord) add(took time.Duration, tracking bool) {
	r.nanos.Add(int64(took))
	if tracking {
		r.tracked[binOf(took)].Add(1)
	} else {
		r.untracked.Add(1)
	}
}

// callTotals sums the records of one command.
type callTotals struct {
	name                    string
	calls, rejected, failed int64
	took                    time.Duration
	times                   histogram
}

// totals returns the figures of those of some commands that have any.
func (s *callStats) totals(specs []*Spec) (all []*callTotals) {
	for _, spec := range specs {
		var sum *callTotals
		for i := range s.stripes {
			if record := s.records[spec.id*s.stripes+i].Load(); record != nil {
				if sum == nil {
					sum = &callTotals{name: spec.Name}
					all = append(all, sum)
				}
				sum.add(record)
			}
		}
	}
	return all
}

func (t *callTotals) add(r *callRecord) {
	for bin := range r.tracked {
		n := r.tracked[bin].Load()
		t.times[bin] += n
		t.calls += n
	}
	t.calls += r.untracked.Load()
	t.rejected += r.rejected.Load()
	t.failed += r.failed.Load()
	t.took += time.Duration(r.nanos.Load())
}

// calls counts those of all commands.
func (s *callStats) calls() int64 {
	var sum callTotals
	for i := range s.records {
		if record := s.records[i].Load(); record != nil {
			sum.add(record)
		}
	}
	return sum.calls
}

func (s *callStats) reset() {
	for i := range s.records {
		s.records[i].Store(nil)
	}
	s.errors.reset()
}

// rateMeter turns a count into a rate over the time since it was last asked, as no goroutine samples it.
type rateMeter struct {
	mu          sync.Mutex
	at          time.Duration
	count, rate int64
}

func (m *rateMeter) perSecond(count int64, now time.Duration) int64 {
	const shortestWindow = 100 * time.Millisecond
	m.mu.Lock()
	defer m.mu.Unlock()
	if window := now - m.at; window >= shortestWindow {
		m.rate = int64(float64(max(count-m.count, 0)) / window.Seconds())
		m.at, m.count = now, count
	}
	return m.rate
}
