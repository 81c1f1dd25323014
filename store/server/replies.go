package server

import (
	"net"
	"runtime"
	"sync"

	"github.com/marrow/marrow/store/command"
)

// replyBuffers is shared, so that an idle client holds none and a busy one finds its buffer in the CPU's cache.
var replyBuffers = sync.Pool{New: func() any { return new([]byte) }}

// beginReplies makes the client's goroutine the only source of output, until endReplies.
func (c *client) beginReplies() {
	c.replies, c.batched = replyBuffers.Get().(*[]byte), 0
	c.out.hold()
}

func (c *client) endReplies() {
	c.takePushes()
	c.flush()
	replyBuffers.Put(c.replies)
	c.replies = nil
	c.out.release()
}

func (c *client) reply(r command.Reply) {
	*c.replies, _ = r.StreamRESP(c, *c.replies, c.session.Protocol()) // Write has acted on the error
}

// takePushes puts the messages that were held back after the replies so far.
func (c *client) takePushes() {
	if !c.out.hasHeld.Load() {
		return
	}
	for held := c.out.takeHeld(); held.size > 0; {
		if *c.replies = append(*c.replies, held.pop()...); len(*c.replies) >= chunkSize {
			c.flush()
		}
	}
}

func (c *client) flush() {
	_, _ = c.Write(*c.replies)
	*c.replies = (*c.replies)[:0]
}

// Write is the only way out for replies, and holds them back until the log has the writes that they acknowledge.
// While there are any such writes, b starts as c.replies does.
func (c *client) Write(b []byte) (int, error) {
	safe := c.safe
	if c.safe = 0; c.lost {
		return 0, net.ErrClosed
	}
	err := c.settle()
	if err == nil {
		return c.transmit(b)
	}
	// The error takes the place of the first reply that is in doubt. No later one can be matched to its request.
	c.lost = true
	c.warn(err.Error())
	c.Close(true)
	c.out.takeHeld()
	_, _ = c.transmit(command.Fail(err).AppendRESP(b[:safe:safe], c.session.Protocol()))
	return 0, net.ErrClosed
}

// settle first lets the other clients that have requests run them, as an event loop would, so that one
// write and one fsync serve all. Most then find their writes safe, and never have to park.
func (c *client) settle() error {
	if !c.session.Unsettled() {
		return nil
	}
	if c.server.lastWriter.Swap(c.id) != c.id { // one that writes alone has nobody to wait for
		runtime.Gosched()
	}
	return c.session.Settle()
}

// transmit waits only if the client has left too many replies unread.
func (c *client) transmit(b []byte) (int, error) {
	n, unsent := 0, c.out.unsent.Load()
	if !c.mayBeOwed(max(c.batched, unsent) + int64(len(b))) {
		return 0, net.ErrClosed
	}
	c.batched += int64(len(b))
	if len(b) > 0 && unsent == 0 {
		n = c.link.tryWrite(b)
		c.traffic.writes.count(n)
	}
	for n < len(b) {
		piece := b[n:min(len(b), n+chunkSize)]
		if !c.out.enqueue(piece) || !c.makeRoom() {
			return n, net.ErrClosed
		}
		n += len(piece)
	}
	return n, nil
}

// mayBeOwed closes a client whose replies have passed a limit. As in
// Redis, that goes by their size, however fast the client reads them.
func (c *client) mayBeOwed(size int64) bool {
	limit := c.server.settings.output.Load().normal
	if !limit.exceeded(size-uncounted, &c.out.repliesOverSoft) && (size <= maxForStranger || c.session.Authenticated()) {
		return true
	}
	if !c.closing.Load() {
		c.server.counts.overOutput.Add(1)
		c.warn("its replies exceed client-output-buffer-limit")
	}
	c.Close(false)
	return false
}

// makeRoom waits while too much is unread, and reports whether the client is still there.
func (c *client) makeRoom() bool {
	limit := c.server.settings.output.Load().normal
	room := max(maxUnread, limit.hard+uncounted, limit.soft+uncounted) // a limit that is set must be reachable
	if c.server.unread.Load() > max(maxUnreadByAll, room) {
		room = chunkSize
	}
	if c.out.unsent.Load() <= room {
		return true
	}
	stop := c.readAhead(func() {}) // a client that has only stopped writing still gets its replies
	defer stop()
	c.idle.Store(0)
	defer c.idle.Store(busy)
	return c.out.await(room / 2)
}
