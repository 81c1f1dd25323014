package store_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

// openStocked returns a store of two shards, so that a megabyte of keys gives each a stock of records.
func openStocked(t testing.TB, opts store.Options) *store.DB {
	opts.MaxKeys = 512
	db := open(t, opts)
	require.NoError(t, db.Reconfigure(func(o *store.Options) { o.MaxKeys = 0 }))
	fill(t, db, 0, 1000, strings.Repeat("v", 1000), 0)
	return db
}

// A hashOwner edits hashes that nobody else does. Each value starts with its field, so any reader can check it.
type hashOwner struct {
	*rand.Rand
	db    *store.DB
	name  string
	model map[string]map[string]string
}

func (o *hashOwner) key() string { return fmt.Sprint("hash:", o.name, o.IntN(12)) }

// play makes one change, and returns the key that may have been affected.
func (o *hashOwner) play() string {
	key, other, field := o.key(), o.key(), fmt.Sprint("f", o.IntN(80))
	switch h, move := o.model[key], o.IntN(200); {
	case move < 110 || len(h) == 0:
		if h == nil {
			o.model[key] = map[string]string{}
		}
		o.model[key][field] = field + strings.Repeat(o.name, o.IntN(60))
		must(o.db.HSet(key, field, o.model[key][field]))
	case move < 180:
		delete(h, field)
		must(o.db.HDel(key, field))
	case move < 184:
		must(o.db.HExpire(key, time.Hour, field))
	case move < 188:
		must(o.db.Expire(key, time.Hour))
	case move < 192:
		must(o.db.Persist(key))
	case move < 194 && key != other:
		o.model[other] = maps.Clone(h)
		must(o.db.Copy(key, other, 0, true))
	case move < 198 && key != other:
		o.model[key], o.model[other] = nil, h
		must(o.db.Move(key, 1))
		must(must(o.db.Select(1)).Move(key, 0))
		must(0, o.db.Rename(key, other))
	default:
		o.model[key] = nil
		must(o.db.Del(key))
	}
	return key
}

func assertWholeHash(t *testing.T, key string, value object.Value) {
	if h, ok := value.(*object.Hash); ok {
		assert.Regexp(t, `^hash:[a-z]\d+$`, key)
		for field, text := range h.All() {
			if strings.TrimRight(text, key[5:6]) != field {
				t.Errorf("%s has %q = %q", key, field, text)
			}
		}
	}
}

func TestRecycledRecordsBelongToOneKey(t *testing.T) {
	for _, stocked := range []bool{false, true} {
		var heard removalLog
		opts, opener := store.Options{OnRemove: heard.add}, open
		if stocked {
			opts.MaxMemory, opener = 64<<20, openStocked
		}
		db := opener(t, opts)
		var (
			done  atomic.Bool
			saver sync.WaitGroup
			files [][]byte
		)
		saver.Go(func() {
			for !done.Load() {
				var file bytes.Buffer
				assert.NoError(t, writeSnapshot(context.Background(), db, &file, func() {}))
				files = append(files[max(len(files)-2, 0):], file.Bytes())
			}
		})
		parallel(3, func(w int) {
			o := hashOwner{rand.New(rand.NewPCG(1, uint64(w))), db, "xyz"[w : w+1], map[string]map[string]string{}}
			for range scaled(6000) {
				if key := o.play(); !maps.Equal(o.model[key], must(db.HGetAll(key))) {
					t.Errorf("%s differs from its model", key)
					return
				}
			}
		})
		done.Store(true)
		saver.Wait()
		require.NoError(t, store.Audit(db))
		removals := heard.take()
		require.NotEmpty(t, removals)
		for _, r := range removals {
			assertWholeHash(t, r.Key, r.Object)
		}
		for _, file := range files {
			saved := load(t, file, store.Options{})
			for _, key := range must(saved.Keys("hash:*")) {
				value, _, _ := saved.Export(key)
				assertWholeHash(t, key, value)
			}
		}
	}
}

func TestAccountsHoldWithStocks(t *testing.T) {
	for _, policy := range []store.Policy{store.NoEviction, store.Adaptive} {
		db := openStocked(t, store.Options{MaxMemory: 2 << 20, Policy: policy})
		parallel(3, func(w int) {
			for p, i := newPlayer(db, w, 200), 0; i < scaled(6000); i++ {
				if _, err := p.play(plainMoves); !isRoutine(err, store.ErrOOM) {
					t.Errorf("%v: %v", policy, err)
				}
			}
		})
		require.NoError(t, store.Audit(db))
	}
}

// A loaded store has no records in stock, and overwriting a string that was read takes one.
func TestStocksStayWithinTheLimit(t *testing.T) {
	const keys = 8000
	value := func(i int) string { return strings.Repeat("v", i%480) }
	source := open(t, store.Options{})
	for i := range keys {
		require.NoError(t, source.Set(keyN(i), value(i), 0))
	}
	var file bytes.Buffer
	require.NoError(t, writeSnapshot(context.Background(), source, &file, func() {}))
	for _, policy := range []store.Policy{store.NoEviction, store.AllKeysLRU} {
		db := open(t, store.Options{MaxKeys: 512, Policy: policy})
		require.NoError(t, db.Reconfigure(func(o *store.Options) { o.MaxKeys = 0 }))
		loadInto(t, db, file.Bytes())
		limit := db.Stats().UsedMemory + 1000
		require.NoError(t, db.Reconfigure(func(o *store.Options) { o.MaxMemory = limit }))
		for i := range keys {
			if _, err := db.Get(keyN(i)); err == nil {
				require.NoError(t, db.Set(keyN(i), value(i), 0))
			}
		}
		require.NoError(t, store.Audit(db))
		assert.LessOrEqual(t, db.Stats().UsedMemory, limit, policy)
	}
}
