package command

import (
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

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
