package dict

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// intTable is a Table of ints under a chosen hash function.
type intTable struct {
	Table[int]
	hashOf func(int) uint64
}

func newIntTable(hash func(int) uint64) *intTable {
	return &intTable{NewTable(func(e *int) uint64 { return hash(*e) }), hash}
}

func goodHash(k int) uint64 { return mix(uint64(k), 1) }

func is(k int) func(*int) bool { return func(e *int) bool { return *e == k } }

func (t *intTable) has(k int) bool { return t.Find(t.hashOf(k), is(k)) != nil }
func (t *intTable) add(k int) Slot { return t.Insert(t.hashOf(k), k) }

func (t *intTable) remove(k int) bool {
	_, ok := t.Delete(t.hashOf(k), is(k))
	return ok
}

// check compares the table with the model through every way of reading it.
func (t *intTable) check(tb testing.TB, model map[int]bool) {
	tb.Helper()
	require.Equal(tb, len(model), t.Len())
	walked, scanned := map[int]bool{}, map[int]bool{}
	for e := range t.All() {
		walked[*e] = t.has(*e)
	}
	visits := 0
	for cursor := uint64(0); ; {
		if cursor = t.Scan(cursor, func(e *int) { scanned[*e] = true; visits++ }); cursor == 0 {
			break
		}
	}
	require.Equal(tb, model, walked)
	require.Equal(tb, model, scanned)
	require.Equal(tb, len(model), visits)

	for _, a := range []*array[int]{&t.main, &t.next} {
		bytes := directoryBytes(len(a.pages))
		for _, page := range a.pages {
			bytes += pageBytes[int](len(page))
			for _, b := range page {
				for _, vacant := range b.entries[b.tags.len():] {
					if vacant != 0 {
						tb.Fatalf("a vacant slot still holds %d", vacant)
					}
				}
			}
		}
		require.Equal(tb, bytes, a.bytes)
	}
}

func TestTableMatchesMap(t *testing.T) {
	for name, tc := range map[string]struct {
		hash func(int) uint64
		keys int
	}{
		"good":         {goodHash, 30_000},
		"small":        {goodHash, 40},
		"constant low": {func(int) uint64 { return 0 }, 300},
		"constant top": {func(int) uint64 { return ^uint64(0) }, 300},
		"clustered":    {func(k int) uint64 { return goodHash(k % 50) }, 2000},
	} {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			table, model := newIntTable(tc.hash), map[int]bool{}
			for _, addShare := range []float64{0.9, 0.5, 0.02, 0.8, 0} {
				for step := range 3 * tc.keys {
					k := 1 + rng.IntN(tc.keys)
					if table.has(k) != model[k] {
						t.Fatalf("key %d: want present=%v", k, model[k])
					}
					if guess, slot := table.Guess(tc.hash(k)); guess == nil && model[k] || guess != nil && guess != table.At(slot) {
						t.Fatalf("key %d: bad guess", k)
					}
					switch {
					case rng.Float64() >= addShare:
						require.Equal(t, model[k], table.remove(k))
						delete(model, k)
					case !model[k]:
						require.Equal(t, k, *table.At(table.add(k)))
						model[k] = true
					}
					if tc.keys < 500 && step%7 == 0 || table.Rehashing() && step%400 == 0 {
						table.check(t, model)
					}
				}
				table.check(t, model)
			}
		})
	}
}

func TestScanSurvivesResizes(t *testing.T) {
	const stable = 500
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		table := newIntTable(goodHash)
		for k := range stable {
			table.add(k)
		}
		seen, top, midResize := map[int]int{}, stable, 0
		for cursor := uint64(0); ; {
			if cursor = table.Scan(cursor, func(e *int) { seen[*e]++ }); cursor == 0 {
				break
			}
			if table.Rehashing() {
				midResize++
			}
			for target := stable + rng.IntN(3000); top != target && (!table.Rehashing() || rng.IntN(4) > 0); {
				if top < target {
					table.add(top)
					top++
				} else {
					top--
					table.remove(top)
				}
			}
		}
		for k := range stable {
			require.Equal(t, 1, seen[k], "key %d", k)
		}
		require.Positive(t, midResize)
	}
}

func TestResizeWorkIsBounded(t *testing.T) {
	const n = 300_000
	hashed, worst, peak := 0, 0, 0
	table := newIntTable(func(k int) uint64 { hashed++; return goodHash(k) })
	for k := range n {
		hashed = 0
		table.add(k)
		worst, peak = max(worst, hashed), max(peak, table.MemoryUsage())
	}
	for k := range n {
		hashed = 0
		table.remove(k)
		worst = max(worst, hashed)
	}
	assert.Less(t, worst, n/100, "keys hashed by one call")
	assert.Less(t, peak, n*14, "a resize frees old pages as it takes new ones")
	assert.Less(t, table.MemoryUsage(), 200)
}

