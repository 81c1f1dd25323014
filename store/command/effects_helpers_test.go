package command_test

import (
	"bytes"
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/hll"
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/resp"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/stream"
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
	return v.ofStore(t, db)
}

// contents describes each key, by its database and name.
type contents map[string]string

// A view says which parts of a value are compared. It always leaves out encodings, the sign of a
// zero score, when consumers were last seen or active, and the count of duplicate entries.
type view struct {
	now       int64 // what has expired by then is left out
	receipts  int64 // so are the idempotent IDs that have lapsed by this time
	registers bool  // a HyperLogLog may have either form
	anyLag    bool  // Valkey lets a group have read more entries than there have been
}

func (v view) ofStore(t *testing.T, db *store.DB) contents {
	all := contents{}
	for index := range store.Databases {
		db, err := db.Select(index)
		require.NoError(t, err)
		keys, err := db.Keys("*")
		require.NoError(t, err)
		for _, key := range keys {
			if value, at, err := db.Export(key); err == nil {
				v.add(all, index, key, value, at)
			} else {
				require.ErrorIs(t, err, store.ErrNotFound)
			}
		}
	}
	return all
}

func (v view) add(all contents, db int, key string, value object.Value, at time.Time) {
	if text := v.describe(value); text != "" && (at.IsZero() || at.UnixMilli() >= v.now) {
		all[fmt.Sprint(db, " ", key)] = fmt.Sprint(value.Type(), " until ", max(at.UnixMilli(), 0), "\n", text)
	}
}

func (v view) describe(value object.Value) string {
	var lines []string
	line := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	switch value := value.(type) {
	case *object.String:
		line("%q", v.canonical([]byte(value.String())))
	case *object.List:
		line("%q", slices.Collect(value.All()))
	case *object.Set:
		line("%q", slices.Sorted(value.All()))
	case *object.ZSet:
		for member, score := range value.All() {
			line("%q %v", member, cmp.Or(score, 0))
		}
	case *object.Hash:
		for field, text := range value.All() {
			if deadline, _ := value.Deadline(field); deadline == 0 || deadline >= v.now {
				line("%q %q %d", field, text, min(deadline, store.MaxFieldDeadline))
			}
		}
		slices.Sort(lines)
	case *object.Stream:
		v.describeStream(value, line)
	case encoding.BinaryMarshaler:
		data, err := value.MarshalBinary()
		line("%x %v", data, err)
	}
	return strings.Join(lines, "\n")
}

func (v view) canonical(text []byte) []byte {
	if p, err := hll.View(text); err == nil && v.registers && p.Intact() {
		p, _ = p.ToDense()
		return bytes.ReplaceAll(p, make([]byte, 16), []byte("."))
	}
	return text
}

func (v view) describeStream(s *object.Stream, line func(string, ...any)) {
	snap := s.Snapshot()
	line("last %v, deleted %v, added %d, window %v, recorded %d", snap.LastID, snap.MaxDeletedID, snap.EntriesAdded, snap.Window, snap.Recorded)
	for _, entry := range s.Range(stream.ID{}, stream.MaxID(), 0) {
		line("%v %q", entry.ID, entry.Values)
	}
	for _, g := range snap.Groups {
		if line("group %q at %v", g.Name, g.LastID); !v.anyLag {
			line("read %d", g.EntriesRead)
		}
		for _, c := range g.Consumers {
			line("consumer %q", c.Name)
		}
		for _, p := range slices.Concat(g.Pending, g.Nacked) {
			line("%+v", p)
		}
	}
	for _, p := range snap.Producers {
		for _, r := range p.Receipts {
			if r.ID.Ms > uint64(v.receipts-1000*int64(snap.Window.Seconds)) {
				line("receipt %q %q %v", p.Name, r.IID, r.ID)
			}
		}
	}
}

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
