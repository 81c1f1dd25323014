package evict

import (
	"math/bits"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/clock"
	"github.com/marrow/marrow/internal/mem"
)

// Order is a way of ranking keys.
type Order uint8

// The orders.
const (
	Unranked Order = iota // only idle time is tracked
	LRU
	LRM
	LFU
	Adaptive
)

// Usage is what a policy knows of one key: the second of its last access, above 22 bits for the order.
//
//	LRU, LRM  | second: 24 | tick: 22            |
//	LFU       | second: 24 |        | counter: 8 |
//	Adaptive  | second: 24 | tick: 15 | state: 7 |
type Usage uint64

const (
	// UsageBits is the width of a Usage.
	UsageBits = secondBits + orderBits

	secondBits = 24 // 194 days, as in Redis
	secondMask = 1<<secondBits - 1
	orderBits  = 22
	orderMask  = 1<<orderBits - 1

	// lruResolution is how many LRU ticks pass in as many accesses as there are keys, at least.
	lruResolution = 1024

	// skew is how far ahead a usage may be: another goroutine may have seen a later second, or the clock been set back.
	skew = 24 * 60 * 60

	lfuStart = 5
	lfuMax   = 255
)

// Config is the part of a store's options that concerns ranking.
type Config struct {
	Order        Order
	LFULogFactor int
	LFUDecay     time.Duration // 0: counters never decay
}

// Tracker is a store's policy. It is safe for concurrent use after [Tracker.Init], but for [Tracker.Configure].
type Tracker struct {
	Config
	clock *clock.Clock
	model atomic.Pointer[model] // for Adaptive
	eager Usage                 // nonzero if every read matters, which spoils Fresh

	tick atomic.Uint32
	skip atomic.Uint32 // a mask: only events whose dice clear it are counted
	pace atomic.Uint32 // if above 1, the turns between refits
}

// Init prepares an [Unranked] tracker.
func (t *Tracker) Init(c *clock.Clock) { t.clock = c }

// Configure changes the ranking. Only [Tracker.RefitDue] and [Tracker.Refit] may run meanwhile.
// Of a usage from another order only the second still means anything, until the key is used again.
func (t *Tracker) Configure(cfg Config) {
	if cfg.Order != t.Order {
		t.eager &= watchedBit
		t.tick.Store(0)
		t.skip.Store(0)
		t.model.Store(nil)
		switch cfg.Order {
		case LRU, LFU:
			t.eager |= rankedBit
		case Adaptive:
			t.model.Store(newModel())
		}
	}
	t.Config = cfg
}

// The reasons for which every read matters. No usage has these bits.
const (
	rankedBit Usage = 1 << (UsageBits + iota)
	watchedBit
)

// Watch makes no usage fresh, or ends that, so that a reader need look for a watcher only if its key is not.
// It changes no ranking, and is under the rule of [Tracker.Configure].
func (t *Tracker) Watch(on bool) {
	if t.eager &^= watchedBit; on {
		t.eager |= watchedBit
	}
}

// MemoryUsage returns the heap bytes that the tracker takes once it is evicting.
func (t *Tracker) MemoryUsage() int {
	if t.Order != Adaptive {
		return 0
	}
	return mem.ScanSize(mem.SizeOf[model]()) + mem.Size(mem.SizeOf[totals]()) + mem.Size(mem.SizeOf[ranks]())
}

func stamp(second int64) Usage { return Usage(second&secondMask) << orderBits }

// Fresh reports whether [Tracker.AfterRead] is sure to change nothing, as is usual for hot keys.
func (t *Tracker) Fresh(u Usage) bool {
	second := t.clock.Cached()
	return second != 0 && u&^stateMask == stamp(second)|Usage(t.tick.Load()&tickMask)<<stateBits|t.eager
}

