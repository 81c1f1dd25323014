package store

import (
	"context"
	"errors"
	"iter"
	"sync"

	"github.com/marrow/marrow/internal/bell"
	"github.com/marrow/marrow/internal/pubsub"
)

// ErrSlowSubscriber means that a subscription fell too far behind and was cut off.
// It follows the last message that was queued, so none before it is missing.
var ErrSlowSubscriber = errors.New("store: subscriber fell behind and was cut off")

// DefaultBacklog is how many bytes of messages a [Subscription] may have waiting.
const DefaultBacklog = 32 << 20

// Message is what a [Subscription] receives.
type Message struct {
	Channel string
	Pattern string // the one that matched, after PSubscribe
	Payload string
}

// size allows for the slack in a queue.
func (m Message) size() int { return len(m.Channel) + len(m.Payload) + 96 }

// Subscription queues messages for its holder, who must close it. It is safe for concurrent use.
type Subscription struct {
	engine *engine
	member *pubsub.Subscriber
	edits  sync.Mutex // orders changes of subscription with Close
	more   bell.Bell  // rung while a receiver may have something to do

	mu             sync.Mutex
	queue          []Message
	bytes, backlog int
	err            error // why nothing more will be queued
}

// Subscribe returns a subscription to some channels, or to none yet. It hears every message published after it returns.
func (db *DB) Subscribe(channels ...string) (*Subscription, error) {
	return db.engine.subscribe(pubsub.Channel, channels)
}

// PSubscribe is [DB.Subscribe] to the channels that match any of some globs.
func (db *DB) PSubscribe(patterns ...string) (*Subscription, error) {
	return db.engine.subscribe(pubsub.Pattern, patterns)
}

// SSubscribe is [DB.Subscribe] to shard channels.
func (db *DB) SSubscribe(channels ...string) (*Subscription, error) {
	return db.engine.subscribe(pubsub.Shard, channels)
}

func (e *engine) subscribe(kind pubsub.Kind, names []string) (*Subscription, error) {
	s := &Subscription{engine: e, more: bell.New(), backlog: DefaultBacklog}
	s.member = e.feed.hub.Join(s.deliver)
	e.feed.mu.Lock()
	defer e.feed.mu.Unlock()
	if e.closed.Load() {
		return nil, e.whyClosed()
	}
	if e.feed.subscriptions == nil {
		e.feed.subscriptions = map[*Subscription]struct{}{}
	}
	e.feed.subscriptions[s] = struct{}{}
	return s, s.add(kind, names)
}

// Subscribe adds channels.
func (s *Subscription) Subscribe(channels ...string) error { return s.add(pubsub.Channel, channels) }

// PSubscribe adds patterns.
func (s *Subscription) PSubscribe(patterns ...string) error { return s.add(pubsub.Pattern, patterns) }

// SSubscribe adds shard channels.
func (s *Subscription) SSubscribe(channels ...string) error { return s.add(pubsub.Shard, channels) }

// Unsubscribe drops some channels, or with none, all. Messages already queued stay.
func (s *Subscription) Unsubscribe(channels ...string) { s.remove(pubsub.Channel, channels) }

// PUnsubscribe is [Subscription.Unsubscribe] for patterns.
func (s *Subscription) PUnsubscribe(patterns ...string) { s.remove(pubsub.Pattern, patterns) }

// SUnsubscribe is [Subscription.Unsubscribe] for shard channels.
func (s *Subscription) SUnsubscribe(channels ...string) { s.remove(pubsub.Shard, channels) }

func (s *Subscription) add(kind pubsub.Kind, names []string) error {
	s.edits.Lock()
	defer s.edits.Unlock()
	s.mu.Lock()
	err := s.err
	s.mu.Unlock()
	for i := 0; err == nil && i < len(names); i++ {
		s.member.Add(kind, names[i], nil)
	}
	return err
}

func (s *Subscription) remove(kind pubsub.Kind, names []string) {
	if len(names) == 0 {
		names = s.member.Names(kind)
	}
	for _, name := range names {
		s.member.Remove(kind, name, nil)
	}
}

// SetBacklog replaces [DefaultBacklog]. An empty queue takes one message of any size.
func (s *Subscription) SetBacklog(bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backlog = bytes
}

// Receive waits for the next message. It fails with the context's error, which leaves the
// subscription usable; with [ErrSlowSubscriber]; or with [ErrClosed] once it or the store is closed.
func (s *Subscription) Receive(ctx context.Context) (Message, error) {
	if err := ctx.Err(); err != nil {
		return Message{}, err
	}
	for {
		if m, err := s.take(); !isMissing(err) {
			return m, err
		}
		select {
		case <-s.more:
		case <-ctx.Done():
			return Message{}, ctx.Err()
		}
	}
}

// Messages yields what [Subscription.Receive] returns, up to and including the first error.
func (s *Subscription) Messages(ctx context.Context) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		for {
			if m, err := s.Receive(ctx); !yield(m, err) || err != nil {
				return
			}
		}
	}
}

// Close unsubscribes from everything, and drops the messages that are waiting.
func (s *Subscription) Close() {
	f := &s.engine.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.subscriptions, s)
	s.end()
}

func (s *Subscription) end() {
	s.edits.Lock()
	defer s.edits.Unlock()
	s.member.Leave()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue, s.err = nil, ErrClosed
	s.more.Ring()
}

func (f *feed) endSubscriptions() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for s := range f.subscriptions {
		s.end()
	}
	f.subscriptions = nil
}

func (s *Subscription) deliver(from pubsub.Message) {
	m := Message{from.Channel, from.Pattern, from.Payload}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.err != nil:
		return
	case len(s.queue) > 0 && s.bytes+m.size() > s.backlog:
		s.err = ErrSlowSubscriber
		s.member.Deafen()
	default:
		s.queue, s.bytes = append(s.queue, m), s.bytes+m.size()
	}
	s.more.Ring()
}

// take returns ErrNotFound if the receiver should wait.
func (s *Subscription) take() (Message, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 {
		if s.err != nil {
			s.more.Ring()
			return Message{}, s.err
		}
		return Message{}, ErrNotFound
	}
	m := s.queue[0]
	s.queue[0] = Message{}
	if s.queue, s.bytes = s.queue[1:], s.bytes-m.size(); len(s.queue) > 0 || s.err != nil {
		s.more.Ring() // for any other receiver
	}
	if len(s.queue) == 0 {
		s.queue = nil // or the array of a past burst would stay
	}
	return m, nil
}
