// Package portrait describes a store or a snapshot as text, so that tests can compare one with another.
package portrait

import (
	"bytes"
	"cmp"
	"encoding"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/hll"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

// Keys describes each key, by its database and name.
type Keys map[string]string

// A View says which parts of a value are compared. It always leaves out encodings, the sign of a
// zero score, when consumers were last seen or active, and the count of duplicate entries.
type View struct {
	Now       int64 // what has expired by then is left out
	Receipts  int64 // so are the idempotent IDs that have lapsed by this time
	Registers bool  // a HyperLogLog may have either form
	AnyLag    bool  // Valkey lets a group have read more entries than there have been
}

// OfStore describes all the databases of a store.
func (v View) OfStore(t testing.TB, db *store.DB) Keys {
	all := Keys{}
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

// OfFile describes a snapshot.
func (v View) OfFile(t testing.TB, path string) Keys {
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	all := Keys{}
	for e, err := range rdb.NewReader(bytes.NewReader(file), rdb.ReadOptions{}).All() {
		require.NoError(t, err)
		v.add(all, e.DB, e.Key, e.Value, e.ExpireAt)
	}
	return all
}

func (v View) add(all Keys, db int, key string, value object.Value, at time.Time) {
	if text := v.describe(value); text != "" && (at.IsZero() || at.UnixMilli() >= v.Now) {
		all[fmt.Sprint(db, " ", key)] = fmt.Sprint(value.Type(), " until ", max(at.UnixMilli(), 0), "\n", text)
	}
}

func (v View) describe(value object.Value) string {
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
			if deadline, _ := value.Deadline(field); deadline == 0 || deadline >= v.Now {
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

func (v View) canonical(text []byte) []byte {
	if p, err := hll.Load(text); err == nil && v.Registers && p.Intact() {
		p, _ = p.ToDense()
		return bytes.ReplaceAll(p, make([]byte, 16), []byte("."))
	}
	return text
}

func (v View) describeStream(s *object.Stream, line func(string, ...any)) {
	snap := s.Snapshot()
	line("last %v, deleted %v, added %d, window %v, recorded %d", snap.LastID, snap.MaxDeletedID, snap.EntriesAdded, snap.Window, snap.Recorded)
	for _, entry := range s.Range(stream.ID{}, stream.MaxID(), 0) {
		line("%v %q", entry.ID, entry.Values)
	}
	for _, g := range snap.Groups {
		if line("group %q at %v", g.Name, g.LastID); !v.AnyLag {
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
			if r.ID.Ms > uint64(v.Receipts-snap.Window.Duration.Milliseconds()) {
				line("receipt %q %q %v", p.Name, r.IID, r.ID)
			}
		}
	}
}
