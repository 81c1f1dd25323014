package server

import (
	"crypto/tls"
	"errors"
	"net"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/resp"
	"github.com/marrow/marrow/store/command"
)

// longAgo is a deadline that ends a wait at once.
var longAgo = time.Unix(1, 0)

// A client is one connection, and the [command.Transport] of its session.
type client struct {
	server   *Server
	id       uint64
	conn     net.Conn
	link     link
	session  *command.Conn
	admitted bool
	closing  atomic.Bool  // no further command runs
	idle     atomic.Int64 // seconds, counted while there is a timeout; or busy
	traffic  traffic

	in  input
	out output

	replies *[]byte // not yet written; borrowed for one batch of requests
	batched int64   // bytes of that batch's replies that have been written
	safe    int     // bytes of replies that come before the first write that the log may yet lose
	lost    bool    // the log did lose one, so nothing more is sent
	unblock func()  // set while a command is blocked
}

func newClient(s *Server, conn net.Conn) *client {
	c := &client{server: s, id: s.lastID.Add(1), conn: conn, link: newLink(conn)}
	c.out.init(c)
	c.idle.Store(busy)
	return c
}

func (c *client) run() {
	defer c.server.leave(c)
	defer c.disconnect()
	defer func() { c.report(recover(), "") }()
	if !c.admitted {
		_ = c.conn.SetReadDeadline(time.Now().Add(linger)) // for a TLS handshake
		c.out.enqueue([]byte("-ERR max number of clients reached\r\n"))
		return
	}
	c.session = c.server.engine.Attach(c, c.server.settings.password)
	defer c.session.Close()
	for !c.closing.Load() && c.read() {
		c.runBatch()
	}
}

// runBatch runs the requests that have arrived, and answers them with one write.
func (c *client) runBatch() {
	c.beginReplies()
	settings := &c.server.settings
	for !c.closing.Load() {
		args, err := c.in.parser.Next(&resp.Limits{
			Bulk:     settings.maxBulk.Load(),
			Request:  settings.maxQuery.Load() - c.session.Retained(),
			Stranger: !c.session.Authenticated(),
		})
		if args == nil {
			c.reject(err)
			break
		}
		c.prefetch(args)
		c.takePushes()
		if !c.session.Unsettled() {
			c.safe = len(*c.replies)
		}
		if reply := c.call(args); !reply.IsError() || !c.closing.Load() { // closing makes a wait fail
			c.reply(reply)
		}
	}
	c.endReplies()
}

func (c *client) call(args []string) (reply command.Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			c.resume()
			c.report(cause, args[0])
			reply = command.Errorf("ERR internal error: the command panicked")
		}
	}()
	return c.session.Pipeline(c.server.ctx, args)
}

func (c *client) report(cause any, name string) {
	if cause != nil {
		c.server.log.Error("panic", "cause", cause, "command", strings.Clone(name), "stack", string(debug.Stack()))
	}
}

// reject ends the connection if its input is at fault.
func (c *client) reject(err error) {
	if err == nil {
		return
	}
	if errors.As(err, new(resp.ProtocolError)) {
		c.reply(command.Errorf("%s", err))
	} else {
		c.warn(err.Error())
	}
	if errors.Is(err, resp.ErrTooLarge) {
		c.server.counts.overQuery.Add(1)
	}
	c.Close(true)
}

func (c *client) warn(reason string) {
	c.server.log.Warn("closing a client", "client", c.conn.RemoteAddr(), "reason", reason)
}

// disconnect sends what is queued, unless the client was killed, and closes the connection.
func (c *client) disconnect() {
	sent := c.out.finish()
	if c.out.overrun {
		c.warn("too many unread messages")
	}
	c.link.release()
	if secure, ok := c.conn.(*tls.Conn); ok && !sent {
		_ = secure.NetConn().Close() // or TLS would wait to say goodbye
	}
	_ = c.conn.Close()
}

// Close only ends waits. The client's own goroutine closes the connection.
func (c *client) Close(flush bool) {
	c.closing.Store(true)
	_ = c.conn.SetReadDeadline(longAgo)
	if flush {
		c.out.refusePushes()
	} else {
		c.out.abandon()
	}
}

func (c *client) Block(hangUp func()) (resume func()) {
	c.endReplies()
	stop := c.readAhead(func() {
		c.Close(true) // one that has only stopped writing still gets what it is owed
		hangUp()
	})
	c.unblock = func() {
		stop()
		c.beginReplies()
	}
	return c.resume
}

func (c *client) resume() {
	if unblock := c.unblock; unblock != nil {
		c.unblock = nil
		unblock()
	}
}

func (c *client) Describe() command.Peer {
	peer := command.Peer{
		Addr:      c.conn.RemoteAddr().String(),
		LocalAddr: c.conn.LocalAddr().String(),
		Input:     int(c.in.waiting.Load()),
		Output:    int(c.out.size()),
		Received:  c.traffic.reads.bytes.Load(),
		Sent:      c.traffic.writes.bytes.Load(),
	}
	if c.conn.LocalAddr().Network() == "unix" { // Redis gives the path for both, with a port of 0
		peer.LocalAddr += ":0"
		peer.Addr = peer.LocalAddr
	}
	return peer
}
