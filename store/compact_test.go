package store_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/portrait"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

// fillThinned stores a small and a large value of each shape, named after it, and deletes most of their items.
func fillThinned(db *store.DB, large int) {
	for _, s := range shapes {
		for key, n := range map[string]int{s.name: large, "small " + s.name: 20} {
			s.fill(db, key, n, "ten bytes.")
			s.thin(db, key, n)
		}
	}
}

// facts describes what a portrait leaves out of each key, without using any.
func facts(db *store.DB) map[string]string {
	all := map[string]string{}
	for _, key := range must(db.Keys("*")) {
		all[key] = fmt.Sprint(must(db.ObjectEncoding(key)), must(db.ObjectFreq(key)), must(db.ObjectIdleTime(key)))
	}
	return all
}

func TestCompactChangesNothingThatCanBeSeen(t *testing.T) {
	var clock manualClock
	db, log := openJournaled(t, store.Options{Now: clock.now, Policy: store.AllKeysLFU, KeyspaceEvents: everyEvent})
	fillThinned(db, max(scaled(1500), 200))
	fill(t, db, 0, 500, "a lent string", time.Hour)
	lent := []string{must(db.Get(keyN(1))), must(db.HGet("hash", keyN(0))), must(db.ZRange("sorted set", 0, 0))[0]}
	copies := strings.Join(lent, " ")
	want := portrait.View{}.OfStore(t, db)
	watch, events := must(db.Watch(must(db.Keys("*"))...)), must(db.PSubscribe("*"))
	clock.advance(10 * time.Second)
	wantFacts, units, before := facts(db), len(log.units), db.Stats()

	freed := must(db.Compact(t.Context()))

	after := db.Stats()
	assert.Positive(t, freed)
	assert.Equal(t, []int64{before.UsedMemory - freed, 1, freed}, []int64{after.UsedMemory, after.Compactions, after.CompactedBytes})
	assert.Equal(t, []int64{before.Changes, before.Hits}, []int64{after.Changes, after.Hits})
	assert.Equal(t, wantFacts, facts(db))
	assert.Equal(t, want, portrait.View{}.OfStore(t, db))
	assert.Len(t, log.units, units)
	assert.False(t, watch.Spoiled())
	must(db.Publish("first", ""))
	assert.Equal(t, "first", must(events.Receive(t.Context())).Channel)
	require.NoError(t, store.Audit(db))

	require.NoError(t, db.Set(keyN(1), "another string", time.Hour))
	assert.Equal(t, copies, strings.Join(lent, " "))
	clock.advance(3 * time.Hour)
	store.Sweep(db)
	assert.Zero(t, db.Stats().VolatileKeys+db.Stats().Databases[0].VolatileHashes)
}

// A twin that is never compacted is the model.
func TestCompactBetweenWrites(t *testing.T) {
	large := max(scaled(600), 100)
	for seed := range uint64(max(scaled(4), 1)) {
		var clock manualClock
		opts := store.Options{Now: clock.now, Encodings: tightEncodings}
		opts.Encodings.ListCompressDepth, opts.Encodings.StreamNodeMaxEntries = int(seed%2), 3+200*int(seed/2)
		db, twin, random := openOneShard(t, opts), open(t, opts), rand.New(rand.NewPCG(1, seed))
		fillThinned(db, large)
		fillThinned(twin, large)
		write := func() {
			s, other, i, dice := shapes[random.IntN(len(shapes))], shapes[random.IntN(len(shapes))], random.IntN(2*large), random.IntN(600)
			for _, db := range []*store.DB{db, twin} {
				switch {
				case dice == 0:
					_ = db.Rename(s.name, other.name)
				case dice == 1:
					require.NoError(t, db.SwapDB(0, 1))
				case dice < 40:
					_, _ = db.LPopCount(s.name, 5)
					_, _ = db.ZPopMin(s.name, 5)
					_, _ = db.XTrimMinID(s.name, entryID(i/8))
				case dice < 300 && s.drop != nil:
					s.drop(db, s.name, i)
				default:
					s.put(db, s.name, i, "new")
				}
			}
		}
		for range 3 {
			must(store.CompactAround(db, 0, write))
			require.NoError(t, store.Audit(db))
			require.Equal(t, portrait.View{}.OfStore(t, twin), portrait.View{}.OfStore(t, db), "seed %d", seed)
		}
	}
}

