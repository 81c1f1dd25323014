package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store/command"
)

// A fakeListener only reports an address. Accept returns its errors in turn, and then waits for Close.
type fakeListener struct {
	addr   net.Addr
	errs   []error
	closed chan struct{}
}

func listenerAt(ip string, errs ...error) *fakeListener {
	return &fakeListener{&net.TCPAddr{IP: net.ParseIP(ip), Port: 6379}, errs, make(chan struct{})}
}

func (l *fakeListener) Addr() net.Addr { return l.addr }
func (l *fakeListener) Close() error   { close(l.closed); return nil }

func (l *fakeListener) Accept() (_ net.Conn, err error) {
	if len(l.errs) == 0 {
		<-l.closed
		return nil, net.ErrClosed
	}
	err, l.errs = l.errs[0], l.errs[1:]
	return nil, err
}

func TestServeNeedsAPasswordBeyondLoopback(t *testing.T) {
	accepting := errors.New("it got as far as Accept")
	open, locked := newFixture(t, Options{}), newFixture(t, Options{Password: "p"})
	for _, ip := range []string{"", "0.0.0.0", "::", "192.0.2.1", "2001:db8::1"} {
		ln := listenerAt(ip, accepting)
		assert.ErrorIs(t, open.Serve(ln), ErrExposed, ip)
		<-ln.closed
		assert.Equal(t, accepting, locked.Serve(listenerAt(ip, accepting)), ip)
	}
	for _, ip := range []string{"127.0.0.1", "127.8.8.8", "::1"} {
		assert.Equal(t, accepting, open.Serve(listenerAt(ip, accepting)), ip)
	}
}

func TestPasswordStaysWhileExposed(t *testing.T) {
	inBubble(t, Options{Password: "p"}, func(t *testing.T, f fixture) {
		go func() { assert.ErrorIs(t, f.Serve(listenerAt("192.0.2.1")), ErrClosed) }()
		synctest.Wait()
		p := f.dial()
		assert.Contains(t, p.do("GET k"), "-NOAUTH")
		assert.Equal(t, "+OK", p.do("AUTH p"))
		assert.Contains(t, p.do(`CONFIG SET requirepass ""`), "needs a password")
		assert.Equal(t, "+OK", p.do("CONFIG SET requirepass q"))
		assert.Contains(t, f.dial().do("AUTH p"), "-WRONGPASS")
		assert.Equal(t, "+OK", f.dial().do("AUTH q"))
	})
}

func TestAcceptBacksOff(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, f fixture) {
		full := &net.OpError{Op: "accept", Err: syscall.EMFILE}
		start := time.Now()
		err := f.Serve(listenerAt("::1", full, full, os.NewSyscallError("accept", syscall.ENOBUFS), net.ErrClosed))
		assert.ErrorIs(t, err, net.ErrClosed)
		assert.Equal(t, 7*firstBackoff, time.Since(start))
	})
}

func TestCloseEndsEveryKindOfClientAndLeavesTheStore(t *testing.T) {
	onEveryLink(t, func(t *testing.T, f fixture, dial func() *peer) {
		require.NoError(t, f.db.Set("big", strings.Repeat("x", 1<<20), 0))
		peers := []*peer{
			dial().send("PING\r\n").expect("+PONG\r\n"),
			dial().send("PING\r\n*2\r\n$3\r\nGE").expect("+PONG\r\n"),
			dial().send("PING\r\nBLPOP q 0\r\n").expect("+PONG\r\n"),
			dial().send("SUBSCRIBE c\r\n").expect(subscribed("c")),
		}
		dial().send(strings.Repeat("GET big\r\n", 100)).expect("$")
		require.NoError(t, f.Close())
		for _, p := range peers {
			assert.Empty(t, p.rest())
		}
		assert.NoError(t, f.db.Set("k", "v", 0))
		_, err := f.Dial(t.Context(), "", "")
		assert.ErrorIs(t, err, ErrClosed)
		assert.ErrorIs(t, f.Serve(listenerAt("::1")), ErrClosed)
	})
}

