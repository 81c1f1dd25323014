package command

import (
	"context"
	"errors"
	"strconv"
	"sync"

	"github.com/marrow/marrow/store"
)

var errHasTransport = errors.New("command: this connection's pushes go to its transport")

// Receive waits for the next push: a subscription's confirmation or message, an invalidation, or a line of
// MONITOR. Unlike the other methods, it may run beside any of them. It fails with the context's error, which
// leaves the Conn usable, or with [store.ErrClosed] once the Conn is closed.
//
// Up to [store.DefaultBacklog] bytes of pushes may be waiting. One more closes
// the Conn, and Receive returns [store.ErrSlowSubscriber] after the last that fitted.
func (c *Conn) Receive(ctx context.Context) (Reply, error) {
	m, ok := c.transport.(*mailbox)
	if !ok {
		return Reply{}, errHasTransport
	}
	for {
		message, more, err := m.take()
		if more == nil {
			return message, err
		}
		select {
		case <-more:
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
}

// mailbox is the transport of a Conn that Go code calls.
type mailbox struct {
	conn *Conn

	mu    sync.Mutex
	queue []Reply
	bytes int
	err   error         // why nothing more will be queued
	more  chan struct{} // closed when there is news; nil unless someone is waiting for it
}

// footprint is about how much memory a push holds.
func footprint(r Reply) int {
	size := 64 + len(r.ownText())
	for item := range r.All() {
		size += footprint(item)
	}
	return size
}

func (m *mailbox) Push(message Reply, _ int) {
	size := footprint(message)
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.err != nil:
	case len(m.queue) > 0 && m.bytes+size > store.DefaultBacklog:
		m.err = store.ErrSlowSubscriber
		m.conn.closed.Store(true) // the rest needs the hub's lock, which may be held here
	default:
		m.queue, m.bytes = append(m.queue, message), m.bytes+size
	}
	m.wake()
}

func (*mailbox) Block(func()) (resume func()) { return func() {} }

func (m *mailbox) Close(bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.queue, m.bytes, m.err = nil, 0, store.ErrClosed
	m.wake()
}

func (m *mailbox) Describe() Peer {
	m.mu.Lock()
	defer m.mu.Unlock()
	return Peer{Addr: "local:" + strconv.FormatUint(m.conn.id, 10), LocalAddr: "local:0", Output: m.bytes}
}

func (m *mailbox) wake() {
	if m.more != nil {
		close(m.more)
		m.more = nil
	}
}

// take returns a push, or an error, or else a channel to wait on.
func (m *mailbox) take() (message Reply, more <-chan struct{}, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case len(m.queue) > 0:
		message, m.queue[0] = m.queue[0], Reply{}
		m.queue, m.bytes = m.queue[1:], m.bytes-footprint(message)
		return message, nil, nil
	case m.err != nil:
		return Reply{}, nil, m.err
	case m.more == nil:
		m.more = make(chan struct{})
	}
	return Reply{}, m.more, nil
}
