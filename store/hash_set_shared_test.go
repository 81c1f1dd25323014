package store_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

func TestWritesThatAddNothingEvictNothing(t *testing.T) {
	large := strings.Repeat("x", 50_000)
	failures := map[string]error{"LSet out of range": store.ErrIndexOutOfRange, "HIncrBy of a word": store.ErrNotInteger}
	for name, write := range map[string]func(*store.DB) error{
		"LSet out of range":     func(db *store.DB) error { return db.LSet("l", 5, large) },
		"HIncrBy of a word":     func(db *store.DB) error { return errOf(db.HIncrBy("h", large, 1)) },
		"LSet of the same size": func(db *store.DB) error { return db.LSet("l", 0, large) },
		"LInsert with no pivot": func(db *store.DB) error { return errOf(db.LInsertAfter("l", "none", large)) },
		"HSet of the same size": func(db *store.DB) error { return errOf(db.HSet("h", large, large)) },
		"HSetNX of a field":     func(db *store.DB) error { return errOf(db.HSetNX("h", large, large)) },
		"SAdd of a member":      func(db *store.DB) error { return errOf(db.SAdd("s", large)) },
		"ZIncrBy of a member":   func(db *store.DB) error { return errOf(db.ZIncrBy("z", 1, large)) },
		"ZAddXX of a stranger":  func(db *store.DB) error { return errOf(db.ZAddXX("z", store.Z{Member: large + "?"})) },
	} {
		t.Run(name, func(t *testing.T) {
			const limit = 1 << 20
			db := open(t, store.Options{MaxMemory: limit, Policy: store.AllKeysLRU})
			must(db.RPush("l", large))
			must(db.HSet("h", large, large))
			must(db.SAdd("s", large))
			must(db.ZAdd("z", store.Z{Member: large}))
			for i := 0; db.Stats().UsedMemory < limit-10_000; i++ {
				fill(t, db, i, i+1, large[:1000], 0)
			}
			require.ErrorIs(t, write(db), failures[name])
			assert.Zero(t, db.Stats().EvictedKeys)
			assert.NoError(t, store.Audit(db))
		})
	}
}

func TestUpdatesOfCollectionsDoNotAllocate(t *testing.T) {
	if testing.Short() {
		t.Skip("short runs are for the race detector, under which a sync.Pool drops what it is given at random")
	}
	db := open(t, store.Options{MaxMemory: 1 << 20, Policy: store.AllKeysLRU})
	must(db.RPush("l", "a"))
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		must(db.HSet("h", "f", "v"))
		must(db.HSetNX("h", "f", "v"))
		must(db.HIncrBy("h", "n", 0))
		must(db.SAdd("s", "a"))
		must(db.ZAdd("z", store.Z{Member: "a"}))
		must(0, db.LSet("l", 0, "b"))
	}))
}

// A nil slice would be null in JSON.
func TestEmptyRepliesAreNotNil(t *testing.T) {
	db := open(t, store.Options{})
	inputs := store.ZStore{Keys: []string{"k"}}
	for i, reply := range []any{
		must(db.LRange("k", 0, -1)), must(db.LPosCount("k", "v", 0, store.LPosArgs{})),
		must(db.HKeys("k")), must(db.HGetAll("k")), must(db.HRandField("k", 1)),
		must(db.SMembers("k")), must(db.SInter("k")), must(db.SPopN("k", 1)), must(db.SRandMemberN("k", 1)),
		must(db.ZRange("k", 0, -1)), must(db.ZRangeWithScores("k", 0, -1)), must(db.ZPopMin("k")),
		must(db.ZRandMember("k", 1)), must(db.ZUnion(inputs)), must(db.ZInterWithScores(inputs)),
	} {
		assert.NotNil(t, reply, i)
		assert.Empty(t, reply, i)
	}
}
