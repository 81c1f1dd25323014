package server

import (
	"errors"
	"os"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/resp"
)

// input is what a client has sent that has not run.
type input struct {
	parser  resp.Parser
	ahead   backlog      // read while a command held the parser's buffer
	ended   bool         // nothing follows that
	waiting atomic.Int64 // the size of both, for other goroutines

	lookahead resp.Lookahead
}

// read gives the parser more, and reports whether there was any.
func (c *client) read() bool {
	in := &c.in
	space := in.parser.Space()
	in.publish()
	c.idle.Store(0)
	n := in.ahead.read(space)
	for n == 0 && !in.ended {
		var err error
		n, err = c.receive(space)
		in.ended = err != nil
	}
	c.idle.Store(busy)
	in.parser.Fill(n)
	in.publish()
	return n > 0
}

func (in *input) publish() int64 {
	size := int64(in.parser.Buffered()) + in.ahead.size
	if size != in.waiting.Load() {
		in.waiting.Store(size)
	}
	return size
}

func (c *client) receive(b []byte) (int, error) {
	n, err := c.link.Read(b)
	c.traffic.reads.count(n)
	return n, err
}

// readAhead reads on another goroutine while the client's own has to wait, until stop is called.
// That is how a hang-up is noticed, and what lets a client finish writing before it reads.
func (c *client) readAhead(onEnd func()) (stop func()) {
	var stopping atomic.Bool
	done, stranger := make(chan struct{}), !c.session.Authenticated()
	go func() {
		defer close(done)
		var buf [1 << 10]byte
		for space := buf[:]; !c.in.ended && !c.closing.Load(); {
			if stranger && c.in.ahead.size > maxForStranger {
				return
			}
			n, err := c.receive(space)
			_, _ = c.in.ahead.Write(space[:n])
			if c.in.publish() > c.server.settings.maxQuery.Load() {
				c.reject(resp.ErrTooLarge)
				c.Close(false)
			}
			if stopping.Load() && errors.Is(err, os.ErrDeadlineExceeded) {
				return
			}
			if c.in.ended = err != nil; n == len(buf) && len(space) == len(buf) {
				space = make([]byte, chunkSize)
			}
		}
		onEnd()
	}()
	return func() {
		stopping.Store(true)
		_ = c.conn.SetReadDeadline(longAgo)
		<-done
		_ = c.conn.SetReadDeadline(time.Time{}) // closing is checked before the next read
	}
}

// prefetch has the keys of the requests that follow this one fetched together.
func (c *client) prefetch(args []string) {
	if keys := c.in.lookahead.Due(&c.in.parser, args); keys != nil {
		c.in.lookahead.Fetched(bridge.Prefetch(c.server.db, c.session.Selected(), keys))
	}
}
