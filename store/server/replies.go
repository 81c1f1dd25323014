package server

import (
	"net"
	"sync"

	"github.com/marrow/marrow/store/command"
)

// replyBuffers is shared, so that an idle client holds none and a busy one finds its buffer in the CPU's cache.
var replyBuffers = sync.Pool{New: func() any { return new([]byte) }}

// beginReplies makes the client's goroutine the only source of output, until endReplies.
func (c *client) beginReplies() {
	c.replies = replyBuffers.Get().(*[]byte)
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

// Write sends replies. It waits only if the client has left too many unread.
func (c *client) Write(b []byte) (int, error) {
	n := 0
	if len(b) > 0 && c.out.unsent.Load() == 0 {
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

// makeRoom applies the limits on unread replies, and reports whether the client is still there.
func (c *client) makeRoom() bool {
	limit, unsent := c.server.settings.output.Load().normal, c.out.unsent.Load()
	if limit.exceeded(unsent, &c.out.repliesOverSoft) || unsent > 2*chunkSize && !c.session.Authenticated() {
		c.server.counts.overOutput.Add(1)
		c.warn("too many unread replies")
		c.Close(false)
		return false
	}
	room := max(maxUnread, limit.hard, limit.soft)
	if c.server.unread.Load() > max(maxUnreadByAll, room) {
		room = chunkSize
	}
	if unsent <= room {
		return true
	}
	if c.unblock == nil { // else Block reads ahead already
		defer c.readAhead(func() {})()
	}
	return c.out.await(room / 2)
}
