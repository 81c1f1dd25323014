package server

import (
	"io"

	"github.com/marrow/marrow/store/command"
)

const overrunNotice = "-ERR client-output-buffer-limit reached: messages were not read in time\r\n"

func (c *client) Push(message command.Reply, protocol int) {
	if !c.out.push(message, protocol) {
		c.server.counts.overOutput.Add(1)
		c.Close(true)
	}
}

// push reports false for the one message that passes the limit, which a notice replaces.
func (o *output) push(message command.Reply, protocol int) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.sealed {
		return true
	}
	var w io.Writer = o
	if o.holding {
		w = &o.held
		o.hasHeld.Store(true)
		defer func(before int64) { o.client.server.unread.Add(o.held.size - before) }(o.held.size)
	}
	if !o.hasRoom(message.Size()) { // asked first, so that a huge message is not copied for each subscriber
		o.sealed, o.overrun = true, true
		_, _ = io.WriteString(w, overrunNotice)
		return false
	}
	rest, _ := message.StreamRESP(w, o.scratch[:0], protocol) // neither writer fails
	_, _ = w.Write(rest)
	if cap(rest) <= 4<<10 {
		o.scratch = rest
	}
	return true
}

func (o *output) hasRoom(more int64) bool {
	s, size := o.client.server, o.unsent.Load()+o.held.size+more
	limit := s.settings.output.Load().pubSub
	crowded := size > chunkSize && limit.hard > 0 && s.unread.Load() >= max(maxPushedToAll, limit.hard)
	return !crowded && !limit.exceeded(size, &o.pushesOverSoft)
}

func (o *output) refusePushes() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.seal()
}
