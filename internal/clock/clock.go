// Package clock tells the time at three prices: to the millisecond, mostly for one read of the processor's tick counter;
// as an upper bound that cores need not write to share; and to the second for one load. An idle Clock runs nothing.
// An [Uptime] times short operations.
package clock

import (
	"sync"
	"sync/atomic"
	"time"
)

// Clock must not be copied after [Clock.Init].
type Clock struct {
	second atomic.Int64  // Unix time, or 0 once a timer has marked it stale
	offset atomic.Int64  // Unix nanoseconds at base, corrected each active second
	ticks  atomic.Uint64 // just before second was read; see ceiling.go
	base   time.Time
	custom func() time.Time
	steady bool
	leases bool // see millis.go

	_     [64]byte // a lease is written often, and the second is read by every command
	lease atomic.Uint64
	_     [64]byte

	mu      sync.Mutex
	timer   *time.Timer
	stopped bool
}

// Init starts the clock. A custom source is asked on every call; nil means the system's.
func (c *Clock) Init(custom func() time.Time) {
	c.custom, c.base = custom, time.Now()
	c.leases = custom == nil && ticksFollow(c.base)
}

// InitSteady starts a clock that counts from one second in place of Unix time, and that setting the system's does not move.
func (c *Clock) InitSteady() {
	c.Init(nil)
	c.steady, c.base = true, c.base.Add(-time.Second)
}

// ticksFollow reports whether the tick counter keeps step with the clock that gave now.
// Under testing/synctest it does not, and times have no monotonic reading for Round to strip.
func ticksFollow(now time.Time) bool { return hasTicks && now != now.Round(0) } // Equal would ignore it

// Elapsed returns the time since the clock started.
func (c *Clock) Elapsed() time.Duration { return time.Since(c.base) }

// IsCustom reports whether time may jump without any timer noticing.
func (c *Clock) IsCustom() bool { return c.custom != nil }

// Cached returns [Clock.Second] if it is at hand, and otherwise 0.
func (c *Clock) Cached() int64 { return c.second.Load() }

// Second returns Unix time, late by however long a timer takes to fire.
func (c *Clock) Second() int64 {
	if s := c.second.Load(); s != 0 {
		return s
	}
	return c.refresh() / 1000
}

func (c *Clock) refresh() int64 {
	if c.custom != nil {
		return c.custom().UnixMilli()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	before, now := ticks(), time.Now()
	elapsed := now.Sub(c.base)
	if c.steady {
		now = time.Unix(0, int64(elapsed))
	}
	if c.second.Load() == 0 && !c.stopped {
		c.offset.Store(now.UnixNano() - int64(elapsed))
		c.ticks.Store(before)
		c.second.Store(now.Unix())
		c.timer = time.AfterFunc(time.Second-time.Duration(now.Nanosecond()), func() { c.second.Store(0) })
	}
	return now.UnixMilli()
}

// Stop cancels the timer. The clock goes on working, slowly.
func (c *Clock) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped = true
	c.second.Store(0)
	if c.timer != nil {
		c.timer.Stop()
	}
}
