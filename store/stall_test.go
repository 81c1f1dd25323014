package store_test

import (
	"bytes"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/portrait"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

// Work is counted in bytes allocated: encoding, copying or announcing items all show there.

// removals are the ways to lose the key "huge", beside one called "small".
var removals = map[string]func(db *store.DB, clock *manualClock){
	"Del":         func(db *store.DB, _ *manualClock) { must(db.Del("huge")) },
	"Del of two":  func(db *store.DB, _ *manualClock) { must(db.Del("small", "huge")) },
	"Set":         func(db *store.DB, _ *manualClock) { _ = db.Set("huge", "v", 0) },
	"SetEx":       func(db *store.DB, _ *manualClock) { must(db.SetArgs("huge", "v", store.SetArgs{XX: true})) },
	"MSet":        func(db *store.DB, _ *manualClock) { _ = db.MSet("huge", "v", "small", "v") },
	"Rename":      func(db *store.DB, _ *manualClock) { _ = db.Rename("small", "huge") },
	"Copy":        func(db *store.DB, _ *manualClock) { must(db.Copy("small", "huge", 0, true)) },
	"SUnionStore": func(db *store.DB, _ *manualClock) { must(db.SUnionStore("huge", "small")) },
	"ZUnionStore": func(db *store.DB, _ *manualClock) {
		must(db.ZUnionStore("huge", store.ZStore{Keys: []string{"small"}}))
	},
	"Restore":  func(db *store.DB, _ *manualClock) { _ = db.RestoreReplace("huge", 0, must(db.Dump("small"))) },
	"ExpireAt": func(db *store.DB, _ *manualClock) { must(db.ExpireAt("huge", time.Unix(1, 0))) },
	"FlushAll": func(db *store.DB, _ *manualClock) { _ = db.FlushAll() },
	"sweep": func(db *store.DB, clock *manualClock) {
		must(db.Expire("huge", time.Second))
		clock.advance(time.Minute)
		store.Sweep(db)
	},
	"eviction": func(db *store.DB, _ *manualClock) {
		must(db.Expire("huge", time.Hour))
		_ = db.Reconfigure(func(o *store.Options) { o.MaxKeys, o.Policy = 1, store.VolatileTTL })
	},
}

// hugeValues has a value of each large encoding, of which a snapshot takes at least 100 KB.
func hugeValues(t *testing.T) map[string]object.Value {
	db, values := open(t, store.Options{Now: new(manualClock).now}), map[string]object.Value{}
	for _, s := range shapes {
		if slices.Contains([]string{"appended string", "list", "hash with TTLs", "set", "sorted set", "stream"}, s.name) {
			s.fill(db, s.name, 6000, "twenty bytes of text")
			values[s.name], _, _ = db.Export(s.name)
		}
	}
	return values
}

func TestLosingAHugeValueDoesLittleUnderTheLock(t *testing.T) {
	testenv.SkipIfShort(t)
	const little = 48 << 10 // one buffer of the snapshot's, and a few small things
	for kind, value := range hugeValues(t) {
		for name, remove := range removals {
			if kind != "sorted set" && name != "Del" && name != "Set" { // the others differ from these in nothing that knows the type
				continue
			}
			for _, onRemove := range []func(store.Removal){nil, func(store.Removal) {}} {
				var clock manualClock
				db, _ := openJournaled(t, store.Options{Now: clock.now, LazyExpiry: true, OnRemove: onRemove, KeyspaceEvents: everyEvent})
				require.NoError(t, db.Import("huge", value, time.Time{}))
				must(db.SAdd("small", "member"))
				must(db.PSubscribe("*"))
				watch := must(db.Watch("huge"))
				var work int64
				measure := func(db *store.DB) { work = allocated(func() { remove(db, &clock) }) }

				var file bytes.Buffer
				w := must(rdb.NewWriter(&file, rdb.WriteOptions{}))
				require.NoError(t, store.SnapshotAround(db, w, func() {
					switch {
					case onRemove == nil:
						measure(db)
					case name != "sweep": // a callback waits for the snapshot, but only once the locks are released
						require.NoError(t, db.AtomicAll(func(tx *store.Tx) error {
							measure((*store.DB)(tx))
							return nil
						}))
					default:
						remove(db, &clock)
					}
				}))
				require.NoError(t, w.Close())

				assert.Less(t, work, int64(little), "%s, %s", name, kind)
				assert.True(t, watch.Spoiled(), name)
				saved, _, err := load(t, file.Bytes(), store.Options{Now: clock.now}).Export("huge")
				require.NoError(t, err, name)
				assert.Equal(t, value.Len(), saved.Len(), "%s: the snapshot has it all the same", name)
				require.NoError(t, db.Close())
			}
		}
	}
}

func TestASnapshotKeepsALargeValueWhoseMemoryIsWanted(t *testing.T) {
	for name, change := range map[string]func(*store.DB, string){
		"overwritten": func(db *store.DB, other string) { fill(t, db, 0, 8, other, 0) },
		"evicted":     func(db *store.DB, other string) { fill(t, db, 8, 10, other, 0) },
		"edited after a TTL": func(db *store.DB, _ string) {
			must(db.Expire(keyN(0), time.Hour))
			must(db.SetRange(keyN(0), 0, "edit"))
		},
	} {
		db := open(t, store.Options{MaxKeys: 8, Policy: store.AllKeysLRU})
		fill(t, db, 0, 8, strings.Repeat("a", 9000), 0)
		want := portrait.View{}.OfStore(t, db)
		var file bytes.Buffer
		w := must(rdb.NewWriter(&file, rdb.WriteOptions{}))
		require.NoError(t, store.SnapshotAround(db, w, func() { change(db, strings.Repeat("b", 9000)) }))
		require.NoError(t, w.Close())
		assert.Equal(t, want, portrait.View{}.OfStore(t, load(t, file.Bytes(), store.Options{})), name)
	}
}

func TestAFlushLooksAtNoKeyUnderTheLocks(t *testing.T) {
	testenv.SkipIfShort(t)
	const n = 20_000
	var heard atomic.Int64
	db := open(t, store.Options{OnRemove: func(store.Removal) { heard.Add(1) }})
	fill(t, db, 0, n, "value", 0)
	require.NoError(t, db.AtomicAll(func(tx *store.Tx) error {
		assert.Less(t, allocated(func() { _ = tx.FlushAll() }), int64(n*2))
		return nil
	}))
	assert.EqualValues(t, n, heard.Load())
}
