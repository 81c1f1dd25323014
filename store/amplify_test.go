package store_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

// allocated returns the bytes that fn allocates.
func allocated(fn func()) int64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	fn()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}

func TestNamingALargeValueOftenDoesNotMultiplyIt(t *testing.T) {
	const size, mentions = 128 << 10, 200
	db, large := openWithGroup(t, store.Options{}), strings.Repeat("x", size)
	often := func(name string) []string { return slices.Repeat([]string{name}, mentions) }

	must(db.SetRange("edited", 0, large))
	must(db.HSet("hash", "f", large))
	must(db.HSet("long field", large, large+large))
	must(db.SAdd("set", large))
	must(db.ZAdd("zset", store.Z{Member: large}))
	for i := range size / 32 {
		must(db.SAdd("many", keyN(i)))
		must(db.ZAdd("many scored", store.Z{Member: keyN(i)}))
	}
	id := must(db.XAdd(store.XAddArgs{Stream: "s", Values: []string{"f", large}}))
	must(db.XReadGroup(t.Context(), asConsumer("ann")))

	for name, call := range map[string]func() int{
		"MGet":        func() int { return len(must(db.MGet(often("edited")...))[mentions-1].Value) },
		"HMGet":       func() int { return len(must(db.HMGet("hash", often("f")...))[mentions-1].Value) },
		"HRandField":  func() int { return len(must(db.HRandField("long field", -mentions))[mentions-1]) },
		"SRandMember": func() int { return len(must(db.SRandMemberN("set", -mentions))[mentions-1]) },
		"ZRandMember": func() int { return len(must(db.ZRandMember("zset", -mentions))[mentions-1]) },
		"SUnion":      func() int { return 32 * len(must(db.SUnion(often("many")...))) },
		"ZUnion":      func() int { return 32 * len(must(db.ZUnion(store.ZStore{Keys: often("many scored")}))) },
		"XClaim": func() int {
			claim := store.XClaimArgs{Stream: "s", Group: "g", Consumer: "bob", Messages: slices.Repeat([]store.XID{id}, mentions)}
			return len(must(db.XClaim(claim))[mentions-1].Values[1])
		},
	} {
		assert.Less(t, allocated(func() { assert.Equal(t, size, call(), name) }), int64(16*size), name)
	}
}

func TestReadOfOneStreamManyTimesOverIsRefused(t *testing.T) {
	db := openWithGroup(t, store.Options{})
	must(db.XAdd(store.XAddArgs{Stream: "s", Values: []string{"f", strings.Repeat("x", 1<<20)}}))
	must(db.XReadGroup(t.Context(), asConsumer("ann")))
	read := func(mentions int) (plain, grouped error) {
		a := asConsumer("ann")
		a.Streams, a.From = slices.Repeat(a.Streams, mentions), slices.Repeat([]store.XStart{store.XAfter(store.XID{})}, mentions)
		return errOf(db.XRead(t.Context(), store.XReadArgs{Streams: a.Streams, From: a.From})), errOf(db.XReadGroup(t.Context(), a))
	}
	plain, grouped := read(40)
	require.NoError(t, plain)
	require.NoError(t, grouped)
	plain, grouped = read(1100)
	assert.ErrorIs(t, plain, store.ErrInvalidArgument)
	assert.ErrorIs(t, grouped, store.ErrInvalidArgument)
}
