package store_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/hll"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

func numerals(from, to int) (items []string) {
	for i := from; i < to; i++ {
		items = append(items, strconv.Itoa(i))
	}
	return items
}

func TestHLLBytesAreRedis(t *testing.T) {
	w := newTwin(t, 1, object.DefaultConfig())
	for range 300 {
		key, other := pick(w, "a", "b", "c"), pick(w, "a", "b", "c")
		switch w.rng.IntN(10) {
		case 0:
			w.is(w.db.Del(key)).like("DEL", key)
		case 1:
			w.ok(w.db.PFMerge(key, other)).like("PFMERGE", key, other)
		case 2:
			w.is(w.db.PFCount(key, other)).like("PFCOUNT", key, other)
		case 3, 4:
			w.is(w.db.PFCount(key)).like("PFCOUNT", key)
		default:
			from := w.rng.IntN(1e6)
			items, call := numerals(from, from+w.rng.IntN(400)), []any{"PFADD", key}
			for _, item := range items {
				call = append(call, item)
			}
			w.is(w.db.PFAdd(key, items...)).like(call...)
		}
		w.is(w.db.Get(key)).like("GET", key)
		w.sameKey(key)
	}
}

func TestHLLRoundTripsAndLeavesLentStringsAlone(t *testing.T) {
	db := open(t, store.Options{})
	for _, n := range []int{1, 100, 5000} {
		must(db.PFAdd("a", numerals(0, n)...))
		lent := must(db.Get("a"))
		snapshot := strings.Clone(lent)
		require.NoError(t, db.Set("b", lent, 0))
		require.Equal(t, must(db.PFCount("a")), must(db.PFCount("b")))
		require.EqualValues(t, 1, must(db.PFAdd("a", numerals(-n, 0)...)))
		require.Equal(t, snapshot, lent)
		require.NoError(t, store.Audit(db))
	}
	require.Zero(t, testing.AllocsPerRun(5, func() {
		must(db.PFAdd("a", "x", "y"))
		must(db.PFCount("a"))
	}))
}

// One item is added where the sketch lies, if its record has the room.
func TestHLLGrowsAnItemAtATime(t *testing.T) {
	db, model := open(t, store.Options{}), hll.New()
	var lent, before string
	for i, item := range numerals(0, 2000) {
		require.Equal(t, model.Add(item), must(db.PFAdd("k", item)) == 1)
		require.Equal(t, model.Bytes(), must(db.AppendGet(nil, "k")))
		require.Equal(t, before, lent)
		if i%7 == 0 {
			lent = must(db.Get("k"))
			before = strings.Clone(lent)
		}
	}
	require.NoError(t, store.Audit(db))
}

func TestHLLThatCannotTurnDenseIsLeftAsItWas(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 128 << 10})
	must(db.PFAdd("k", numerals(0, 1600)...))
	for i := 0; db.Set(keyN(i), strings.Repeat("x", 2000), 0) == nil; {
		i++
	}
	for _, item := range numerals(1600, 2000) {
		before := must(db.AppendGet(nil, "k"))
		if _, err := db.PFAdd("k", item); err != nil {
			require.ErrorIs(t, err, store.ErrOOM)
			require.Equal(t, before, must(db.AppendGet(nil, "k")))
			require.NoError(t, store.Audit(db))
			return
		}
	}
	t.Fatal("it found room")
}

func TestCorruptHLLIsLeftAsItWas(t *testing.T) {
	db := open(t, store.Options{})
	const stale = "HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80"
	for value, want := range map[string]error{
		"": store.ErrNotHLL, "HYLL\x00" + stale[5:] + "\x7f\xff": store.ErrNotHLL, "HYLL\x02" + stale[5:]: store.ErrNotHLL,
		stale: store.ErrCorruptHLL, stale + "\x7f": store.ErrCorruptHLL, stale + "\x70\x00": store.ErrCorruptHLL,
		stale + strings.Repeat("\x7f\xff", 140_000) + "\x80": store.ErrCorruptHLL,
	} {
		require.NoError(t, db.Set("k", value, 0))
		require.ErrorIs(t, errOf(db.PFAdd("k", numerals(0, 50)...)), want)
		require.ErrorIs(t, errOf(db.PFCount("k")), want)
		require.ErrorIs(t, errOf(db.PFCount("k", "other")), want)
		require.ErrorIs(t, db.PFMerge("other", "k"), want)
		require.ErrorIs(t, errOf(db.PFToDense("k")), want)
		require.Equal(t, value, must(db.Get("k")))
		require.Zero(t, must(db.Exists("other")))
	}
}

func TestHLLInAFullStore(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 128 << 10})
	must(db.PFAdd("k", "a", "b"))
	for i := 0; db.Set(keyN(i), strings.Repeat("x", 2000), 0) == nil; { // so few that no table frees much by resizing
		i++
	}
	require.ErrorIs(t, errOf(db.PFAdd("k", numerals(0, 5000)...)), store.ErrOOM)
	require.EqualValues(t, 2, must(db.PFCount("k")))
	require.NoError(t, store.Audit(db))
}

func TestConcurrentHLL(t *testing.T) {
	db := open(t, store.Options{})
	items := numerals(0, 4000)
	parallel(4, func(worker int) {
		for _, item := range items[worker*1000:][:1000] {
			must(db.PFAdd("shared", item))
			must(db.PFCount("shared"))
		}
	})
	must(db.PFAdd("alone", items...))
	require.Equal(t, must(db.PFCount("alone")), must(db.PFCount("shared")))
}
