package testenv

import (
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Proxy relays TCP links to a server of the test, and breaks them on demand. It is safe for concurrent use.
type Proxy struct {
	Addr string

	mu     sync.Mutex
	target string
	fault  fault
	links  map[*link]struct{}
	relays sync.WaitGroup
}

type fault int

const (
	healthy fault = iota
	refusing
	blackholed
	losingReply
)

type link struct {
	client, server net.Conn
	dead           bool // it carries nothing any more, whether or not its ends can tell
}

// NewProxy listens on a loopback port for the length of the test.
func NewProxy(tb testing.TB, target string) *Proxy {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	p := &Proxy{Addr: listener.Addr().String(), target: target, links: map[*link]struct{}{}}
	p.relays.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.open(client)
		}
	})
	tb.Cleanup(func() {
		_ = listener.Close()
		p.Refuse()
		p.relays.Wait()
	})
	return p
}

// Drop closes every link. New ones work.
func (p *Proxy) Drop() { p.change(p.closeAll) }

// Refuse closes every link, and each new one until [Proxy.Heal].
func (p *Proxy) Refuse() { p.change(func() { p.fault = refusing; p.closeAll() }) }

// Blackhole silences for good every link, and each one that opens before [Proxy.Heal].
// They stay open, so only a timeout tells their ends.
func (p *Proxy) Blackhole() {
	p.change(func() {
		p.fault = blackholed
		for l := range p.links {
			l.dead = true
		}
	})
}

// LoseReply closes the next link on which the server sends something, in place of delivering it.
func (p *Proxy) LoseReply() { p.change(func() { p.fault = losingReply }) }

// Heal ends the current fault.
func (p *Proxy) Heal() { p.change(func() { p.fault = healthy }) }

// Retarget sends new links to another server of the test.
func (p *Proxy) Retarget(target string) { p.change(func() { p.target = target }) }

func (p *Proxy) change(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit()
}

func (p *Proxy) closeAll() {
	for l := range p.links {
		p.close(l)
	}
}

func (p *Proxy) close(l *link) {
	l.dead = true
	_, _ = l.client.Close(), l.server.Close()
	delete(p.links, l)
}

func (p *Proxy) open(client net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fault != refusing {
		if server, err := net.Dial("tcp", p.target); err == nil {
			l := &link{client: client, server: server, dead: p.fault == blackholed}
			p.links[l] = struct{}{}
			p.relays.Go(func() { p.relay(l, client, server) })
			p.relays.Go(func() { p.relay(l, server, client) })
			return
		}
	}
	_ = client.Close()
}

func (p *Proxy) relay(l *link, from, to net.Conn) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		passes := p.admit(l, n > 0 && from == l.server)
		if passes && err == nil {
			_, err = to.Write(buffer[:n])
		}
		if err != nil {
			if passes {
				p.change(func() { p.close(l) })
			}
			return
		}
	}
}

// admit reports whether the link still carries anything.
func (p *Proxy) admit(l *link, reply bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fault == losingReply && reply && !l.dead {
		p.fault = healthy
		p.close(l)
	}
	return !l.dead
}
