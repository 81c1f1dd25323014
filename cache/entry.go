package cache

import (
	"sync/atomic"

	"github.com/marrow/marrow/internal/evict"
	"github.com/marrow/marrow/internal/expiry"
	"github.com/marrow/marrow/internal/mem"
)

// entry lies in its table. P is the value, or a [noted] value or pointer.
type entry[K comparable, P any] struct {
	payload P // first, because a zero-size last field is padded
	stamp
	key K
}

// stamp is all that every entry carries besides its key and value. Readers that
// share a lock may change its usage, so they must not copy one.
type stamp struct {
	state uint32 // the top of the deadline plus one, or 0 for none: 8 | ahead | absent | usage: 22
	low   uint32 // the rest of the deadline
}

const (
	usageMask = 1<<evict.TimelessBits - 1
	absentBit = 1 << evict.TimelessBits // the entry stands for ErrNotFound, and has a deadline
	aheadBit  = absentBit << 1          // the TTL is long enough for RefreshAhead
	topShift  = 24

	// horizon is the first deadline that does not fit: 34 years after New.
	horizon = 255 << 32
)

func (s *stamp) load() uint32       { return atomic.LoadUint32(&s.state) }
func (s *stamp) usage() evict.Usage { return evict.Usage(s.load() & usageMask) }
func (s *stamp) lasting() bool      { return s.load()>>topShift == 0 }
func (s *stamp) absent() bool       { return s.load()&absentBit != 0 }

// deadline returns the last millisecond in which the entry is live.
func (s *stamp) deadline() int64 {
	if s.lasting() {
		return expiry.Never
	}
	return int64(s.load()>>topShift-1)<<32 | int64(s.low)
}

func (s *stamp) setDeadline(deadline int64) {
	deadline = min(deadline, horizon-1)
	s.state, s.low = s.state&(1<<topShift-1)|uint32(deadline>>32+1)<<topShift, uint32(deadline)
}

func (s stamp) with(u evict.Usage) stamp { return stamp{s.state | uint32(u), s.low} }

// note is what Cost and Sliding need of an entry.
type note struct {
	cost uint32
	span float32 // the TTL in milliseconds
}

type noted[T any] struct {
	value T
	note
}

// terms are what an entry is stored with.
type terms struct {
	stamp
	note
}

// item is an entry out of its table.
type item[K comparable, V any] struct {
	key   K
	value V
	terms
}

// maxInline is the size past which a value has its own allocation, as empty slots and moves would cost more than that.
const maxInline = 96

// layout converts between values and what the entries hold.
type layout[V, P any] struct {
	pack func(V, note) P
	open func(*P) (*V, note)
}

func plainLayout[V any]() layout[V, V] {
	return layout[V, V]{
		func(v V, _ note) V { return v },
		func(v *V) (*V, note) { return v, note{} },
	}
}

func notedLayout[V any]() layout[V, noted[V]] {
	return layout[V, noted[V]]{
		func(v V, n note) noted[V] { return noted[V]{v, n} },
		func(p *noted[V]) (*V, note) { return &p.value, p.note },
	}
}

func boxedLayout[V any]() layout[V, noted[*V]] {
	return layout[V, noted[*V]]{
		func(v V, n note) noted[*V] { return noted[*V]{&v, n} },
		func(p *noted[*V]) (*V, note) { return p.value, p.note },
	}
}

// Overhead returns about how many heap bytes a cache with MaxCost takes for each entry, apart from what its key and value point to.
func Overhead[K comparable, V any]() int64 {
	const history = 10
	slot, box := mem.SizeOf[entry[K, noted[V]]](), 0
	if size := mem.SizeOf[V](); size > maxInline {
		slot, box = mem.SizeOf[entry[K, noted[*V]]](), mem.ScanSize(size)
	}
	return int64((slot+1)*10/7 + box + history)
}
