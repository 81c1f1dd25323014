package lock

import (
	"container/heap"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/marrow/marrow/internal/clock"
)

// An instant is a time on an agenda's monotonic clock.
type instant int64

const never instant = math.MaxInt64

// add stops at never.
func (t instant) add(d time.Duration) instant { return t + min(instant(d), never-t) }

// A booking is an item's place in an agenda.
type booking struct {
	at   instant
	rank int // one more than the index in the heap, or 0
}

func (b *booking) booked() *booking { return b }

type bookable interface{ booked() *booking }

// An agenda calls a function for each item whose time has come, with one timer for them all.
// Its owner's mutex guards it, and is held during those calls.
type agenda[T bookable] struct {
	items bookings[T]
	clock clock.Uptime
	mu    *sync.Mutex
	due   func(item T, now instant)

	timer   *time.Timer
	alarm   instant        // what the timer is set for
	ringing sync.WaitGroup // counts calls of ring, to come or under way
}

func (a *agenda[T]) init(mu *sync.Mutex, due func(T, instant)) {
	a.mu, a.due, a.alarm = mu, due, never
	a.clock.Start()
}

func (a *agenda[T]) now() instant { return instant(a.clock.Now()) }

// book adds an item, or moves it.
func (a *agenda[T]) book(item T, at instant) {
	b := item.booked()
	if b.at = at; b.rank == 0 {
		heap.Push(&a.items, item)
	} else {
		heap.Fix(&a.items, b.rank-1)
	}
	a.arm(at)
}

// cancel leaves the timer alone: one needless ring costs less than a reset for each lock.
func (a *agenda[T]) cancel(item T) {
	if rank := item.booked().rank; rank != 0 {
		heap.Remove(&a.items, rank-1)
	}
}

// catchUp handles what is due without waiting for the timer, and returns the time.
func (a *agenda[T]) catchUp() instant {
	now := a.now()
	for len(a.items) > 0 && a.items[0].booked().at <= now {
		item := a.items[0]
		a.cancel(item)
		a.due(item, now)
	}
	return now
}

func (a *agenda[T]) arm(at instant) {
	if at >= a.alarm {
		return
	}
	a.disarm()
	a.alarm = at
	a.ringing.Add(1)
	a.timer = time.AfterFunc(time.Duration(at-a.now()), a.ring)
}

func (a *agenda[T]) disarm() {
	if a.timer != nil && a.timer.Stop() {
		a.ringing.Done()
	}
	a.alarm = never
}

func (a *agenda[T]) ring() {
	defer a.ringing.Done()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.catchUp()
	if a.disarm(); len(a.items) > 0 {
		a.arm(a.items[0].booked().at)
	}
}

// clear empties the agenda and returns what it held. Once the mutex is unlocked, wait for ringing.
func (a *agenda[T]) clear() []T {
	a.disarm()
	items := a.items
	for _, item := range items {
		item.booked().rank = 0
	}
	a.items = nil
	return items
}

// bookings is a heap, soonest first.
type bookings[T bookable] []T

func (h bookings[T]) Len() int           { return len(h) }
func (h bookings[T]) Less(i, j int) bool { return h[i].booked().at < h[j].booked().at }

func (h bookings[T]) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].booked().rank, h[j].booked().rank = i+1, j+1
}

func (h *bookings[T]) Push(item any) {
	*h = append(*h, item.(T))
	item.(T).booked().rank = len(*h)
}

func (h *bookings[T]) Pop() any {
	last := len(*h) - 1
	item := (*h)[last]
	item.booked().rank = 0
	if *h = slices.Delete(*h, last, last+1); last > 16 && last < cap(*h)/4 {
		*h = slices.Clone(*h)
	}
	return item
}
