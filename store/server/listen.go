package server

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// ErrExposed is what [Server.Serve] returns for an address that other machines could use without a password.
var ErrExposed = errors.New("server: an address that is not loopback needs a password")

const (
	firstBackoff = 5 * time.Millisecond
	lastBackoff  = time.Second
)

type listener struct {
	addr   net.Addr
	accept func() (net.Conn, error)
	close  func() error
	plain  bool // it is TCP, with nothing on top
	bound  bool // CONFIG SET opened it
}

// Serve accepts clients until the server is closed, when it returns [ErrClosed], or the listener
// fails. It outlasts passing errors, such as a lack of file descriptors. It always closes the
// listener. The connections must support deadlines.
func (s *Server) Serve(ln net.Listener) error {
	l, err := s.listen(ln, false)
	if err != nil {
		return err
	}
	return s.accept(l)
}

// accept must follow listen.
func (s *Server) accept(l *listener) error {
	defer s.running.Done()
	defer s.forget(l)
	for backoff := firstBackoff; ; {
		conn, err := l.accept()
		switch {
		case err == nil:
			s.start(conn)
			backoff = firstBackoff
		case s.closed():
			return ErrClosed
		case !isTemporary(err):
			return err
		default:
			s.log.Warn("cannot accept a client", "error", err, "retry", backoff)
			select {
			case <-s.ctx.Done():
			case <-time.After(backoff):
			}
			backoff = min(2*backoff, lastBackoff)
		}
	}
}

// listen records a listener, or closes it.
func (s *Server) listen(ln net.Listener, bound bool) (*listener, error) {
	l := &listener{addr: ln.Addr(), accept: ln.Accept, close: sync.OnceValue(ln.Close), bound: bound}
	_, l.plain = ln.(*net.TCPListener)
	if err := s.record(l); err != nil {
		_ = l.close()
		return nil, err
	}
	return l, nil
}

func (s *Server) record(l *listener) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed():
		return ErrClosed
	case l.exposed() && s.settings.password() == "":
		return fmt.Errorf("%w: %s", ErrExposed, l.addr)
	}
	s.listeners = append(s.listeners, l)
	s.running.Add(1)
	return nil
}

func (s *Server) forget(l *listener) {
	_ = l.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = slices.DeleteFunc(s.listeners, func(other *listener) bool { return other == l })
}

func (l *listener) isOn(network string) bool { return strings.HasPrefix(l.addr.Network(), network) }

// exposed takes a TCP address that it cannot read to be reachable.
func (l *listener) exposed() bool {
	addr, _ := netip.ParseAddrPort(l.addr.String())
	return l.isOn("tcp") && !addr.Addr().IsLoopback()
}

// isTemporary asks the error itself, but a lack of memory or buffers passes too, and does not say so.
func isTemporary(err error) bool {
	var passing interface{ Temporary() bool }
	return errors.As(err, &passing) && passing.Temporary() || errors.As(err, new(*os.SyscallError))
}
