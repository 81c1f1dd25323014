package replica

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/auth"
)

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
	_, err := c.call(args...)
	if r, ok := errors.AsType[*refusal](err); ok && !strings.HasPrefix(r.reply, "WRONGPASS") {
		// A server without AUTH repeats the arguments, perhaps cut short, in either kind of quotes.
		if i := strings.IndexAny(r.reply, "'`"); i >= 0 {
			r.reply = r.reply[:i]
		}
	}
	return err
}