func TestCompactBesideASnapshotAndAScan(t *testing.T) {
	var clock manualClock
	opts := store.Options{Now: clock.now}
	db := open(t, opts)
	fillThinned(db, max(scaled(2000), 400))
	fill(t, db, 0, 4000, "value", 0)
	want := portrait.View{}.OfStore(t, db)

	var file bytes.Buffer
	w := must(rdb.NewWriter(&file, rdb.WriteOptions{}))
	done := make(chan error)
	require.NoError(t, store.SnapshotAround(db, w, func() { go func() { done <- errOf(db.Compact(t.Context())) }() }))
	require.NoError(t, <-done)
	require.NoError(t, w.Close())
	assert.Equal(t, want, portrait.View{}.OfStore(t, load(t, file.Bytes(), opts)))

	for i := range 2000 {
		must(db.Del(keyN(i)))
	}
	var seen []string
	for key := range db.KeysSeq("key:*") {
		if seen = append(seen, key); len(seen) == 200 {
			assert.Positive(t, must(db.Compact(t.Context())))
		}
	}
	assert.Len(t, seen, 2000)
	file.Reset()
	require.NoError(t, writeSnapshot(t.Context(), db, &file, func() {}))
	assert.Equal(t, portrait.View{}.OfStore(t, db), portrait.View{}.OfStore(t, load(t, file.Bytes(), opts)), "compacted values load")
}

func TestCompactLeavesLittleMoreThanAFreshCopy(t *testing.T) {
	testenv.SkipIfShort(t)
	const n = 10_000
	for _, s := range shapes {
		if s.drop == nil && !strings.Contains(s.name, "list") || strings.Contains(s.name, "filter") || strings.Contains(s.name, "groups") {
			continue
		}
		db := open(t, s.options())
		s.fill(db, "thinned", n, "a value of about the usual size")
		s.thin(db, "thinned", n)
		for i := range n {
			if !doomed(i) {
				s.put(db, "fresh", i, "a value of about the usual size")
			}
		}
		steps := 0
		must(store.CompactAround(db, 0, func() { steps++ }))
		limit := must(db.MemoryUsage("fresh")) * 11 / 10
		if s.name == "stream" {
			limit = limit * 3 / 2 // its nodes keep their bounds
		}
		assert.LessOrEqual(t, must(db.MemoryUsage("thinned")), limit, s.name)
		assert.Greater(t, steps, 64+20, "%s: besides those between shards", s.name)
	}
}

func heapInUse() int64 {
	testenv.LiveHeap()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapInuse)
}

func TestCompactFreesTheSpansThatSurvivorsHold(t *testing.T) {
	testenv.SkipIfShort(t)
	const n = 30_000
	value := strings.Repeat("v", 200)
	for name, s := range map[string]shape{
		"keys":   plainKeys,
		"fields": {put: setField, drop: dropField},
		"members": {
			put: func(db *store.DB, key string, i int, text string) {
				_, _ = db.ZAdd(key, store.Z{Score: float64(i), Member: text + keyN(i)})
			},
			drop: func(db *store.DB, key string, i int) { _, _ = db.ZRem(key, value+keyN(i)) },
		},
	} {
		db, before := open(t, store.Options{}), heapInUse()
		s.fill(db, "big", n, value)
		s.thin(db, "big", n)
		scattered := heapInUse() - before
		must(db.Compact(t.Context()))
		assert.Less(t, heapInUse()-before, scattered/3, name)
		require.NoError(t, db.Close())
	}
}

