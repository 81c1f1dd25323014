package store_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/bloom"
	"github.com/marrow/marrow/store"
)

func ExampleDB_BFAdd() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	_ = db.BFReserve("seen", 0.001, 10_000)
	first, _ := db.BFAdd("seen", "ada")
	again, _ := db.BFAdd("seen", "ada")
	found, _ := db.BFMExists("seen", "ada", "bob")
	fmt.Println(first, again, found)
	// Output: true false [true false]
}

func ExampleDB_CFDel() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	_, _ = db.CFInsert("seen", store.CFInsertOptions{}, "ada", "ada")
	_, _ = db.CFDel("seen", "ada")
	n, _ := db.CFCount("seen", "ada")
	fmt.Println(n)
	// Output: 1
}

func elements(n int) (all []string) {
	for i := range n {
		all = append(all, keyN(i))
	}
	return all
}

// filterKind is what the tests need of the BF or the CF commands.
type filterKind struct {
	typ     string
	reserve func(db *store.DB, key string, capacity, expansion int64) error
	add     func(db *store.DB, key string, elements ...string) ([]bool, error)
	exist   func(db *store.DB, key string, elements ...string) ([]bool, error)
	dump    func(db *store.DB, key string, iter int64) (store.ScanDump, error)
	load    func(db *store.DB, key string, iter int64, data string) error
}

func eachFilter(t *testing.T, test func(*testing.T, filterKind)) {
	for _, kind := range []filterKind{
		{
			"MBbloom--",
			func(db *store.DB, key string, n, by int64) error { return db.BFReserveExpansion(key, 0.001, n, by) },
			(*store.DB).BFMAdd, (*store.DB).BFMExists, (*store.DB).BFScanDump, (*store.DB).BFLoadChunk,
		},
		{
			"MBbloomCF", (*store.DB).CFReserveExpansion,
			func(db *store.DB, key string, all ...string) ([]bool, error) {
				return db.CFInsert(key, store.CFInsertOptions{}, all...)
			},
			(*store.DB).CFMExists, (*store.DB).CFScanDump, (*store.DB).CFLoadChunk,
		},
	} {
		t.Run(kind.typ, func(t *testing.T) { test(t, kind) })
	}
}

func TestFiltersAreKeysLikeAnyOther(t *testing.T) {
	eachFilter(t, func(t *testing.T, f filterKind) {
		db, all := open(t, store.Options{MaxMemory: 1 << 20}), elements(3000)
		must(f.add(db, "f", all...))
		assert.Equal(t, f.typ, must(db.Type("f")))
		assert.Equal(t, "raw", must(db.ObjectEncoding("f")))
		assert.ErrorIs(t, f.reserve(db, "f", 100, 2), store.ErrFilterExists)
		assert.ErrorIs(t, errOf(db.Get("f")), store.ErrWrongType)

		value, _, _ := db.Export("f")
		require.NoError(t, db.Import("imported", value, time.Time{}))
		must(db.Copy("f", "copy", 0, false))
		require.NoError(t, db.Rename("f", "renamed"))
		must(f.add(db, "renamed", "later"))
		assert.Equal(t, must(f.dump(db, "copy", 1)), must(f.dump(db, "imported", 1)))
		assert.NotEqual(t, must(f.dump(db, "copy", 1)), must(f.dump(db, "renamed", 1)))
		for _, key := range []string{"imported", "copy", "renamed"} {
			assert.NotContains(t, must(f.exist(db, key, all...)), false, key)
		}

		require.NoError(t, db.Set("s", "v", 0))
		assert.ErrorIs(t, errOf(f.add(db, "s", "x")), store.ErrWrongType)
		assert.ErrorIs(t, errOf(f.exist(db, "s", "x")), store.ErrWrongType)
		assert.Equal(t, []bool{false}, must(f.exist(db, "missing", "x")))
		assert.NoError(t, store.Audit(db))
	})
}

