//go:build linux && (amd64 || arm64)

package server

import (
	"cmp"
	"io"
	"iter"
	"syscall"

	"github.com/marrow/marrow/internal/mem"
)

// A tcpLink takes one system call to read a request, where net.Conn takes two: each of its
// reads forgets whether the poller has seen input, so it must try the socket before it waits.
// This link stays inside one raw read for as long as it can, as a coroutine, and has the
// kernel say with each request whether anything is left.
type tcpLink struct {
	*socketLink
	space []byte
	next  func() (int, error, bool)
	stop  func()
}

func newTCPLink(socket *socketLink) link {
	l := &tcpLink{socketLink: socket}
	l.write = func(fd uintptr) bool {
		l.written, _ = mem.Send(fd, l.pending)
		return true
	}
	// Without the option, no read is known to drain the socket, which only costs time.
	_ = l.raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, mem.TCPInq, 1) })
	l.next, l.stop = iter.Pull2(l.reads)
	return l
}

func (l *tcpLink) Read(b []byte) (int, error) {
	l.space = b
	n, err, _ := l.next()
	l.space = nil
	return n, err
}

func (l *tcpLink) release() { l.stop() }

func (l *tcpLink) reads(yield func(int, error) bool) {
	for wanted := true; wanted; {
		var failure error
		err := l.raw.Read(func(fd uintptr) (done bool) {
			for wanted {
				n, drained, errno := mem.Receive(fd, l.space)
				switch {
				case errno == syscall.EAGAIN:
					return false
				case errno != 0:
					failure = errno
					return true
				case n == 0:
					failure = io.EOF
					return true
				}
				// The kernel's report leaves out a reset, but a write that succeeds since rules that out.
				l.written = 0
				if wanted = yield(n, nil); wanted && drained && l.written > 0 {
					return false
				}
			}
			return true
		})
		wanted = wanted && yield(0, cmp.Or(err, failure))
	}
}
