package limit

import (
	"math"
	"sort"
	"time"

	"github.com/marrow/marrow/internal/mem"
)

// slidingWindow keeps what a key has spent in the window in count, and when the newest
// admission leaves it in idle. Older admissions go in a log, so a key that has one needs none.
type slidingWindow struct {
	limit  int
	per    int64
	memory *budget
}

// A log is a ring of the admissions before the newest, oldest first.
type log struct {
	ring      []stamp
	head, len uint32
	next      int64  // when the oldest admission ends, logged or not; most refusals look no further
	total     uint64 // the running total of costs; it may wrap, since only differences matter
}

// A stamp is the admissions of one instant.
type stamp struct {
	end   int64
	total uint64 // up to and including these
}

const (
	stampBytes = 16
	minRing    = 4
	maxRing    = math.MaxInt32 / stampBytes
)

func (l *log) at(i uint32) *stamp { return &l.ring[l.slot(i)] }

func (l *log) slot(i uint32) uint32 {
	if i += l.head; i >= uint32(len(l.ring)) {
		i -= uint32(len(l.ring))
	}
	return i
}

func logBytes(e *entry[log]) int { return ringBytes(len(e.extra.ring)) }

func ringBytes(stamps int) int { return mem.Size(stamps * stampBytes) }

func (w *slidingWindow) take(e *entry[log], now int64, cost int) (Decision, bool) {
	l := &e.extra
	if l.next <= now {
		w.expire(e, now)
	}
	left := w.limit - int(e.count)
	if cost > left {
		return Decision{Remaining: left, RetryAfter: time.Duration(freedBy(e, cost-left) - now)}, true
	}
	switch end := now + w.per; {
	case cost == 0:
	case e.count == 0:
		l.next, e.idle = end, end
	case end > e.idle:
		// Each stamp costs at least 1, and the newest admission has none.
		if n := len(l.ring); int(l.len) == n && !w.resize(l, min(max(2*n, minRing), w.limit-1)) {
			return Decision{}, false
		}
		*l.at(l.len) = stamp{e.idle, l.total}
		l.len++
		e.idle = end
	}
	e.count += int64(cost)
	l.total += uint64(cost)
	return Decision{Allowed: true, Remaining: left - cost}, true
}

// expire drops the admissions that have left the window.
func (w *slidingWindow) expire(e *entry[log], now int64) {
	l := &e.extra
	if e.idle <= now {
		e.count, l.head, l.len = 0, 0, 0
	} else {
		gone := uint32(1)
		if l.len > 1 && l.at(1).end <= now {
			gone = l.search(func(s *stamp) bool { return s.end > now })
		}
		e.count = int64(l.total - l.at(gone-1).total)
		l.head, l.len = l.slot(gone), l.len-gone
		l.next = endOf(e, 0)
	}
	if n := len(l.ring); n > 4*minRing && int(l.len) < n/4 {
		w.resize(l, max(2*int(l.len), minRing))
	}
}

// freedBy returns when admissions worth so much will have left the window.
func freedBy(e *entry[log], cost int) int64 {
	l := &e.extra
	if cost == 1 {
		return l.next
	}
	before := l.total - uint64(e.count)
	return endOf(e, l.search(func(s *stamp) bool { return s.total-before >= uint64(cost) }))
}

// endOf returns when the admission at an index ends. The one after the log is the newest.
func endOf(e *entry[log], i uint32) int64 {
	if i == e.extra.len {
		return e.idle
	}
	return e.extra.at(i).end
}

func (l *log) search(reached func(*stamp) bool) uint32 {
	return uint32(sort.Search(int(l.len), func(i int) bool { return reached(l.at(uint32(i))) }))
}

// resize moves a log to a ring of at least so many stamps, if the budget allows.
func (w *slidingWindow) resize(l *log, stamps int) bool {
	if stamps > maxRing {
		return false
	}
	bytes := ringBytes(stamps)
	if !w.memory.draw(bytes - ringBytes(len(l.ring))) {
		return false
	}
	ring := make([]stamp, bytes/stampBytes)
	for i := range l.len {
		ring[i] = *l.at(i)
	}
	l.ring, l.head = ring, 0
	return true
}
