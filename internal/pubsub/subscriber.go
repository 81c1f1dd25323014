package pubsub

import (
	"slices"
	"strings"
	"sync/atomic"
)

// Subscriber is one party's subscriptions. Its methods may be called from any goroutine.
type Subscriber struct {
	hub     *Hub
	deliver func(Message)
	seats   [kinds][]seat
	deaf    bool
	size    atomic.Int64
}

// A subscription is a seat in its subscriber and a member in its topic. Each has the index of the other.
type (
	seat struct {
		topic  *topic
		member int
	}
	member struct {
		subscriber *Subscriber
		seat       int
	}
)

// seatSize is about what a subscription holds besides its name, if it is the only one to that name.
const seatSize = 160

// keptSeats is the most room that a subscriber keeps with no subscription of a kind.
const keptSeats = 64

// Counts holds the number of a subscriber's subscriptions, by [Kind].
type Counts [kinds]int

// A Confirm hears of a change of subscription, under the rules of a subscriber's deliver. It may keep the name.
type Confirm func(name string, counts Counts)

// Join returns a subscriber with no subscriptions. The hub calls deliver under its own
// lock, and often under a store's, so deliver must not block or use either.
func (h *Hub) Join(deliver func(Message)) *Subscriber { return &Subscriber{hub: h, deliver: deliver} }

// Deafen stops all deliveries, for a subscriber that has fallen behind. Only deliver may call it.
func (s *Subscriber) Deafen() { s.deaf = true }

// Add subscribes to a name, which it copies. Unless confirm is nil, it is called before any message for that name.
func (s *Subscriber) Add(kind Kind, name string, confirm Confirm) {
	h := s.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.topics[kind].Get(name)
	if t == nil {
		t = &topic{name: strings.Clone(name)}
		t.members = t.first[:0]
		h.topics[kind].Add(t.name, t)
		h.active.Add(1)
	}
	if seats := s.seats[kind]; s.seatAt(kind, t) < 0 {
		s.seats[kind] = append(seats, seat{t, len(t.members)})
		t.members = append(t.members, member{s, len(seats)})
		if len(t.members) > 1 {
			t.first[0] = member{} // they have moved out
		}
		s.size.Add(int64(seatSize + len(name)))
	}
	if confirm != nil {
		confirm(t.name, s.counts())
	}
}

// seatAt returns the index of the subscriber's seat at a topic, or -1. It searches the shorter of the two lists.
func (s *Subscriber) seatAt(kind Kind, t *topic) int {
	if len(s.seats[kind]) < len(t.members) {
		return slices.IndexFunc(s.seats[kind], func(at seat) bool { return at.topic == t })
	}
	for _, m := range t.members {
		if m.subscriber == s {
			return m.seat
		}
	}
	return -1
}

// Remove undoes [Subscriber.Add]. It confirms after the last message for that name.
func (s *Subscriber) Remove(kind Kind, name string, confirm Confirm) {
	h := s.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.topics[kind].Get(name)
	if t == nil {
		t = &topic{name: strings.Clone(name)}
	}
	if i := s.seatAt(kind, t); i >= 0 {
		s.vacate(kind, i)
	}
	if confirm != nil {
		confirm(t.name, s.counts())
	}
}

// vacate ends a subscription. In each of its two lists, the last takes its place.
func (s *Subscriber) vacate(kind Kind, i int) {
	seats := s.seats[kind]
	t, j := seats[i].topic, seats[i].member
	lastSeat, lastMember := seats[len(seats)-1], t.members[len(t.members)-1]
	lastSeat.topic.members[lastSeat.member].seat = i
	lastMember.subscriber.seats[kind][lastMember.seat].member = j
	s.seats[kind], t.members = replace(seats, i), replace(t.members, j)
	s.size.Add(-int64(seatSize + len(t.name)))
	if len(seats) == 1 && cap(seats) > keptSeats {
		s.seats[kind] = nil
	}
	if len(t.members) == 0 {
		s.hub.topics[kind].Delete(t.name)
		s.hub.active.Add(-1)
	}
}

// replace removes an item by moving the last to its index.
func replace[T any](items []T, i int) []T {
	var none T
	last := len(items) - 1
	items[i], items[last] = items[last], none
	return items[:last]
}

// Leave removes every subscription.
func (s *Subscriber) Leave() {
	for kind := range kinds {
		for _, name := range s.Names(kind) {
			s.Remove(kind, name, nil)
		}
	}
}

// Names returns the subscriptions of a kind, in order.
func (s *Subscriber) Names(kind Kind) []string {
	s.hub.mu.Lock()
	names := make([]string, len(s.seats[kind]))
	for i, at := range s.seats[kind] {
		names[i] = at.topic.name
	}
	s.hub.mu.Unlock()
	slices.Sort(names)
	return names
}

// Counts returns the number of subscriptions of each kind.
func (s *Subscriber) Counts() Counts {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	return s.counts()
}

// MemoryUsage returns about how many bytes the subscriptions hold.
func (s *Subscriber) MemoryUsage() int64 { return s.size.Load() }

func (s *Subscriber) counts() Counts {
	return Counts{len(s.seats[Channel]), len(s.seats[Pattern]), len(s.seats[Shard])}
}