func TestCloseStopsAnEndlessScript(t *testing.T) {
	f := newFixture(t, Options{})
	subscriber := f.dial().send("SUBSCRIBE c\r\n").expect(subscribed("c"))
	p := f.dial().send(array("EVAL", "redis.call('PUBLISH', 'c', 'begun') while true do end", "0"))
	subscriber.expect(array("message", "c", "begun"))
	require.NoError(t, f.Close())
	assert.Empty(t, p.rest())
	assert.NoError(t, f.db.Set("k", "v", 0))
}

func TestDialHonoursItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := newFixture(t, Options{}).Dial(ctx, "", "")
	assert.ErrorIs(t, err, context.Canceled)
}

func TestPanicGivesAnError(t *testing.T) {
	var log strings.Builder
	bad := command.Spec{Name: "bad", Arity: 1, Run: func(*command.Call) command.Reply { panic("a bug") }}
	inBubble(t, Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}, func(t *testing.T, f fixture) {
		const failed = "-ERR internal error: the command panicked\r\n"
		p := f.dial().send("SET k 1\r\nBAD\r\nINCR k\r\n").expect("+OK\r\n" + failed + ":2\r\n")
		assert.Contains(t, log.String(), "a bug")
		p.send("MULTI\r\nINCR k\r\nBAD\r\nEXEC\r\nINCR k\r\n").expect("+OK\r\n+QUEUED\r\n+QUEUED\r\n" + failed + ":4\r\n")
	}, bad)
}

func TestShutdownOnlyCallsTheHook(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, f fixture) {
		p := f.dial()
		assert.Contains(t, p.do("SHUTDOWN"), "-ERR")
		assert.Equal(t, "+PONG", p.do("PING"))
	})
	var server *Server
	inBubble(t, Options{OnShutdown: func() { _ = server.Close() }}, func(t *testing.T, f fixture) {
		server = f.Server
		other := f.dial()
		assert.Equal(t, "-ERR syntax error", other.do("SHUTDOWN SAVE NOSAVE"))
		assert.Empty(t, f.dial().send("SHUTDOWN NOSAVE\r\n").rest())
		assert.Empty(t, other.rest())
	})
}

func TestMaxClients(t *testing.T) {
	inBubble(t, Options{MaxClients: 1}, func(t *testing.T, f fixture) {
		first := f.dial()
		assert.Equal(t, "-ERR max number of clients reached\r\n", f.dial().rest())
		assert.Contains(t, first.do("INFO stats"), "rejected_connections:1\r\n")
		assert.Equal(t, "+OK", first.do("CONFIG SET maxclients 2"))
		assert.Equal(t, "+OK\r\n", f.dial().send("QUIT\r\nPING\r\n").rest())
		f.awaitClients(1)
		assert.Equal(t, "+PONG", f.dial().do("PING"))
	})
}

func TestTimeoutClosesOnlyIdleClients(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, f fixture) {
		idle, active := f.dial(), f.dial()
		blocked := f.dial().send("BLPOP q 0\r\n")
		subscriber := f.dial().send("SUBSCRIBE q\r\n").expect(subscribed("q"))
		assert.Equal(t, "+OK", active.do("CONFIG SET timeout 5"))
		for range 3 {
			time.Sleep(4 * time.Second)
			assert.Equal(t, "+PONG", active.do("PING"))
		}
		assert.Empty(t, idle.rest())
		active.send("RPUSH q a\r\nPUBLISH q a\r\n")
		blocked.expect(array("q", "a"))
		subscriber.expect(array("message", "q", "a"))
	})
}

func TestTimeoutSparesMonitorsAndReadersButNotThoseWhoNeverRead(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, f fixture) {
		require.NoError(t, f.db.Set("k", megabyte, 0))
		f.dial().send(strings.Repeat("GET k\r\n", 100))
		reader := f.dial().send("CONFIG SET timeout 5\r\n" + strings.Repeat("GET k\r\n", 8)).expect("+OK\r\n")
		monitor := f.dial().send("MONITOR\r\n").expect("+OK\r\n")
		for range 8 {
			time.Sleep(3 * time.Second)
			reader.expect(bulk(megabyte))
		}
		assert.Len(t, f.clients, 2)
		assert.Equal(t, "+PONG", reader.do("PING"))
		monitor.expect("+")
	})
}

