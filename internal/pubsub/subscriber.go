package pubsub

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"
)

// Subscriber is one party's subscriptions. Its methods may be called from any goroutine.
type Subscriber struct {
	hub     *Hub
	deliver func(Message)
	seats   [kinds]map[string]int // its index among each topic's members
	deaf    bool
	size    atomic.Int64
}

// seatSize is about what a subscription holds besides its name, if it is the only one to that name.
const seatSize = 160

// Counts holds the number of a subscriber's subscriptions, by [Kind].
type Counts [kinds]int

// Join returns a subscriber with no subscriptions. The hub calls deliver under its own
// lock, and often under a store's, so deliver must not block or use either.
func (h *Hub) Join(deliver func(Message)) *Subscriber { return &Subscriber{hub: h, deliver: deliver} }

// Deafen stops all deliveries, for a subscriber that has fallen behind. Only deliver may call it.
func (s *Subscriber) Deafen() { s.deaf = true }

// Add subscribes to a name, which it copies. If confirm is not nil it is
// called under the rules of deliver, and before any message for that name.
func (s *Subscriber) Add(kind Kind, name string, confirm func(Counts)) {
	h := s.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, seated := s.seats[kind][name]; !seated {
		t := h.topics[kind][name]
		if t == nil {
			t = &topic{name: strings.Clone(name)}
			put(&h.topics[kind], t.name, t)
			h.active.Add(1)
		}
		put(&s.seats[kind], t.name, len(t.members))
		t.members = append(t.members, s)
		s.size.Add(int64(seatSize + len(name)))
	}
	if confirm != nil {
		confirm(s.counts())
	}
}

// Remove undoes [Subscriber.Add]. It confirms after the last message for that name.
func (s *Subscriber) Remove(kind Kind, name string, confirm func(Counts)) {
	h := s.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	if seat, seated := s.seats[kind][name]; seated {
		t := h.topics[kind][name]
		last := len(t.members) - 1
		t.members[seat] = t.members[last]
		t.members[seat].seats[kind][t.name] = seat
		t.members = slices.Delete(t.members, last, last+1)
		drop(&s.seats[kind], name)
		s.size.Add(-int64(seatSize + len(name)))
		if last == 0 {
			drop(&h.topics[kind], name)
			h.active.Add(-1)
		}
	}
	if confirm != nil {
		confirm(s.counts())
	}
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
	defer s.hub.mu.Unlock()
	return slices.Sorted(maps.Keys(s.seats[kind]))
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

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// drop lets go of a map that is empty, as Go's maps never shrink.
func drop[V any](m *map[string]V, key string) {
	if delete(*m, key); len(*m) == 0 {
		*m = nil
	}
}