func TestCompactLeavesAFollowerWhatHasExpired(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, primary, _ := openFollower(t)
		fill(t, primary, 0, 4000, "value", time.Second)
		for i := range 2000 {
			must(primary.Del(keyN(i)))
		}
		time.Sleep(time.Minute)
		assert.Positive(t, must(db.Compact(t.Context())))
		assert.Equal(t, 2000, countPresent(primary, 4000))
		require.NoError(t, store.Audit(db))
	})
}

func TestCompactStops(t *testing.T) {
	db := open(t, store.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, errOf(db.Compact(ctx)), context.Canceled)
	require.NoError(t, db.AtomicAll(func(tx *store.Tx) error {
		assert.ErrorIs(t, errOf((*store.DB)(tx).Compact(t.Context())), store.ErrInvalidArgument)
		return nil
	}))
	require.ErrorIs(t, errOf(store.CompactAround(db, 0, func() { _ = db.Close() })), store.ErrClosed)
	assert.Zero(t, db.Stats().Compactions)
}

func TestAutoCompactFollowsShrinkage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 8000
		db := open(t, store.Options{AutoCompact: true})
		passesAfterDeleting := func(from, to int) int64 {
			for i := from; i < to; i++ {
				must(db.Del(keyN(i)))
			}
			time.Sleep(time.Minute)
			return db.Stats().Compactions
		}
		fill(t, db, 0, n, strings.Repeat("v", 1000), 0)
		assert.Zero(t, passesAfterDeleting(0, n/5))
		assert.EqualValues(t, 1, passesAfterDeleting(n/5, n/3))
		assert.EqualValues(t, 1, passesAfterDeleting(n/3, n/3+100))

		require.NoError(t, db.Reconfigure(func(o *store.Options) { o.AutoCompact = false }))
		assert.EqualValues(t, 1, passesAfterDeleting(n/3, n-100))
		require.NoError(t, db.Reconfigure(func(o *store.Options) { o.AutoCompact = true }))
		assert.EqualValues(t, 2, passesAfterDeleting(0, 0), "it makes up for what went while it was off")
		require.NoError(t, store.Audit(db))
	})
}

// Each of these alone is simple. In a row, they pass one pinned value from hand to hand.
func TestASnapshotOutlastsAnyRunOfChangesAndCompactions(t *testing.T) {
	testenv.SkipIfShort(t)
	meddle := func(r store.Removal) {
		switch v := r.Object.(type) {
		case *object.Set:
			v.Add("meddled")
		case *object.Hash:
			v.Delete(keyN(0))
		}
	}
	for seed, onRemove := range []func(store.Removal){nil, meddle, nil, meddle} {
		var clock manualClock
		db, random := open(t, store.Options{Now: clock.now, OnRemove: onRemove}), rand.New(rand.NewPCG(2, uint64(seed)))
		for _, s := range shapes {
			s.fill(db, s.name, 500, "ten bytes.")
		}
		want := portrait.View{}.OfStore(t, db)
		change := func() {
			s, other := shapes[random.IntN(len(shapes))], shapes[random.IntN(len(shapes))]
			switch random.IntN(12) {
			case 0, 1, 2:
				must(db.Expire(s.name, time.Hour))
			case 3:
				must(db.Persist(s.name))
			case 4:
				_ = db.Rename(s.name, other.name)
			case 5:
				_, _ = db.Copy(s.name, other.name, 0, true)
			case 6:
				must(db.Del(s.name))
			case 7:
				require.NoError(t, db.Set(s.name, "new", 0))
			case 8:
				_, _ = db.Move(s.name, 1)
			default:
				s.put(db, s.name, random.IntN(600), "new")
			}
		}
		var file bytes.Buffer
		w := must(rdb.NewWriter(&file, rdb.WriteOptions{}))
		require.NoError(t, store.SnapshotAround(db, w, func() {
			must(store.CompactAround(db, 0, change))
			require.NoError(t, store.Audit(db))
			require.NoError(t, db.FlushAll())
		}))
		require.NoError(t, w.Close())
		require.Equal(t, want, portrait.View{}.OfStore(t, load(t, file.Bytes(), store.Options{Now: clock.now})), "seed %d", seed)
	}
}
