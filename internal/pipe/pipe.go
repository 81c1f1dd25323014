// Package pipe connects two goroutines as a socket would. Unlike net.Pipe it has a
// buffer, so both ends can write before either reads, and setting a deadline costs no timer.
// Waiting on it lets the clock of a testing/synctest bubble advance.
package pipe

import (
	"net"
	"time"
)

// Capacity is the number of bytes that one end can write before the other must read.
const Capacity = 256 << 10

// Conn is one end of a pipe. It implements [net.Conn].
type Conn struct {
	in, out       *stream
	local, remote net.Addr
}

// New returns the two ends of a pipe, which have the addresses a and b.
func New(a, b net.Addr) (*Conn, *Conn) {
	ab, ba := newStream(), newStream()
	return &Conn{in: ba, out: ab, local: a, remote: b}, &Conn{in: ab, out: ba, local: b, remote: a}
}

// Read gives io.EOF once the other end is closed and all that it wrote has been read.
func (c *Conn) Read(b []byte) (int, error) { return c.in.read(b) }

// Write waits for room. The bytes of concurrent calls are not mixed.
func (c *Conn) Write(b []byte) (int, error) { return c.out.write(b) }

// TryWrite writes what fits without waiting. It must not overlap a Write.
func (c *Conn) TryWrite(b []byte) int { return c.out.tryWrite(b) }

// Close ends the calls that wait at either end.
func (c *Conn) Close() error {
	c.in.close(&c.in.reader)
	c.out.close(&c.out.writer)
	return nil
}

// LocalAddr returns this end's address.
func (c *Conn) LocalAddr() net.Addr { return c.local }

// RemoteAddr returns the other end's address.
func (c *Conn) RemoteAddr() net.Addr { return c.remote }

// SetDeadline sets both deadlines.
func (c *Conn) SetDeadline(t time.Time) error {
	if err := c.SetReadDeadline(t); err != nil {
		return err
	}
	return c.SetWriteDeadline(t)
}

// SetReadDeadline applies to reads that already wait, too.
func (c *Conn) SetReadDeadline(t time.Time) error { return c.in.reader.setDeadline(t) }

// SetWriteDeadline applies to writes that already wait, too.
func (c *Conn) SetWriteDeadline(t time.Time) error { return c.out.writer.setDeadline(t) }
