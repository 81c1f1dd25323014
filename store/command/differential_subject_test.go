package command_test

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/difftest"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/pubsub"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script"
)

// A subject is marrow as the differential test sees it.
type subject struct {
	db     *store.DB
	conn   *command.Conn
	engine *command.Engine
	id     string
	pushes []byte
	now    atomic.Int64

	mu     sync.Mutex // a sweep publishes on its own goroutine
	events []difftest.Event
}

func subjectOpener(t *testing.T) difftest.Opener {
	return func(setup difftest.Setup) difftest.Server { return newSubject(t, setup) }
}

// openSubject returns one that lasts as long as the test.
func openSubject(t *testing.T, setup difftest.Setup) *subject {
	s := newSubject(t, setup)
	t.Cleanup(s.Close)
	return s
}

func newSubject(t *testing.T, setup difftest.Setup) *subject {
	classes, err := store.ParseEvents(difftest.EventClasses)
	require.NoError(t, err)
	s := new(subject)
	s.db, err = store.Open(store.Options{
		Encodings: setup.Encodings(), KeyspaceEvents: classes, Seed: 1,
		Now: func() time.Time { return time.UnixMilli(s.now.Load()) },
	})
	require.NoError(t, err)
	bridge.EngineOf(s.db).PubSub().Join(func(m pubsub.Message) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.events = append(s.events, difftest.Event{Channel: m.Channel, Key: m.Payload})
	}).Add(pubsub.Pattern, difftest.EventPattern, nil)
	s.engine = command.New(s.db, script.Commands(script.Options{}))
	s.conn = s.engine.Attach(subjectWire{s}, nil)
	hello, err := s.conn.Do(t.Context(), "HELLO", strconv.Itoa(setup.Protocol))
	require.NoError(t, err)
	s.id = hello.At(7).Text()
	return s
}

func (s *subject) Do(now time.Time, args []string) ([]byte, []difftest.Event) {
	s.now.Store(now.UnixMilli())
	s.takeEvents()
	s.pushes = nil
	buffer := []byte(strings.Join(args, ""))
	defer clear(buffer) // as a server reuses its own, so that an argument kept without a copy shows
	borrowed, rest := make([]string, len(args)), mem.String(buffer)
	for i, arg := range args {
		borrowed[i], rest = rest[:len(arg)], rest[len(arg):]
	}
	reply := s.conn.Pipeline(context.Background(), borrowed)
	return append(reply.AppendRESP(nil, s.conn.Protocol()), s.pushes...), s.takeEvents()
}

func (s *subject) takeEvents() (events []difftest.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	events, s.events = s.events, nil
	return events
}

// subjectWire is the subject's transport. It times out a command as soon as that blocks.
type subjectWire struct{ *subject }

func (w subjectWire) Push(m command.Reply, protocol int) { w.pushes = m.AppendRESP(w.pushes, protocol) }
func (subjectWire) Close(bool)                           {}
func (subjectWire) Describe() command.Peer               { return command.Peer{} }

func (w subjectWire) Block(func()) (resume func()) {
	control := w.engine.Conn()
	defer control.Close()
	control.Pipeline(context.Background(), []string{"CLIENT", "UNBLOCK", w.id})
	return func() {}
}

func (s *subject) Close() {
	s.conn.Close()
	_ = s.db.Close() // it cannot fail
}