// longestRun returns the most full buckets in a row, which bounds the cost of a search.
func (t *intTable) longestRun() (longest int) {
	run := 0
	for i := range t.Buckets() {
		if run++; len(t.Bucket(i)) < bucketSize {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

func TestWorkInTableOrderMakesNoLongRuns(t *testing.T) {
	const n = 100_000
	for name, order := range map[string]func(*intTable, func(*int)){
		"All": func(table *intTable, visit func(*int)) {
			for e := range table.All() {
				visit(e)
			}
		},
		"Scan": func(table *intTable, visit func(*int)) {
			for cursor := table.Scan(0, visit); cursor != 0; {
				cursor = table.Scan(cursor, visit)
			}
		},
	} {
		source, target := newIntTable(goodHash), newIntTable(goodHash)
		for k := range n {
			source.add(k)
		}
		var keys []int
		order(source, func(e *int) { keys = append(keys, *e) })
		for i, k := range keys {
			source.remove(k)
			target.add(k)
			if i%1000 == 0 {
				require.Less(t, max(source.longestRun(), target.longestRun()), 300, name)
			}
		}
		require.Equal(t, n, target.Len())
	}
}

func TestScanEndsSoonOnceTheTableHasShrunk(t *testing.T) {
	const n, kept = 100_000, 50
	table := newIntTable(goodHash)
	for k := range n {
		table.add(k)
	}
	seen := map[int]int{}
	visit := func(e *int) { seen[*e]++ }
	cursor := table.Scan(0, visit)
	for len(seen) < n/2 {
		cursor = table.Scan(cursor, visit)
	}
	for k := kept; k < n; k++ {
		table.remove(k)
	}
	require.Zero(t, table.Scan(cursor, visit))
	for k := range kept {
		assert.Equal(t, 1, seen[k])
	}
	assert.Zero(t, table.Scan(32<<32|12345, visit), "a made-up cursor")
	assert.Zero(t, table.Scan(1<<63, visit), "a made-up cursor")
}

func TestRandomIsFairDuringResize(t *testing.T) {
	table := newIntTable(goodHash)
	n := 0
	for ; n < 300 || !table.Rehashing(); n++ {
		table.add(n)
	}
	const each = 400
	rng, counts := rand.New(rand.NewPCG(3, 4)), make([]int, n)
	for range n * each {
		e, _ := table.Random(rng)
		counts[*e]++
	}
	for k, count := range counts {
		assert.InDelta(t, each, count, 100, "key %d", k) // five standard deviations
	}
}

func TestStaleSlotsAreHarmless(t *testing.T) {
	table := newIntTable(goodHash)
	table.add(1)
	for _, s := range []Slot{-9, -1, 1, 8, 1 << 30} {
		assert.Nil(t, table.At(s))
		table.DeleteAt(s)
	}
	table.check(t, map[int]bool{1: true})
}

func TestReserveAndClone(t *testing.T) {
	table, model := newIntTable(goodHash), map[int]bool{}
	table.Reserve(1000)
	for k := 1; k <= 1000; k++ {
		table.add(k)
		model[k] = true
		require.False(t, table.Rehashing())
	}
	clone := &intTable{table.Clone(func(e *int) uint64 { return goodHash(*e) }), goodHash}
	for k := range model {
		table.remove(k)
	}
	clone.check(t, model)
}

func TestCompactKeepsEveryEntryInNoMoreRoomThanGrowthLeft(t *testing.T) {
	hash := func(n *int) uint64 { return uint64(*n+1) * 0x9e3779b97f4a7c15 }
	for _, n := range []int{0, 1, 7, 8, 100, 5000, 40_000} {
		grown, roomy := NewTable(hash), NewTable(hash)
		roomy.Reserve(3 * n)
		for i := range n {
			grown.Insert(hash(&i), i)
			roomy.Insert(hash(&i), i)
		}
		roomy.Squeeze()
		require.False(t, roomy.Rehashing())
		require.LessOrEqual(t, float64(roomy.MemoryUsage()), 1.02*float64(grown.MemoryUsage()), n)
		for i := range n {
			require.NotNil(t, roomy.Find(hash(&i), func(e *int) bool { return *e == i }))
		}
	}
}

func TestRangeVisitsExactlyItsPositions(t *testing.T) {
	crowded := func(k int) uint64 { return goodHash(k) &^ (0xff << 52) } // so that entries spill far
	for _, hash := range []func(int) uint64{goodHash, crowded} {
		table, rng := newIntTable(hash), rand.New(rand.NewPCG(1, 2))
		for n := 1; n <= 1000; n++ {
			table.add(n)
			edges := []uint64{0, positions, position(hash(1 + rng.IntN(n))), rng.Uint64N(positions)}
			from, to := edges[rng.IntN(len(edges))], edges[rng.IntN(len(edges))]
			var got, want []int
			for k := 1; k <= n; k++ {
				if pos := position(hash(k)); from <= pos && pos < to {
					want = append(want, k)
				}
			}
			table.Range(from, to, func(k *int) { got = append(got, *k) })
			slices.Sort(got)
			require.True(t, slices.Equal(want, got), "%d entries, from %d to %d", n, from, to)
		}
	}
}
