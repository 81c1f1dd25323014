package listpack_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/listpack"
)

// encoded returns the bytes of a value's entry, as text that another entry can hide.
func encoded(value string) string {
	b := listpack.New(value).Bytes()
	return string(b[listpack.EmptySize-1 : len(b)-1])
}

// checkSearches compares each search of a list of records with one of a slice. Keys that repeat are left out.
func checkSearches(t *testing.T, values []string, stride int, sought string) {
	var kept []string
	keyAt := map[string]int{}
	for record := range slices.Chunk(values, stride) {
		if _, repeated := keyAt[record[0]]; !repeated && len(record) == stride {
			keyAt[record[0]], kept = len(kept), append(kept, record...)
		}
	}
	l, key := listpack.New(kept...), listpack.End
	if i, ok := keyAt[sought]; ok {
		key = l.Seek(i)
	}
	require.Equal(t, key, l.Lookup(sought, stride))
	require.Equal(t, key, l.Find(l.First(), sought, stride))

	var want, found []int
	for i, value := range kept {
		if value == sought {
			want = append(want, i)
		}
	}
	for p := l.Find(l.First(), sought, 1); p != listpack.End; p = l.Find(l.Next(p), sought, 1) {
		found = append(found, l.Index(p))
	}
	require.Equal(t, want, found)
	for _, limit := range []int{len(kept) + 1, len(kept) / 2} {
		first := slices.DeleteFunc(slices.Clone(want), func(i int) bool { return i >= limit })
		last := slices.DeleteFunc(slices.Clone(want), func(i int) bool { return i < len(kept)-limit })
		slices.Reverse(last)
		require.True(t, slices.Equal(first, slices.Collect(l.Indexes(sought, limit, false))))
		require.True(t, slices.Equal(last, slices.Collect(l.Indexes(sought, limit, true))))
	}
}

func TestSearchesAreNotFooledByLookalikes(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 0))
	pool := []string{"", "a", "ab", "0", "1", "127", "128", "-1", "4096", "70000", "3000000000", "9007199254740993"}
	pool = append(pool, strings.Repeat("k", 63), strings.Repeat("k", 64), "user:1:name", "user:2:name")
	for range 1500 {
		sought := pool[rng.IntN(len(pool))]
		odd := []string{sought, encoded(sought), "pad" + encoded("x") + encoded(sought) + encoded("y"), encoded(sought)[:1], pool[rng.IntN(len(pool))]}
		values := make([]string, 1+rng.IntN(90))
		for i := range values {
			values[i] = "item:" + strconv.Itoa(i)
		}
		for range rng.IntN(4) {
			values[[]int{0, len(values) - 1, rng.IntN(len(values))}[rng.IntN(3)]] = odd[rng.IntN(len(odd))]
		}
		checkSearches(t, values, 1+rng.IntN(3), sought)
	}
}

func FuzzSearch(f *testing.F) {
	f.Add(strings.Repeat("some text,", 40)+"\x82hi\x03,hi", "hi", uint8(0))
	f.Add(strings.Repeat("x", 300)+",1,70000,1,2,\xf2", "70000", uint8(1))
	f.Fuzz(func(t *testing.T, values, sought string, stride uint8) {
		checkSearches(t, strings.Split(values, ","), 1+int(stride%3), sought)
	})
}
