package store_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

func TestBitEditsLeaveLentStringsAlone(t *testing.T) {
	db := open(t, store.Options{})
	for _, size := range []int{1, 100, 5000} {
		zeros := strings.Repeat("\x00", size)
		require.NoError(t, db.Set("k", zeros, time.Hour))
		must(db.SetBit("k", 0, 1))
		lent := must(db.Get("k"))
		require.EqualValues(t, 1, must(db.SetBit("k", 0, 0)))
		must(db.BitField("k", store.BitField{Width: 8}.Set('a', store.OverflowWrap)))

		require.Equal(t, "\x80"+zeros[1:], lent)
		require.Equal(t, "a"+zeros[1:], must(db.Get("k")))
		require.Equal(t, "raw", must(db.ObjectEncoding("k")))
		_, hasTTL, _ := db.TTL("k")
		require.True(t, hasTTL)
		require.NoError(t, store.Audit(db))
	}
}

func TestBitCommandsDoNotCopyTheString(t *testing.T) {
	const size = 1 << 20
	db := open(t, store.Options{})
	require.NoError(t, db.Set("flat", strings.Repeat("x", size), 0))
	must(db.SetBit("grown", 8*size-1, 1))
	for _, key := range []string{"flat", "grown"} {
		require.Less(t, must(db.MemoryUsage(key)), int64(size+size/50))
		require.Zero(t, testing.AllocsPerRun(5, func() {
			must(db.SetBit(key, 77, 1-int(must(db.GetBit(key, 77)))))
			must(db.BitCount(key, nil))
			must(db.BitPos(key, 1))
			must(db.SetRange(key, 5, "abc"))
		}), key)
	}
}

func TestBitOpIntoOneOfItsSources(t *testing.T) {
	db, rng := open(t, store.Options{}), rand.New(rand.NewPCG(1, 0))
	not := func(destination string, keys ...string) (int64, error) { return db.BitOpNot(destination, keys[0]) }
	for i, op := range []func(string, ...string) (int64, error){
		db.BitOpAnd, db.BitOpOr, db.BitOpXor, db.BitOpOne, db.BitOpDiff, db.BitOpDiff1, db.BitOpAndOr, not,
	} {
		for _, keys := range [][]string{{"a", "b"}, {"b", "a"}, {"a", "a"}, {"a", "b", "short"}, {"a", "b", "a"}, {"a", "missing"}} {
			for _, size := range []int{100, 9000} {
				for key, n := range map[string]int{"a": size, "b": size, "short": size / 2} {
					b := make([]byte, n)
					for at := range b {
						b[at] = byte(rng.Uint32())
					}
					require.NoError(t, db.SetBytes(key, b, 0))
				}
				for range 2 { // the second time, it may have been lent
					must(op("apart", keys...))
					must(op("a", keys...))
					require.Equal(t, must(db.Get("apart")), must(db.Get("a")), "operation %d on %v", i, keys)
				}
			}
		}
	}
	must(db.BitOpOr("a", "b"))
	lent := must(db.Get("b"))
	before := strings.Clone(lent)
	must(db.BitOpNot("b", "b"))
	require.Equal(t, before, lent)
	require.Zero(t, testing.AllocsPerRun(5, func() { must(db.BitOpXor("a", "a", "b")) }))
	require.NoError(t, store.Audit(db))
}

func TestBitmapsAreAdmittedBeforeTheyGrow(t *testing.T) {
	db := open(t, store.Options{MaxMemory: 1 << 20})
	require.ErrorIs(t, errOf(db.SetBit("k", store.MaxBitOffset, 1)), store.ErrOOM)
	require.Zero(t, must(db.Exists("k")))

	must(db.SetBit("k", 5_000_000, 1))
	require.ErrorIs(t, errOf(db.SetBit("k", 50_000_000, 1)), store.ErrOOM)
	require.ErrorIs(t, errOf(db.BitOpNot("copy", "k")), store.ErrOOM)
	field := store.BitField{Offset: 50_000_000, Width: 8}
	require.ErrorIs(t, errOf(db.BitField("k", store.BitField{Width: 1}.Set(1, 0), field.IncrBy(1, 0))), store.ErrOOM)
	require.EqualValues(t, 1, must(db.BitCount("k", nil)))
	require.NoError(t, store.Audit(db))
}

func TestBitmapArguments(t *testing.T) {
	db := open(t, store.Options{})
	for i, err := range []error{
		errOf(db.GetBit("k", -1)), errOf(db.SetBit("k", store.MaxBitOffset+1, 1)), errOf(db.SetBit("k", 0, 2)),
		errOf(db.BitCount("k", &store.BitCount{Unit: "word"})), errOf(db.BitPos("k", 2)), errOf(db.BitPos("k", 1, 1, 2, 3)),
		errOf(db.BitOpAnd("k")), errOf(db.BitOpDiff("k", "a")),
		errOf(db.BitField("k", store.BitFieldOp{})), errOf(db.BitField("k", store.BitField{Width: 64}.Get())),
		errOf(db.BitField("k", store.BitField{Width: 1, Offset: math.MaxInt64}.Get())),
		errOf(db.BitField("k", store.BitField{Width: 1}.Set(0, 9))), errOf(db.BitFieldRO("k", store.BitField{Width: 1}.Set(0, 0))),
	} {
		require.ErrorIs(t, err, store.ErrInvalidArgument, i)
	}
	require.ErrorIs(t, errOf(db.BitField("k", store.BitField{Offset: store.MaxBitOffset, Width: 2}.Set(0, 0))), store.ErrTooLong)
	require.Zero(t, must(db.DBSize()))

	tiny := store.BitField{Width: 8, Signed: true}
	results := must(db.BitField("k", tiny.Set(math.MinInt64, store.OverflowSat), tiny.Get()))
	require.Equal(t, store.Some[int64](-128), results[1])
}

func TestLCSLimit(t *testing.T) {
	db := open(t, store.Options{})
	require.NoError(t, db.MSet("a", strings.Repeat("ab", 1<<12)[1:], "b", strings.Repeat("b", 1<<14-1)))
	require.Len(t, must(db.LCS(store.LCSQuery{Key1: "a", Key2: "b"})).MatchString, 1<<12)
	must(db.Append("b", "b"))
	require.ErrorIs(t, errOf(db.LCS(store.LCSQuery{Key1: "a", Key2: "b"})), store.ErrLCSTooLarge)
	require.ErrorIs(t, errOf(db.LCS(store.LCSQuery{Len: true, Idx: true})), store.ErrInvalidArgument)
}
