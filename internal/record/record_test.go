package record

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/evict"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/object"
)

const usage evict.Usage = 1<<evict.UsageBits - 2

func holds(t *testing.T, e *Entry, kind Kind, key, value string, deadline int64) {
	t.Helper()
	gotKind, got := e.Value()
	require.Equal(t, []any{kind, key, value, deadline, usage}, []any{gotKind, e.Key(), string(got), e.Deadline(), e.Usage()})
	viewKind, view := e.View()
	require.Equal(t, []any{kind, kind, value}, []any{e.Kind(), viewKind, string(view)})
	require.Equal(t, Size(kind, len(key), len(value), deadline), e.Size())
	require.InEpsilon(t, e.Size()+Overhead, e.Weight(), 0.35)
	if shortKey, shortValue, ok := e.Short(); ok {
		require.Equal(t, key+"="+value, shortKey+"="+shortValue)
	}
}

func TestEntryIsSixteenBytes(t *testing.T) { assert.Equal(t, 16, mem.SizeOf[Entry]()) }

func TestEveryShapeRoundTrips(t *testing.T) {
	sizes := []int{0, 1, 8, 63, 64, 255, 256, 40_000}
	for _, keySize := range sizes {
		for _, valueSize := range sizes {
			for _, kind := range []Kind{String, Hash}[:min(valueSize+1, 2)] {
				key, value := strings.Repeat("k", keySize), strings.Repeat("v", valueSize)
				e := New(nil, kind, key, value, 0)
				e.SetUsage(usage)
				for _, deadline := range []int64{0, 5, 1 << 62, 0} {
					e.SetDeadline(nil, deadline)
					holds(t, &e, kind, key, value, deadline)
				}
				for _, size := range sizes[1:] {
					if other := strings.Repeat("w", size); e.Overwrite(nil, kind, other, 0) {
						value = other
					}
					holds(t, &e, kind, key, value, 0)
				}
			}
		}
	}
}

func TestLentMemoryIsNeverReused(t *testing.T) {
	e := New(nil, String, "key", "old", 0)
	assert.True(t, e.Overwrite(nil, String, "newer", 0))
	assert.Equal(t, e.data, e.Salvage().New(nil, String, "key", "reused", 0).data)

	e.Mark(usage, true)
	e.Mark(usage, false)
	assert.Zero(t, e.Salvage())
	_, lent, _ := e.Short()
	assert.True(t, e.Overwrite(nil, String, "latest", 0))
	assert.Equal(t, "reuse", lent)
	holds(t, &e, String, "key", "latest", 0)
}

func TestBoxedEntry(t *testing.T) {
	value := object.NewString("v")
	e := NewBoxed("key", value, 7)
	require.NoError(t, value.Append(strings.Repeat("v", 5000)))
	e.Reweigh()
	assert.Equal(t, []any{"key", int64(7)}, []any{e.Key(), e.Deadline()})
	assert.Same(t, value, e.Object())
	assert.InEpsilon(t, value.MemoryUsage(), e.Weight(), 0.05)
	assert.False(t, e.Overwrite(nil, String, "v", 7))
	assert.False(t, e.Extend(6000))

	e.SetFieldDeadlines(true)
	e = e.Rekey(nil, "other")
	assert.Equal(t, []any{"other", int64(7), false}, []any{e.Key(), e.Deadline(), e.HasFieldDeadlines()})
	assert.Same(t, value, e.Object())
}

// Under the race detector, a pointer past the end of a record is fatal.
func TestARecordThatIsAllHeader(t *testing.T) {
	for _, kind := range []Kind{String, Raw} {
		for _, deadline := range []int64{0, 1} {
			e := New(nil, kind, "", "", deadline)
			key, value, ok := e.Short()
			if !ok {
				key, value, ok = e.Long()
			}
			assert.True(t, ok)
			assert.Empty(t, key+value+e.Key())
		}
	}
}

func TestEditsInPlaceMatchAModelAndSpareWhatWasLent(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	text := func(n int) string {
		b := make([]byte, n)
		for i := range b {
			b[i] = 'a' + byte(rng.IntN(26))
		}
		return string(b)
	}
	for range 300 {
		kind, key, value, deadline := []Kind{String, Raw}[rng.IntN(2)], text(rng.IntN(70)), text(1+rng.IntN(300)), int64(0)
		e, lent, wasLent := New(nil, kind, key, value, 0), "", ""
		e.SetUsage(usage)
		for range 20 {
			switch rng.IntN(7) {
			case 0:
				e.Mark(usage, true)
				_, b := e.View()
				lent, wasLent = mem.String(b), value
			case 1, 2:
				deadline = rng.Int64N(2) * rng.Int64()
				e.SetDeadline(nil, deadline)
			case 3, 4:
				key = text(max(len(key)+rng.IntN(9)-4, 0))
				e = e.Rekey(nil, key)
				e.SetUsage(usage)
			default:
				if more := 1 + rng.IntN(8); e.Extend(len(value) + more) {
					value += strings.Repeat("\x00", more)
				}
			}
			holds(t, &e, kind, key, value, deadline)
			require.Equal(t, wasLent, lent)
		}
	}
}

func TestSlackTakesAnExtensionOrADeadline(t *testing.T) {
	e := New(nil, Raw, "key", strings.Repeat("v", 1030), 0)
	before := e.data
	require.True(t, e.Extend(1040))
	e.SetDeadline(nil, 1)
	assert.Equal(t, before, e.Rekey(nil, "longer").data)
}
