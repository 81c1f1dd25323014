package server

import (
	"net"

	"github.com/marrow/marrow/internal/pipe"
)

// A link is the quickest way to use a connection.
type link interface {
	Read(b []byte) (int, error)
	// tryWrite writes what it can without waiting. An error is left for the next Write to find.
	tryWrite(b []byte) int
	// release must come before the connection's Close.
	release()
}

// newLink goes by exact types, since a wrapper must see all that is read and written.
func newLink(conn net.Conn) link {
	switch conn := conn.(type) {
	case *pipe.Conn:
		return pipeLink{plainLink{conn}, conn}
	case *net.TCPConn, *net.UnixConn:
		return newSocketLink(conn)
	}
	return plainLink{conn}
}

// plainLink leaves all writing to the output's goroutine.
type plainLink struct{ net.Conn }

func (plainLink) tryWrite([]byte) int { return 0 }
func (plainLink) release()            {}

type pipeLink struct {
	plainLink
	pipe *pipe.Conn
}

func (l pipeLink) tryWrite(b []byte) int { return l.pipe.TryWrite(b) }
