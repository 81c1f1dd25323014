// Package pubsub routes messages to subscribers by channel, by pattern and by
// shard channel. It queues nothing: each subscriber brings a function that does.
package pubsub

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/marrow/marrow/internal/glob"
	"github.com/marrow/marrow/internal/tidy"
)

// Kind is a way to subscribe. Shard channels are a name space of their own, which patterns do not see.
type Kind uint8

// The kinds.
const (
	Channel Kind = iota
	Pattern
	Shard
	kinds
)

// Message is one delivery. Its strings never change.
type Message struct {
	Kind    Kind
	Pattern string // with Kind Pattern
	Channel string
	Payload string
}

// Hub is ready to use, from any goroutine. All subscribers see messages in the same order.
type Hub struct {
	mu     sync.Mutex
	topics [kinds]tidy.Map[string, topic]
	active atomic.Int64 // the number of topics, so that publishing to nobody takes no lock
}

type topic struct {
	name    string
	members []member
	first   [1]member // room for members, while there is only one
}

// Idle reports whether nobody is subscribed to anything.
func (h *Hub) Idle() bool { return h.active.Load() == 0 }

// Publish sends a message to a [Channel] and the patterns that match it, or to a [Shard]
// channel, and returns the number of deliveries. It copies the strings if anyone is listening.
func (h *Hub) Publish(kind Kind, channel, payload string) (deliveries int) {
	if h.Idle() {
		return 0
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	m, copied := Message{}, false
	send := func(t *topic, kind Kind, pattern string) {
		if !copied {
			copied = true
			m.Channel, m.Payload = strings.Clone(channel), strings.Clone(payload)
		}
		m.Kind, m.Pattern = kind, pattern
		for _, to := range t.members {
			if s := to.subscriber; !s.deaf {
				s.deliver(m)
				deliveries++
			}
		}
	}
	if t := h.topics[kind].Get(channel); t != nil {
		send(t, kind, "")
	}
	if kind == Channel && h.topics[Pattern].Len() > 0 {
		for pattern, t := range h.topics[Pattern].All() {
			if glob.Match(pattern, channel) {
				send(t, Pattern, pattern)
			}
		}
	}
	return deliveries
}

// Topics returns, in order, the names of a kind that have a subscriber and match a glob.
func (h *Hub) Topics(kind Kind, pattern string) []string {
	h.mu.Lock()
	names := make([]string, 0, h.topics[kind].Len())
	for name := range h.topics[kind].All() {
		names = append(names, name)
	}
	h.mu.Unlock()
	if pattern != "*" { // which also matches the empty name
		names = slices.DeleteFunc(names, func(name string) bool { return !glob.Match(pattern, name) })
	}
	slices.Sort(names)
	return names
}

// Len counts the names of a kind that have a subscriber.
func (h *Hub) Len(kind Kind) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.topics[kind].Len()
}

// Subscribers counts the subscribers to one name.
func (h *Hub) Subscribers(kind Kind, name string) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	if t := h.topics[kind].Get(name); t != nil {
		return len(t.members)
	}
	return 0
}
