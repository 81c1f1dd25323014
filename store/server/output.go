package server

import (
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long a client that is being closed has to read each chunk of what it is owed.
const linger = 10 * time.Second

// output holds what a client has not been able to take yet, and the messages that others push to it.
// A goroutine, started at first need, writes them.
type output struct {
	client *client

	hasHeld atomic.Bool  // held is not empty
	unsent  atomic.Int64 // the queue, and the chunk that is being written

	repliesOverSoft time.Time // for the client's goroutine

	mu             sync.Mutex
	changed        sync.Cond
	queue, held    backlog
	scratch        []byte
	pushesOverSoft time.Time
	holding        bool // the client's goroutine is answering requests, so pushes wait in held
	writing        bool // the goroutine is running
	sealed         bool // pushes are dropped
	finishing      bool // the goroutine ends when the queue is empty
	abandoned      bool // everything is dropped
	overrun        bool // pushes passed their limit
}

func (o *output) init(c *client) { o.client, o.changed.L = c, &o.mu }

func (o *output) size() int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.unsent.Load() + o.held.size
}

func (o *output) hold() {
	o.mu.Lock()
	o.holding = true
	o.mu.Unlock()
}

func (o *output) release() {
	o.mu.Lock()
	if o.held.size > 0 {
		for held := o.emptyHeld(); held.size > 0; {
			_, _ = o.Write(held.pop())
		}
	}
	o.holding = false
	o.mu.Unlock()
}

func (o *output) takeHeld() backlog {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.emptyHeld()
}

func (o *output) emptyHeld() backlog {
	held := o.held
	o.held = backlog{}
	o.hasHeld.Store(false)
	o.client.server.unread.Add(-held.size)
	return held
}

// Write adds to the queue. The caller holds the lock.
func (o *output) Write(b []byte) (int, error) {
	if o.abandoned {
		return len(b), nil
	}
	o.account(int64(len(b)))
	if !o.writing {
		o.writing = true
		go o.drain()
	}
	o.changed.Broadcast()
	return o.queue.Write(b)
}

func (o *output) account(bytes int64) {
	o.unsent.Add(bytes)
	o.client.server.unread.Add(bytes)
}

func (o *output) enqueue(b []byte) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, _ = o.Write(b)
	return !o.abandoned
}

// await waits until no more than so many bytes are unsent.
func (o *output) await(unsent int64) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.unsent.Load() > unsent && !o.abandoned {
		o.changed.Wait()
	}
	return !o.abandoned
}

func (o *output) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for !o.abandoned && (o.queue.size > 0 || !o.finishing) {
		if o.queue.size == 0 {
			o.changed.Wait()
			continue
		}
		o.extendLinger()
		chunk := o.queue.pop()
		o.mu.Unlock()
		o.client.send(chunk)
		o.mu.Lock()
		o.account(-int64(len(chunk)))
		o.queue.recycle(chunk)
		o.changed.Broadcast()
	}
	o.writing = false
	o.changed.Broadcast()
}

func (c *client) send(chunk []byte) {
	n, err := c.conn.Write(chunk)
	c.traffic.writes.count(n)
	if idle := c.idle.Load(); idle > 0 {
		c.idle.CompareAndSwap(idle, 0)
	}
	if err != nil {
		c.Close(false)
	}
}

func (o *output) extendLinger() {
	if o.sealed && !o.abandoned {
		_ = o.client.conn.SetWriteDeadline(time.Now().Add(linger))
	}
}

// seal takes no more pushes, and puts a time limit on the writing of what is left.
func (o *output) seal() {
	o.sealed = true
	o.extendLinger()
}

// abandon drops what is queued, and ends a write that is waiting.
func (o *output) abandon() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.account(-o.queue.size)
	o.queue = backlog{}
	o.emptyHeld()
	o.sealed, o.abandoned = true, true
	_ = o.client.conn.SetDeadline(longAgo)
	o.changed.Broadcast()
}

// finish waits for the goroutine to end, and reports whether it sent everything.
func (o *output) finish() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.seal()
	o.emptyHeld() // a panic can leave some
	o.finishing = true
	o.changed.Broadcast()
	for o.writing {
		o.changed.Wait()
	}
	return !o.abandoned
}
