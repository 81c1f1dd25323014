// Package biased has a reader-writer lock whose readers, while writes are rare,
// write to no cache line that another core reads.
//
// A lock starts as one mutex, which readers take too. After a long enough run of
// reads it turns biased: each reader then locks only a lane picked by its
// goroutine. The next writer ends the bias and waits for every lane.
//
// A reader has its lane to itself, so it can count there with plain stores.
package biased

import (
	"math/bits"
	"runtime"
	"sync/atomic"

	"github.com/marrow/marrow/internal/mem"
)

const (
	perLine = 4 // lanes in a cache line

	// readsPerLane sets the run of reads that earns a bias, so that it outweighs the cost of ending one.
	readsPerLane = 8
)

// Lock is ready to use after [Init].
type Lock struct {
	mu     Lane
	biased atomic.Bool
	reads  int32 // since the last write

	waiting   atomic.Int32 // goroutines that found mu taken, and may be asleep on it
	lanesUsed bool         // since the last Drain

	group *Group
	bit   uint64

	lanes  []Lane // this lock owns every stride-th one
	salt   uint64
	mask   uint32
	stride uint32 // a power of two
	count  uint32 // likewise

	chore atomic.Bool // see [Lock.Chore]
}

// Init prepares a group of up to 64 locks, and returns the heap bytes that it took.
// Four locks share each line of lanes, which one goroutine mostly has to itself.
func Init(locks []*Lock) int {
	count := 1 << bits.Len(uint(min(max(4*runtime.GOMAXPROCS(0), 16), 256)-1))
	stride := 1 << bits.Len(uint(max(len(locks), perLine)-1))
	lanes := make([]Lane, count*stride)
	group := &Group{locks: locks}
	for i, l := range locks {
		l.group, l.bit = group, 1<<i
		l.lanes, l.stride, l.count = lanes[i:], uint32(stride), uint32(count)
		l.mask = uint32((count - 1) * stride)
		// Goroutines that share a lane in one line are unlikely to in the next.
		l.salt = bits.RotateLeft64(0x9e3779b97f4a7c15, i/perLine*7) | 1
	}
	return mem.Size(len(lanes)*mem.SizeOf[Lane]()) + mem.Size(mem.SizeOf[Group]()) + mem.Size(len(locks)*mem.SizeOf[*Lock]())
}

// RLock excludes writers. The reader unlocks the lane that it returns.
func (l *Lock) RLock() *Lane {
	if l.biased.Load() {
		lane := &l.lanes[uint32(mem.StackID()*l.salt>>32)&l.mask]
		if lane.TryLock() {
			if l.biased.Load() {
				return lane
			}
			lane.Unlock()
		}
	}
	if !l.mu.TryLock() {
		l.contend()
	}
	if l.reads++; l.reads == int32(l.count)*readsPerLane {
		l.lanesUsed = true
		l.biased.Store(true)
	}
	return &l.mu
}

// Hold excludes writers but keeps the bias. It is for readers of several locks,
// who then have no mutexes to remember. RLock and Lock repeat it, as it is too large to inline.
func (l *Lock) Hold() {
	if !l.mu.TryLock() {
		l.contend()
	}
}

// Lock excludes everyone.
func (l *Lock) Lock() {
	if !l.mu.TryLock() {
		l.contend()
	}
	l.exclude()
}

// TryLock is [Lock.Lock] unless that means waiting for a writer, so the holder of another lock may call it.
func (l *Lock) TryLock() bool {
	if !l.mu.TryLock() {
		return false
	}
	l.exclude()
	return true
}

// exclude shuts readers out of a lock that is held.
func (l *Lock) exclude() {
	l.reads = 0
	if l.biased.Load() {
		l.unbias()
	}
}

// Unlock undoes [Lock.Lock] or [Lock.Hold].
func (l *Lock) Unlock() { l.mu.Unlock() }

// Main returns the lane that [Lock.Lock] and [Lock.Hold] take.
func (l *Lock) Main() *Lane { return &l.mu }

func (l *Lock) unbias() {
	l.biased.Store(false)
	for i := range l.count {
		lane := &l.lanes[i*l.stride]
		lane.Lock()
		lane.Unlock() //nolint:staticcheck // locked only to wait for its reader
	}
}