func TestFilterDumpLoadsBack(t *testing.T) {
	eachFilter(t, func(t *testing.T, f filterKind) {
		db, all := open(t, store.Options{}), elements(500)
		require.NoError(t, f.reserve(db, "from", 5<<20, 2))
		must(f.add(db, "from", all...))
		must(f.add(db, "to", "replaced"))
		chunks := 0
		for chunk := must(f.dump(db, "from", 0)); chunk.Iter != 0; chunk = must(f.dump(db, "from", chunk.Iter)) {
			require.NoError(t, f.load(db, "to", chunk.Iter, chunk.Data))
			chunks++
		}
		assert.Greater(t, chunks, 2)
		assert.Equal(t, append(slices.Repeat([]bool{true}, len(all)), false), must(f.exist(db, "to", append(all, "replaced")...)))

		for _, iter := range []int64{-1 << 63, 0, 1, 4, 1<<63 - 1} {
			assert.ErrorIs(t, f.load(db, "to", iter, "junk"), store.ErrBadChunk, iter)
		}
		assert.ErrorIs(t, f.load(db, "missing", 5, "junk"), store.ErrNotFound)
		assert.Zero(t, must(f.dump(db, "to", 1<<63-1)))
		assert.NoError(t, store.Audit(db))

		small := open(t, store.Options{MaxMemory: 1 << 20})
		assert.ErrorIs(t, f.load(small, "to", 1, must(f.dump(db, "from", 0)).Data), store.ErrOOM)
	})
}

func TestHugeFilterIsRefusedBeforeItIsAllocated(t *testing.T) {
	eachFilter(t, func(t *testing.T, f filterKind) {
		var before, after runtime.MemStats
		free, bounded := open(t, store.Options{}), open(t, store.Options{MaxMemory: 1 << 20, Policy: store.AllKeysLRU})
		runtime.ReadMemStats(&before)
		assert.ErrorIs(t, f.reserve(free, "f", 1<<62, 2), store.ErrInvalidArgument)
		assert.ErrorIs(t, f.reserve(free, "f", 100, 1<<40), store.ErrInvalidArgument)
		assert.ErrorIs(t, f.reserve(free, "f", store.MaxFilterCapacity, 2), store.ErrTooLong)
		assert.ErrorIs(t, f.reserve(bounded, "f", 1<<26, 2), store.ErrOOM)

		require.NoError(t, f.reserve(bounded, "f", 1024, bloom.MaxExpansion))
		outline := must(f.dump(bounded, "f", 0))
		assert.ErrorIs(t, errOf(f.add(bounded, "f", elements(2000)...)), store.ErrOOM)
		assert.Equal(t, outline, must(f.dump(bounded, "f", 0)))
		assert.NotContains(t, must(f.exist(bounded, "f", elements(2000)...)), true)

		require.NoError(t, f.reserve(free, "f", 1<<15, bloom.MaxExpansion))
		added, _ := f.add(free, "f", elements(40_000)...)
		assert.True(t, len(added) < 40_000 || slices.Contains(added, false), "it is full at MaxFilterBytes")

		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(16<<20))
		assert.NoError(t, store.Audit(bounded))
	})
}

func TestGrowingFilterEvictsWhatItNeeds(t *testing.T) {
	eachFilter(t, func(t *testing.T, f filterKind) {
		const limit = 512 << 10
		db, all := open(t, store.Options{MaxMemory: limit, Policy: store.AllKeysLRU}), elements(20_000)
		require.NoError(t, f.reserve(db, "old", 64, 2))
		for _, key := range []string{"old", "new"} {
			fill(t, db, 0, 12_000, "some value of a fair length", 0)
			must(f.add(db, key, all...))
			assert.NotContains(t, must(f.exist(db, key, all...)), false)
			assert.InDelta(t, limit*31/32, db.Stats().UsedMemory, limit/32)
			assert.NoError(t, store.Audit(db))
		}
	})
}

func TestFullFilters(t *testing.T) {
	db := open(t, store.Options{})
	added, err := db.BFInsert("b", store.BFInsertOptions{Capacity: 2, Error: 1e-6, NonScaling: true}, "a", "a", "b", "c", "a")
	assert.ErrorIs(t, err, store.ErrFilterFull)
	assert.Equal(t, []bool{true, false, true}, added)
	assert.ErrorIs(t, errOf(db.BFAdd("b", "c")), store.ErrFilterFull)
	assert.EqualValues(t, 2, must(db.BFCard("b")))

	require.NoError(t, db.CFReserveExpansion("c", 4, 0))
	assert.Equal(t, []bool{true, true, true, true, false}, must(db.CFInsert("c", store.CFInsertOptions{}, "a", "a", "a", "a", "a")))
	assert.Equal(t, []bloom.Outcome{bloom.Present, bloom.NoRoom}, must(db.CFInsertNX("c", store.CFInsertOptions{}, "a", "b")))
	assert.ErrorIs(t, errOf(db.CFAdd("c", "b")), store.ErrFilterFull)
	for range 4 {
		assert.True(t, must(db.CFDel("c", "a")))
	}
	assert.EqualValues(t, 4, must(db.CFInfo("c")).NumItemsDeleted, "an empty filter keeps its key")
}
