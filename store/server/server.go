package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/marrow/marrow/internal/pipe"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script"
)

// ErrClosed is what [Server.Serve] and [Server.Dial] return after [Server.Close].
var ErrClosed = errors.New("server: closed")

// Server serves one store to any number of listeners. It is safe for concurrent use.
type Server struct {
	db       *store.DB
	engine   *command.Engine
	log      *slog.Logger
	settings settings
	counts   counts
	unread   atomic.Int64 // bytes queued or held for all clients
	dials    atomic.Uint64

	lastID, lastWriter atomic.Uint64 // of clients; the second last waited for the log

	// Only Close cancels commands: a script runs to its end even if its client has gone.
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup // calls of Serve, and clients

	mu        sync.Mutex
	listeners []*listener
	clients   map[*client]struct{}
	reaping   bool  // the goroutine that applies the timeout is running
	admitted  int64 // those of the clients that count toward maxclients
}

// New returns a server whose clients start in db's database. It starts no goroutine.
// Scripts are included; to change their limits, pass [script.Commands] as an extension.
func New(db *store.DB, opts Options, extensions ...command.Extension) *Server {
	s := &Server{
		db:      db,
		log:     cmp.Or(opts.Logger, slog.New(slog.DiscardHandler)),
		clients: map[*client]struct{}{},
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.settings.init(opts)
	own := []command.Extension{s.extension(opts.OnShutdown), script.Commands(script.Options{})}
	s.engine = command.New(db, append(own, extensions...)...)
	return s
}

// Dial returns a connection in memory, with a buffer and deadlines. It ignores the network
// and the address, which are there so that it fits go-redis's Options.Dialer.
//
// Under testing/synctest, also give go-redis a numeric Addr such as "127.0.0.1:0". Otherwise it looks
// up "localhost", and package net crashes if its first lookup is in a bubble and a later one is not.
func (s *Server) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	near, far := pipe.New(memoryAddr(s.dials.Add(1)), memoryAddr(0))
	if !s.start(far) {
		return nil, ErrClosed
	}
	return near, nil
}

// A memoryAddr has the form of a host and a port, which readers of CLIENT LIST expect.
type memoryAddr uint64

func (memoryAddr) Network() string  { return "memory" }
func (a memoryAddr) String() string { return "memory:" + strconv.FormatUint(uint64(a), 10) }

// CommandStats is [command.Engine.CommandStats] for the server's clients.
func (s *Server) CommandStats() []command.CallStats { return s.engine.CommandStats() }

// SlowLog is [command.Engine.SlowLog] for the server's clients.
func (s *Server) SlowLog() []command.SlowEntry { return s.engine.SlowLog() }

// Close closes the listeners and the connections, stops scripts, and waits for every
// goroutine. If the store has a folder, a script that has written may finish first, so that
// it is not saved half done. The store stays open. A second call does nothing.
func (s *Server) Close() error {
	s.mu.Lock()
	listeners := s.listeners
	s.listeners = nil
	for c := range s.clients {
		c.Close(false)
	}
	s.cancel() // last, so that no client is sent the error of a cancelled command
	s.mu.Unlock()

	var err error
	for _, l := range listeners {
		err = errors.Join(err, l.close())
	}
	s.running.Wait()
	s.engine.Unpause() // or the store would not expire or evict until a CLIENT PAUSE ran out
	return err
}

func (s *Server) closed() bool { return s.ctx.Err() != nil }

// start gives a connection its goroutine, or closes it if the server is closed.
func (s *Server) start(conn net.Conn) bool {
	c := newClient(s, conn)
	if !s.enter(c) {
		c.disconnect()
		return false
	}
	return true
}

func (s *Server) enter(c *client) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed() {
		return false
	}
	s.clients[c] = struct{}{}
	if c.admitted = s.admitted < s.settings.maxClients.Load(); c.admitted {
		s.admitted++
	} else {
		s.counts.rejected.Add(1)
	}
	s.running.Go(c.run)
	return true
}

func (s *Server) leave(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.clients, c)
	if c.admitted {
		s.admitted--
	}
	s.counts.departed.add(&c.traffic)
}
