//go:build unix

package server

import (
	"net"
	"syscall"
)

type socketLink struct {
	plainLink
	raw     syscall.RawConn
	write   func(fd uintptr) bool // made once, since a closure would be allocated for each write
	pending []byte
	written int
}

func newSocketLink(conn net.Conn) link {
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return plainLink{conn}
	}
	l := &socketLink{plainLink: plainLink{conn}, raw: raw}
	l.write = func(fd uintptr) bool {
		l.written, _ = syscall.Write(int(fd), l.pending)
		return true
	}
	if _, ok := conn.(*net.TCPConn); ok {
		return newTCPLink(l)
	}
	return l
}

func (l *socketLink) tryWrite(b []byte) int {
	l.pending, l.written = b, 0
	_ = l.raw.Write(l.write)
	l.pending = nil
	return max(l.written, 0)
}
