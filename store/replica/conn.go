package replica

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/marrow/marrow/store/command"
)

const (
	linkBuffer  = 128 << 10
	probeBuffer = 4 << 10
	maxInfo     = 16 << 20 // it has a line for each replica
)

// A conn is a connection to a server, which has accepted the credentials. One goroutine may read while another sends.
type conn struct {
	socket net.Conn
	addr   string
	in     *bufio.Reader

	readTimeout, writeTimeout time.Duration
	readErr                   error  // tells a failure of the network from bad bytes
	heard                     func() // may be nil
}

func (c *conn) close() { _ = c.socket.Close() }

// Read is for the conn's own buffer.
func (c *conn) Read(p []byte) (n int, err error) {
	_ = c.socket.SetReadDeadline(deadline(c.readTimeout)) // a tunnel may have no deadlines, and one that is closed fails next
	if n, err = c.socket.Read(p); n > 0 && c.heard != nil {
		c.heard()
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = fmt.Errorf("it was silent for %v: %w", c.readTimeout, os.ErrDeadlineExceeded)
	case errors.Is(err, io.EOF):
		err = errHungUp
	}
	if err != nil {
		c.readErr = err
	}
	return n, err
}

var errHungUp = errors.New("it closed the connection")

func deadline(timeout time.Duration) time.Time {
	if timeout == 0 {
		return time.Time{}
	}
	return time.Now().Add(timeout)
}

func (c *conn) send(args ...string) error {
	return c.write(command.Strings(args...).AppendRESP(nil, 2))
}

func (c *conn) write(b []byte) error {
	_ = c.socket.SetWriteDeadline(deadline(c.writeTimeout))
	_, err := c.socket.Write(b)
	return err
}

// call returns a reply that is a status.
func (c *conn) call(args ...string) (string, error) {
	if err := c.send(args...); err != nil {
		return "", err
	}
	return c.expect('+', args[0])
}

// offer sends a command that the server need not know or allow.
func (c *conn) offer(args ...string) error {
	_, err := c.call(args...)
	return unlessDeclined(err)
}

func unlessDeclined(err error) error {
	if r, ok := errors.AsType[*refusal](err); ok && (strings.HasPrefix(r.reply, "ERR ") || strings.HasPrefix(r.reply, "NOPERM ")) {
		return nil
	}
	return err
}

// expect reads a line of the answer to a command. It passes over the empty ones that keep a link alive.
func (c *conn) expect(kind byte, name string) (string, error) {
	for {
		raw, err := c.in.ReadSlice('\n')
		switch line := strings.TrimRight(string(raw), "\r\n"); {
		case errors.Is(err, bufio.ErrBufferFull):
			return "", &refusal{name, "a line that is too long"}
		case err != nil:
			return "", err
		case line == "":
		case line[0] == kind:
			return line[1:], nil
		default:
			return "", &refusal{name, strings.TrimPrefix(line, "-")}
		}
	}
}
