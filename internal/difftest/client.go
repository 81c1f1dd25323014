package difftest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"
)

const patience = 10 * time.Second

// A client is a connection to Redis that returns replies as they were sent.
type client struct {
	conn net.Conn
	in   *bufio.Reader
	raw  bytes.Buffer // what has been read and not yet returned
}

func dial(socket string) (*client, error) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return nil, err
	}
	c := &client{conn: conn}
	c.in = bufio.NewReaderSize(io.TeeReader(conn, &c.raw), 64<<10)
	return c, nil
}

func (c *client) send(args ...string) error {
	request := fmt.Appendf(nil, "*%d\r\n", len(args))
	for _, arg := range args {
		request = fmt.Appendf(request, "$%d\r\n%s\r\n", len(arg), arg)
	}
	_, err := c.conn.Write(request)
	return err
}

// silent reports whether nothing arrives for a while.
func (c *client) silent(wait time.Duration) bool {
	_ = c.conn.SetReadDeadline(time.Now().Add(wait)) // a broken connection fails the next read
	_, err := c.in.Peek(1)
	return errors.Is(err, os.ErrDeadlineExceeded)
}

// receive returns one frame, and any that came with it.
func (c *client) receive() ([]byte, error) {
	err := c.conn.SetReadDeadline(time.Now().Add(patience))
	for more := true; more && err == nil; more = c.in.Buffered() > 0 {
		_, err = readValue(c.in)
	}
	defer c.raw.Reset()
	return bytes.Clone(c.raw.Bytes()), err
}

// do sends a command that must succeed.
func (c *client) do(args ...string) (value, error) {
	if err := c.send(args...); err != nil {
		return value{}, err
	}
	raw, err := c.receive()
	if err != nil {
		return value{}, err
	}
	v, err := parse(raw)
	if v.failed() {
		err = fmt.Errorf("%q: %s", args, v.text)
	}
	return v, err
}
