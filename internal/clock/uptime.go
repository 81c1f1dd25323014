package clock

import (
	"sync/atomic"
	"time"
)

const (
	lineTicks   = 1 << 22 // how far a line reaches: a millisecond or two
	rateShift   = 32      // a rate is nanoseconds a tick, in fixed point
	slowestRate = 2 << rateShift
	mostSkew    = 1 << 11 // ticks around a reading of the system's clock; more, and it was interrupted
)

// Uptime times short operations, at a third of the price of [time.Since]. It reads the system's clock about
// once a millisecond, and counts the processor's ticks in between, for as long as the two keep step.
// A reading can be a microsecond or so out, and so come before the last. Any goroutine may use it.
type Uptime struct {
	base time.Time
	line atomic.Pointer[line] // nil if ticks say nothing of this clock
}

// A line starts at one reading of both the clock and the counter.
type line struct {
	at     time.Duration
	ticks  uint64
	rate   uint64 // since the line before
	steady bool   // that one had the same rate
}

// Start must come before the other methods.
func (u *Uptime) Start() {
	u.base = time.Now()
	if ticksFollow(u.base) {
		u.line.Store(&line{ticks: ticks()})
	}
}

// Started returns the time of [Uptime.Start].
func (u *Uptime) Started() time.Time { return u.base }

// Now returns the time since then.
func (u *Uptime) Now() time.Duration {
	if l := u.line.Load(); l != nil {
		switch passed := ticks() - l.ticks; {
		case passed >= lineTicks:
			return u.redraw(l)
		case l.steady:
			return l.at + time.Duration(passed*l.rate>>rateShift)
		}
	}
	return time.Since(u.base)
}

func (u *Uptime) redraw(last *line) time.Duration {
	before, now, after := ticks(), time.Since(u.base), ticks()
	if after-before < mostSkew {
		u.line.CompareAndSwap(last, last.next(now, before+(after-before)/2))
	}
	return now
}

func (l *line) next(at time.Duration, ticks uint64) *line {
	next := &line{at: at, ticks: ticks}
	if rate := float64(at-l.at) / float64(ticks-l.ticks) * (1 << rateShift); rate > 0 && rate < slowestRate {
		next.rate = uint64(rate)
		next.steady = max(next.rate, l.rate)-min(next.rate, l.rate) < next.rate>>10
	}
	return next
}
