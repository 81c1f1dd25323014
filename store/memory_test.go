package store_test

import (
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
)

// scaled shrinks a size for -short, which is how the race detector is run.
func scaled(n int) int {
	if testing.Short() {
		return n / 16
	}
	return n
}

func TestLiveHeapFollowsMaxMemory(t *testing.T) {
	testenv.SkipIfShort(t)
	for _, tc := range []struct {
		limit  int
		policy store.Policy
	}{{64 << 20, store.Adaptive}, {1 << 20, store.Adaptive}, {2 << 20, store.VolatileLRU}} {
		large := strings.Repeat("v", tc.limit/100)
		before := testenv.LiveHeap()
		db := open(t, store.Options{MaxMemory: int64(tc.limit), Policy: tc.policy})
		next := 0
		// Ten times the limit in all. A key costs about 60 bytes besides its value.
		for _, size := range []int{1, 100, 5000, len(large), 10} {
			n := 2 * tc.limit / (size + 60)
			fill(t, db, next, next+n, large[:size], time.Hour)
			next += n
			assert.InEpsilon(t, tc.limit, testenv.LiveHeap()-before, 0.05, "%+v, values of %d bytes", tc, size)
			assert.LessOrEqual(t, db.Stats().UsedMemory, int64(tc.limit))
		}
		runtime.KeepAlive(large)
	}
}

func TestMemoryComesBack(t *testing.T) {
	testenv.SkipIfShort(t)
	const n = 1_000_000
	for name, empty := range map[string]func(*store.DB){
		"deleted": func(db *store.DB) {
			for i := range n {
				must(db.Del(keyN(i)))
			}
		},
		"expired": func(*store.DB) { time.Sleep(2 * time.Hour) },
		"flushed": func(db *store.DB) { require.NoError(t, db.FlushDB()) },
		"closed":  func(db *store.DB) { require.NoError(t, db.Close()) },
	} {
		synctest.Test(t, func(t *testing.T) {
			db := open(t, store.Options{})
			before := testenv.LiveHeap()
			fill(t, db, 0, n, "a value of some thirty-two bytes", time.Hour)
			assert.InEpsilon(t, testenv.LiveHeap()-before, db.Stats().UsedMemory, 0.03, name)
			empty(db)
			assert.Less(t, testenv.LiveHeap()-before, int64(64<<10), name)
		})
	}
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	db := open(t, store.Options{MaxKeys: 1000, Policy: store.Adaptive})
	buf, long := make([]byte, 0, 64), strings.Repeat("v", 1000)
	require.NoError(t, db.MSet("short", "value", "long", long, "counter", "1", "unread", "12345"))
	require.NoError(t, db.Set("volatile", "value", time.Hour))
	for name, op := range map[string]func(){
		"Get":         func() { must(db.Get("short")) },
		"Get long":    func() { must(db.Get("long")) },
		"Get TTL":     func() { must(db.Get("volatile")) },
		"Get missing": func() { _, _ = db.Get("missing") },
		"Incr":        func() { must(db.Incr("counter")) },
		"SetBytes and AppendGet": func() {
			buf = must(db.AppendGet(buf[:0], "unread"))
			_ = db.SetBytes("unread", buf, 0)
		},
	} {
		assert.Zero(t, testing.AllocsPerRun(100, op), name)
	}
}
