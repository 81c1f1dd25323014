package command_test

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/portrait"
	"github.com/marrow/marrow/internal/resp"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// memoryLog is a journal that keeps its units as an append-only file would.
type memoryLog struct {
	mu    sync.Mutex
	bytes []byte
}

func (l *memoryLog) Append(unit []byte, first, _ int) bridge.Position {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.bytes = append(command.Strings("SELECT", strconv.Itoa(first)).AppendRESP(l.bytes, 2), unit...)
	return bridge.Position(len(l.bytes))
}

func (*memoryLog) Wait(bridge.Position) error { return nil }
func (*memoryLog) Pace()                      {}
func (*memoryLog) Err() error                 { return nil }

func (l *memoryLog) all() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.bytes
}

func openLogged(t *testing.T, opts store.Options) (*store.DB, *memoryLog) {
	db, err := store.Open(opts)
	require.NoError(t, err)
	log, recovery := new(memoryLog), bridge.Recover(db)
	recovery.Settle()
	recovery.Finish(log)
	return db, log
}

func loggedCalls(t *testing.T, log []byte) (calls [][]string) {
	var p resp.Parser
	for limits := (&resp.Limits{Bulk: math.MaxInt32, Request: math.MaxInt32}); ; {
		args, err := p.Next(limits)
		require.NoError(t, err)
		switch {
		case len(args) > 0:
			call := make([]string, len(args))
			for i, arg := range args {
				call[i] = strings.Clone(arg)
			}
			calls = append(calls, call)
		case len(log) == 0:
			return calls
		default:
			n := copy(p.Space(), log)
			p.Fill(n)
			log = log[n:]
		}
	}
}

// replayLog returns what a log leaves in a passive store, whose clock shows a time of its own.
func replayLog(t *testing.T, log []byte, encodings object.Config, clock time.Time, v view) contents {
	db, err := store.Open(store.Options{Encodings: encodings, Now: func() time.Time { return clock }})
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	bridge.Recover(db)
	conn := command.New(db).Conn()
	defer conn.Close()
	for _, args := range loggedCalls(t, log) {
		if !strings.EqualFold(args[0], "MULTI") && !strings.EqualFold(args[0], "EXEC") {
			_, err := conn.Do(t.Context(), args...)
			require.NoError(t, err, "%.200q", args)
		}
	}
	return v.OfStore(t, db)
}

type (
	contents = portrait.Keys
	view     = portrait.View
)

// requireSame shows the first key that differs, and the part of the log that names it.
func requireSame(t *testing.T, want, got contents, log []byte, what string) {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))) {
		if want[name] == got[name] {
			continue
		}
		_, key, _ := strings.Cut(name, " ")
		for _, args := range loggedCalls(t, log) {
			if slices.Contains(args, key) {
				t.Logf("%.40q", args)
			}
		}
		require.Equal(t, strings.Split(want[name], "\n"), strings.Split(got[name], "\n"), "%s: key %q", what, name)
	}
}