// Admit returns the usage of a key that is joining so many others.
func (t *Tracker) Admit(s *Shard, hash uint64, residents int) Usage {
	now := stamp(t.clock.Second())
	switch t.Order {
	case LRU, LRM:
		t.sampleOneIn(residents / lruResolution)
		return now | t.lruTick()
	case LFU:
		return now | lfuStart
	case Adaptive:
		return now | t.admitAdaptive(s, hash, residents)
	}
	return now
}

// AfterRead returns a key's usage after a read. The access is complete with [Tracker.Witness].
func (t *Tracker) AfterRead(u Usage) Usage {
	if t.Order == LRM {
		return u
	}
	return t.AfterWrite(u)
}

// AfterWrite is [Tracker.AfterRead] for a write.
func (t *Tracker) AfterWrite(u Usage) Usage {
	second := t.clock.Second()
	switch t.Order {
	case LRU, LRM:
		return stamp(second) | t.lruTick()
	case LFU:
		return stamp(second) | t.lfuIncrement(t.frequency(u, second))
	case Adaptive:
		return stamp(second) | Usage(sighting(u&orderMask).returned(t.tick.Load()))
	}
	return stamp(second)
}

// Backdate gives a new key a past: under LFU its counter, if that is known, and otherwise an idle time.
func (t *Tracker) Backdate(u Usage, idle time.Duration, count uint8, counted bool) Usage {
	switch {
	case t.Order != LFU:
		const longest = secondMask - 2*skew // so that it does not wrap at once
		return stamp(t.clock.Second()-min(int64(idle/time.Second), longest)) | u&orderMask
	case counted:
		return u&^lfuMax | Usage(count)
	}
	return u
}

// sampleOneIn counts one event in n, rounded down to a power of two, so that
// large stores seldom write to memory that all cores share.
func (t *Tracker) sampleOneIn(n int) {
	if mask := uint32(1)<<bits.Len(uint(n/2)) - 1; mask != t.skip.Load() {
		t.skip.Store(mask)
	}
}

func (t *Tracker) lruTick() Usage {
	if skip := t.skip.Load(); skip != 0 && rand.Uint32()&skip != 0 {
		return Usage(t.tick.Load() & orderMask)
	}
	return Usage(t.tick.Add(1) & orderMask)
}

// lfuIncrement is Redis's logarithmic counter: the higher it is, the less likely it is to rise.
func (t *Tracker) lfuIncrement(count int) Usage {
	odds := float64(max(count-lfuStart, 0))*float64(t.LFULogFactor) + 1
	if count < lfuMax && rand.Float64()*odds < 1 {
		count++
	}
	return Usage(count)
}

func (t *Tracker) frequency(u Usage, second int64) int {
	count := int64(u & lfuMax)
	if t.LFUDecay > 0 {
		// Whole periods of the wall clock, as in Redis: a key read every few seconds decays too.
		period := max(int64(t.LFUDecay/time.Second), 1)
		count -= second/period - (second-idle(u, second))/period
	}
	return int(max(count, 0))
}

func idle(u Usage, second int64) int64 {
	return max((second-int64(u>>orderBits)+skew)&secondMask-skew, 0)
}

// Idle returns the time since the key's last access, in whole seconds.
func (t *Tracker) Idle(u Usage) time.Duration {
	return time.Duration(idle(u, t.clock.Millis()/1000)) * time.Second
}

// Frequency returns the key's LFU counter.
func (t *Tracker) Frequency(u Usage) int { return t.frequency(u, t.clock.Second()) }

// Rank scores a key under LRU, LRM or LFU. The lowest goes first.
func (t *Tracker) Rank(u Usage) uint32 {
	second := t.clock.Second()
	if t.Order == LFU {
		return uint32(t.frequency(u, second))<<secondBits | uint32(secondMask-idle(u, second))
	}
	// Seconds come first, because ticks wrap sooner.
	const maxIdle = 1<<(32-orderBits) - 1
	seconds := idle(u, second)
	if seconds >= maxIdle {
		return uint32(secondMask-seconds) >> (secondBits - orderBits)
	}
	return ^(uint32(seconds)<<orderBits | (t.tick.Load()-uint32(u))&orderMask)
}
