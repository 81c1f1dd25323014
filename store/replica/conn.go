package replica

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/auth"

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

func (r *Replica) dial(ctx context.Context, addr string, buffer int) (*conn, error) {
	return r.dialAs(ctx, addr, buffer, r.credentials)
}

// A login gives the credentials for a new connection.
type login func(context.Context) (user, password string, err error)

func (r *Replica) dialAs(ctx context.Context, addr string, buffer int, as login) (*conn, error) {
	user, password, err := as(ctx)
	if err != nil {
		return nil, fmt.Errorf("getting credentials: %w", err)
	}
	socket, err := r.openSocket(ctx, addr)
	if err != nil {
		return nil, err
	}
	c := &conn{socket: socket, addr: addr, readTimeout: r.timing.read, writeTimeout: r.timing.write}
	c.in = bufio.NewReaderSize(c, buffer)
	defer context.AfterFunc(ctx, c.close)()
	if password != "" || user != "" && r.primary.AuthEmptyPassword {
		err = c.authenticate(user, password)
	}
	if name := r.primary.ClientName; err == nil && name != "" {
		err = c.offer("CLIENT", "SETNAME", name)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (r *Replica) openSocket(ctx context.Context, addr string) (net.Conn, error) {
	dial, network := r.primary.Dialer, "tcp"
	if dial == nil {
		dial = redis.NewDialer(&redis.Options{TLSConfig: r.primary.TLSConfig})
	}
	if strings.HasPrefix(addr, "/") {
		network = "unix"
	}
	if r.timing.dial > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, r.timing.dial)
		defer cancel()
	}
	return dial(ctx, network, addr)
}

// credentials asks afresh for each connection, in go-redis's order of precedence.
func (r *Replica) credentials(ctx context.Context) (user, password string, err error) {
	switch p := &r.primary; {
	case p.StreamingCredentialsProvider != nil:
		return latestCredentials(ctx, p.StreamingCredentialsProvider)
	case p.CredentialsProviderContext != nil:
		return p.CredentialsProviderContext(ctx)
	case p.CredentialsProvider != nil:
		user, password = p.CredentialsProvider()
		return user, password, nil
	default:
		return p.Username, p.Password, nil
	}
}

// latestCredentials takes no updates, since a link cannot authenticate again once it streams.
func latestCredentials(ctx context.Context, provider auth.StreamingCredentialsProvider) (user, password string, err error) {
	var latest auth.Credentials
	var unsubscribe auth.UnsubscribeFunc
	deaf := auth.NewReAuthCredentialsListener(func(auth.Credentials) error { return nil }, func(error) {})
	if p, ok := provider.(auth.ContextStreamingCredentialsProvider); ok {
		latest, unsubscribe, err = p.SubscribeWithContext(ctx, deaf)
	} else {
		latest, unsubscribe, err = provider.Subscribe(deaf)
	}
	if err != nil {
		return "", "", err
	}
	if user, password = latest.BasicAuth(); unsubscribe != nil {
		err = unsubscribe()
	}
	return user, password, err
}

func (c *conn) authenticate(user, password string) error {
	args := []string{"AUTH", user, password}
	if user == "" {
		args = []string{"AUTH", password}
	}
	_, err := c.call('+', args...)
	if r, ok := errors.AsType[*refusal](err); ok && !strings.HasPrefix(r.reply, "WRONGPASS") {
		// A server without AUTH repeats the arguments, perhaps cut short, in either kind of quotes.
		if i := strings.IndexAny(r.reply, "'`"); i >= 0 {
			r.reply = r.reply[:i]
		}
	}
	return err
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

// call returns the rest of the first line of a reply that starts with kind.
func (c *conn) call(kind byte, args ...string) (string, error) {
	if err := c.send(args...); err != nil {
		return "", err
	}
	return c.expect(kind, args[0])
}

// offer sends a command that the server need not know or allow.
func (c *conn) offer(args ...string) error {
	_, err := c.call('+', args...)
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

// text returns a reply that is a bulk string, with its line end.
func (c *conn) text(args ...string) (string, error) {
	if err := c.send(args...); err != nil {
		return "", err
	}
	return c.bulk(args[0])
}

func (c *conn) bulk(name string) (string, error) {
	line, err := c.expect('$', name)
	if err != nil {
		return "", err
	}
	size, err := strconv.ParseInt(line, 10, 64)
	if err != nil || size < 0 || size > maxInfo {
		return "", &refusal{name, "$" + line}
	}
	var text strings.Builder
	_, err = io.CopyN(&text, c.in, size+int64(len("\r\n")))
	return text.String(), err
}