func TestCloseEndsAPause(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, f fixture) {
		f.dial().send("SET k v EX 1\r\nCLIENT PAUSE 1000000\r\n").expect("+OK\r\n+OK\r\n")
		require.NoError(t, f.Close())
		time.Sleep(5 * time.Second)
		size, err := f.db.DBSize()
		require.NoError(t, err)
		assert.Zero(t, size)
	})
}

func TestBindNeverHidesAListener(t *testing.T) {
	inBubble(t, Options{Password: "p"}, func(t *testing.T, f fixture) {
		for _, ip := range []string{"127.0.0.1", "192.0.2.1"} {
			go func() { _ = f.Serve(listenerAt(ip)) }()
			synctest.Wait()
		}
		p := f.dial().send("AUTH p\r\nCONFIG GET bind\r\n").expect("+OK\r\n" + array("bind", "127.0.0.1 192.0.2.1"))
		assert.Equal(t, "+OK", p.do("CONFIG SET bind '192.0.2.1 127.0.0.1'"))
		assert.Contains(t, p.do("CONFIG SET bind 127.0.0.1"), "192.0.2.1 stays open")
		assert.Contains(t, p.do("CONFIG SET bind '127.0.0.1 192.0.2.1 192.0.2.2'"), "only loopback")
		assert.Contains(t, p.do("CONFIG SET bind '127.0.0.1 192.0.2.1 ::1'"), "plain TCP") // the first might be TLS
	})
}

func TestBindOpensAndClosesLoopbackListeners(t *testing.T) {
	probe, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip(err)
	}
	require.NoError(t, probe.Close())
	f := newFixture(t, Options{})
	p := f.listen("tcp")()
	p.send("CONFIG SET bind '127.0.0.1 ::1'\r\nCONFIG GET bind\r\n").expect("+OK\r\n" + array("bind", "127.0.0.1 ::1"))
	addr := net.JoinHostPort("::1", f.port())
	conn, err := net.Dial("tcp", addr)
	require.NoError(t, err)
	newPeer(t, conn).send("CONFIG SET bind 127.0.0.1\r\nCONFIG GET bind\r\n").expect("+OK\r\n" + array("bind", "127.0.0.1"))

	taken, err := net.Listen("tcp", addr)
	require.NoError(t, err, "it was closed")
	assert.Contains(t, p.do("CONFIG SET bind '127.0.0.1 ::1'"), "-ERR")
	require.NoError(t, taken.Close())
}

func TestSettings(t *testing.T) {
	f := newFixture(t, Options{})
	p := f.listen("tcp")()
	_, port, err := net.SplitHostPort(p.RemoteAddr().String())
	require.NoError(t, err)
	assert.Equal(t, "+OK", p.do("CONFIG SET client-output-buffer-limit 'replica 1kb 2 3' bind 127.0.0.1 port "+port))
	for name, want := range map[string]string{
		"port": port, "bind": "127.0.0.1", "proto-max-bulk-len": "536870912",
		"client-output-buffer-limit": "normal 0 0 0 slave 1024 2 3 pubsub 33554432 8388608 60",
	} {
		p.send("CONFIG GET " + name + "\r\n").expect(array(name, want))
	}
	for change, want := range map[string]string{
		"port 1":                 "immutable",
		"proto-max-bulk-len 1kb": "between 1048576 and",
		"client-output-buffer-limit 'normal 1 2'":   "Wrong number",
		"client-output-buffer-limit 'other 1 2 3'":  "Invalid client class",
		"client-output-buffer-limit 'normal x 2 3'": "Error in hard",
	} {
		assert.Contains(t, p.do("CONFIG SET "+change), want)
	}
}
