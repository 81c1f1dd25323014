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
	addr  net.Addr
	close func() error
}

// Serve accepts clients until the server is closed, when it returns [ErrClosed], or the listener
// fails. It outlasts passing errors, such as a lack of file descriptors. It always closes the
// listener. The connections must support deadlines.
func (s *Server) Serve(ln net.Listener) error {
	l := &listener{ln.Addr(), sync.OnceValue(ln.Close)}
	if err := s.listen(l); err != nil {
		_ = l.close()
		return err
	}
	defer s.forget(l)
	for backoff := firstBackoff; ; {
		conn, err := ln.Accept()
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

func (s *Server) listen(l *listener) error {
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
	defer s.running.Done()
	_ = l.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = slices.DeleteFunc(s.listeners, func(other *listener) bool { return other == l })
}

// exposed takes a TCP address that it cannot read to be reachable.
func (l *listener) exposed() bool {
	addr, _ := netip.ParseAddrPort(l.addr.String())
	return strings.HasPrefix(l.addr.Network(), "tcp") && !addr.Addr().IsLoopback()
}

// isTemporary asks the error itself, but a lack of memory or buffers passes too, and does not say so.
func isTemporary(err error) bool {
	var passing interface{ Temporary() bool }
	return errors.As(err, &passing) && passing.Temporary() || errors.As(err, new(*os.SyscallError))
}

// address returns that of the first listener on a network, or "".
func (s *Server) address(network string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.listeners {
		if l.addr.Network() == network {
			return l.addr.String()
		}
	}
	return ""
}
