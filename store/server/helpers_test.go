package server

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// A fixture is a server and its store, both closed when the test ends.
type fixture struct {
	*Server
	db *store.DB
	tb testing.TB
}

func newFixture(tb testing.TB, opts Options, specs ...command.Spec) fixture {
	db, err := store.Open(store.Options{})
	require.NoError(tb, err)
	s := New(db, opts, command.Extension{Groups: []command.Group{{Name: "test", Specs: specs}}})
	tb.Cleanup(func() {
		require.NoError(tb, s.Close())
		require.Zero(tb, s.unread.Load())
		require.NoError(tb, db.Close())
	})
	return fixture{s, db, tb}
}

// inBubble also proves that Close leaves no goroutine behind.
func inBubble(t *testing.T, opts Options, test func(t *testing.T, f fixture), specs ...command.Spec) {
	synctest.Test(t, func(t *testing.T) { test(t, newFixture(t, opts, specs...)) })
}

func (f fixture) dial() *peer {
	conn, err := f.Dial(f.tb.Context(), "", "")
	require.NoError(f.tb, err)
	return newPeer(f.tb, conn)
}

// wrappedListener hides the type of its connections, as TLS does.
type wrappedListener struct{ net.Listener }

func (l wrappedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return struct{ net.Conn }{conn}, err
}

// listen returns a function that connects over one kind of link.
func (f fixture) listen(kind string) func() *peer {
	network, address := "tcp", "127.0.0.1:0"
	switch kind {
	case "memory":
		return f.dial
	case "unix":
		dir, err := os.MkdirTemp("", "marrow") // TempDir can outgrow a socket path
		require.NoError(f.tb, err)
		f.tb.Cleanup(func() { _ = os.RemoveAll(dir) })
		network, address = kind, filepath.Join(dir, "s")
	}
	ln, err := net.Listen(network, address)
	require.NoError(f.tb, err)
	if kind == "wrapped" {
		ln = wrappedListener{ln}
	}
	go func() { _ = f.Serve(ln) }()
	return func() *peer {
		conn, err := net.Dial(network, ln.Addr().String())
		require.NoError(f.tb, err)
		return newPeer(f.tb, conn)
	}
}

func onEveryLink(t *testing.T, test func(t *testing.T, f fixture, dial func() *peer)) {
	for _, kind := range []string{"memory", "tcp", "unix", "wrapped"} {
		t.Run(kind, func(t *testing.T) {
			f := newFixture(t, Options{})
			test(t, f, f.listen(kind))
		})
	}
}

func (f fixture) awaitClients(n int) {
	f.tb.Helper()
	require.Eventually(f.tb, func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return len(f.clients) == n
	}, time.Minute, time.Millisecond)
}

// A peer is a client that deals in bytes.
type peer struct {
	net.Conn
	in *bufio.Reader
	tb testing.TB
}

func newPeer(tb testing.TB, conn net.Conn) *peer {
	require.NoError(tb, conn.SetDeadline(time.Now().Add(5*time.Minute)))
	tb.Cleanup(func() { _ = conn.Close() })
	return &peer{conn, bufio.NewReader(conn), tb}
}

func (p *peer) send(text string) *peer {
	p.tb.Helper()
	_, err := io.WriteString(p, text)
	require.NoError(p.tb, err)
	return p
}

func (p *peer) expect(want string) *peer {
	p.tb.Helper()
	got := make([]byte, len(want))
	n, err := io.ReadFull(p.in, got)
	if string(got) != want {
		require.Equal(p.tb, want[:min(len(want), 500)], string(got[:min(n, 500)]), err)
		require.Fail(p.tb, "the replies differ further on", err)
	}
	return p
}

// rest returns all that comes before the server hangs up.
func (p *peer) rest() string {
	p.tb.Helper()
	text, err := io.ReadAll(p.in)
	require.NotErrorIs(p.tb, err, os.ErrDeadlineExceeded)
	return string(text)
}

// do returns a reply of one line, or the text of a bulk string.
func (p *peer) do(line string) string {
	p.tb.Helper()
	reply, err := p.send(line + "\r\n").in.ReadString('\n')
	require.NoError(p.tb, err)
	reply = strings.TrimSuffix(reply, "\r\n")
	size, err := strconv.Atoi(strings.TrimPrefix(reply, "$"))
	if err != nil || size < 0 {
		return reply
	}
	text := make([]byte, size+2)
	_, err = io.ReadFull(p.in, text)
	require.NoError(p.tb, err)
	return string(text[:size])
}

func bulk(text string) string { return fmt.Sprintf("$%d\r\n%s\r\n", len(text), text) }

func array(texts ...string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "*%d\r\n", len(texts))
	for _, text := range texts {
		b.WriteString(bulk(text))
	}
	return b.String()
}

func subscribed(channel string) string {
	return "*3\r\n" + bulk("subscribe") + bulk(channel) + ":1\r\n"
}
