package inspect_test

import (
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/store"
)

// fill adds an item to a key of each type.
func fill(t testing.TB, db *store.DB, item string) {
	must(db.HSet("hash", item, item))
	must(db.SAdd("set", item))
	must(db.ZAdd("zset", store.Z{Score: float64(len(item)), Member: item}))
	must(db.RPush("list", item))
	must(db.Append("raw", item))
	must(db.PFAdd("hll", item))
	must(db.BFAdd("bloom", item))
	must(db.XAdd(store.XAddArgs{Stream: "stream", Values: []string{item, item}}))
	require.NoError(t, db.Set("string", item, time.Hour))
}

var filled = []string{"hash", "set", "zset", "list", "raw", "hll", "bloom", "stream", "string"}

func factOf(p inspect.Picture, name string) string {
	for _, f := range p.Facts {
		if f.Name == name {
			return f.Value
		}
	}
	return ""
}

func TestKeyAgreesWithTheStore(t *testing.T) {
	db := must(open(t, store.Options{}).Select(3))
	for _, item := range append([]string{"1", "two"}, hostile...) {
		fill(t, db, item)
		for _, key := range filled {
			p := must(inspect.Key(db, key))
			require.Equal(t, `"`+key+`" is a `+must(db.Type(key))+" ("+must(db.ObjectEncoding(key))+")", p.Title)
			require.Equal(t, strconv.FormatInt(must(db.MemoryUsage(key)), 10)+" bytes", strings.ReplaceAll(factOf(p, "memory"), ",", ""))
		}
	}
	for _, key := range filled {
		checkRenderings(t, must(inspect.Key(db, key)))
		value, _, err := db.Export(key)
		require.NoError(t, err)
		assert.NotEmpty(t, inspect.Value(value).Figures, key)
	}
	assert.Equal(t, "sparse", factOf(must(inspect.Key(db, "hll")), "HyperLogLog"))
}

func TestKeyShowsFieldDeadlines(t *testing.T) {
	db := open(t, store.Options{})
	must(db.HSet("h", "f", "v"))
	must(db.HExpire("h", time.Minute, "f"))
	assert.Contains(t, must(inspect.Key(db, "h")).String(), "deadline 0 @")
	must(db.HSet("h", "long", strings.Repeat("x", 100)))
	assert.Regexp(t, `"f" +2030-01-01T12:01:00Z`, must(inspect.Key(db, "h")).String())
}

func TestKeyLeavesNoTrace(t *testing.T) {
	var elapsed atomic.Int64
	db := open(t, store.Options{MaxKeys: 100, Policy: store.AllKeysLRU, Now: func() time.Time { return noon.Add(time.Duration(elapsed.Load())) }})
	fill(t, db, "item")
	elapsed.Add(int64(time.Minute))
	stats := db.Stats()
	for _, key := range filled {
		must(inspect.Key(db, key))
	}
	_, err := inspect.Key(db, "missing")
	require.ErrorIs(t, err, store.ErrNotFound)
	assert.Equal(t, stats, db.Stats())
	assert.Equal(t, time.Minute, must(db.ObjectIdleTime("hash")))

	elapsed.Add(int64(time.Hour))
	_, err = inspect.Key(db, "string")
	require.ErrorIs(t, err, store.ErrNotFound)
	require.NoError(t, db.Close())
	_, err = inspect.Key(db, "hash")
	require.ErrorIs(t, err, store.ErrClosed)
}

func TestKeyShowsARehash(t *testing.T) {
	db := open(t, store.Options{})
	rehashing := func() string { return factOf(must(inspect.Key(db, "h")), "rehashing") }
	for i := 0; i < 600 || rehashing() == ""; i++ {
		require.Less(t, i, 2000)
		must(db.HSet("h", strconv.Itoa(i), "v"))
	}
	progress := rehashing()
	assert.Equal(t, progress, rehashing(), "drawing moves no bucket")
	assert.Contains(t, must(inspect.Key(db, "h")).String(), "New array")
}

func TestLargeKeysCostLittle(t *testing.T) {
	db := open(t, store.Options{})
	huge := strings.Repeat("\x00<", 1<<19)
	fill(t, db, huge)
	for i := range 600 {
		fill(t, db, strconv.Itoa(i)+huge[:100])
	}
	require.NoError(t, db.Set("string", huge, 0))
	require.NoError(t, db.Set("frozen", huge, 0))
	must(db.Expire("frozen", time.Hour))
	require.NoError(t, db.Set(huge, "v", 0))
	for _, key := range append([]string{"frozen", huge}, filled...) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		p := must(inspect.Key(db, key))
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(256<<10), p.Title)
		assert.Less(t, strings.Count(p.String(), "\n"), 100, p.Title)
		assert.Less(t, len(p.Mermaid()), 50_000, "Mermaid refuses more: %s", p.Title)
	}
}

func TestPicturesOutlastWrites(t *testing.T) {
	db := open(t, store.Options{})
	fill(t, db, "first")
	first := must(inspect.Key(db, "string"))
	text := first.String()
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := range 200 {
			fill(t, db, strconv.Itoa(10000+i))
		}
	})
	for i := range 27 {
		assert.NotEmpty(t, must(inspect.Key(db, filled[i%len(filled)])).String())
	}
	writer.Wait()
	assert.Equal(t, text, first.String())
}

func BenchmarkKey(b *testing.B) {
	for _, n := range []int{1000, 1_000_000} {
		db := open(b, store.Options{})
		for i := range n {
			fill(b, db, "item:"+strconv.Itoa(i))
		}
		for _, key := range filled {
			b.Run(key+"/"+strconv.Itoa(n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					must(inspect.Key(db, key))
				}
			})
		}
	}
}
