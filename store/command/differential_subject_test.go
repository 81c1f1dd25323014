package command_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/difftest"
	"github.com/marrow/marrow/internal/pubsub"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// A subject is marrow as the differential test sees it.
type subject struct {
	db       *store.DB
	conn     *command.Conn
	protocol int
	now      atomic.Int64
	events   []difftest.Event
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
	s := &subject{protocol: setup.Protocol}
	s.db, err = store.Open(store.Options{
		Encodings: setup.Encodings(), KeyspaceEvents: classes, Seed: 1,
		Now: func() time.Time { return time.UnixMilli(s.now.Load()) },
	})
	require.NoError(t, err)
	bridge.EngineOf(s.db).PubSub().Join(func(m pubsub.Message) {
		s.events = append(s.events, difftest.Event{Channel: m.Channel, Key: m.Payload})
	}).Add(pubsub.Pattern, difftest.EventPattern, nil)
	s.conn = command.New(s.db).Conn()
	_, _ = s.conn.Do(t.Context(), "HELLO", string(rune('0'+setup.Protocol)))
	return s
}

type impatient struct{ context.Context }

func (impatient) Block() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func (s *subject) Do(now time.Time, args []string) ([]byte, []difftest.Event) {
	s.now.Store(now.UnixMilli())
	s.events = nil
	reply, err := s.conn.Do(impatient{context.Background()}, args...)
	if errors.Is(err, context.Canceled) {
		reply = command.NullArray()
	}
	return reply.AppendRESP(nil, s.conn.Protocol()), s.events
}

func (s *subject) Close() {
	s.conn.Close()
	_ = s.db.Close() // it cannot fail
}
