package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func BenchmarkTypedGet(b *testing.B)      { typedWork(b, getting) }
func BenchmarkTypedSet(b *testing.B)      { typedWork(b, setting) }
func BenchmarkTypedSetEvict(b *testing.B) { typedWork(b, evicting) }
func BenchmarkTypedLoad(b *testing.B)     { typedWork(b, loading) }

// A task is what is timed. Keys are drawn beforehand, and one value serves for all, so that only the cache allocates.
type task int

const (
	getting  task = iota // every key is there, under a limit a quarter above their number
	setting              // likewise
	evicting             // keys never seen before, into a full cache
	loading              // Zipf over ten times the limit, through a full cache, with a loader that does nothing
)

// A keyKind makes keys and values from ids.
type keyKind[K typedKey] struct {
	name       string
	key, value func(id uint32) K
}

var (
	stringKeys = keyKind[string]{
		"string",
		func(id uint32) string { return text(id, usualSize.key) },
		func(id uint32) string { return text(id, usualSize.value) },
	}
	intKeys = keyKind[int64]{"int", func(id uint32) int64 { return int64(id) }, func(id uint32) int64 { return int64(id) }}
)

func typedCounts() []count {
	if testing.Short() {
		return []count{10_000}
	}
	return []count{10_000, 1_000_000}
}

func typedWork(b *testing.B, t task) {
	for _, n := range typedCounts() {
		stringKeys.time(b, t, n)
		intKeys.time(b, t, n)
	}
}

func (k keyKind[K]) fill(c CacheOf[K, K], first uint32, n int) {
	for i := range uint32(n) {
		if c.Set(k.key(first+i), k.value(i)); i%settleEvery == 0 {
			c.Settle()
		}
	}
	c.Settle()
}

// A typedTrial is one cache, filled for one task.
type typedTrial[K typedKey] struct {
	keyKind[K]
	task  task
	keys  int
	cache CacheOf[K, K]
	load  loadFunc[K]
	draws uint64 // so far
	used  uint32 // ids given to unique keys
}

func (k keyKind[K]) time(b *testing.B, t task, n count) {
	dists := map[task][]string{getting: {"uniform", "zipf"}, setting: {"uniform"}, evicting: {"unique"}, loading: {"zipf"}}[t]
	for _, impl := range typedImpls[K]() {
		trial := typedTrial[K]{keyKind: k, task: t, keys: int(n), used: strangers}
		for _, dist := range dists {
			for _, procs := range slices.Compact([]int{1, runtime.GOMAXPROCS(0)}) {
				run(b, fmt.Sprintf("key=%s/keys=%v/dist=%s/procs=%d", k.name, n, dist, procs), impl.name, func(b *testing.B) {
					if trial.cache == nil {
						trial.open(impl)
					}
					trial.time(b, dist, procs)
				})
			}
		}
		if trial.cache != nil {
			trial.cache.Close()
		}
	}
}

type missCounter struct{}

func (t *typedTrial[K]) open(impl typedImpl[K]) {
	switch value := t.value(0); t.task {
	case evicting:
		t.cache = impl.open(Config{MaxKeys: t.keys})
		t.fill(t.cache, 0, t.keys+t.keys/4)
	case loading:
		t.cache, t.load = impl.loading(Config{MaxKeys: t.keys}, func(ctx context.Context, _ K) (K, error) {
			if misses, ok := ctx.Value(missCounter{}).(*int64); ok {
				*misses++
			}
			return value, nil
		})
		t.fill(t.cache, strangers, t.keys)
		t.work(t.draw("zipf", max(t.keys, 200_000)))
	default:
		t.cache = impl.open(Config{MaxKeys: t.keys + t.keys/4})
		t.fill(t.cache, 0, t.keys)
	}
}

// draw gives every cache the same keys, none of which shares memory with a stored one.
func (t *typedTrial[K]) draw(dist string, n int) []K {
	t.draws++
	rng, among := rand.New(rand.NewPCG(t.draws, 0)), t.keys
	if t.task == loading {
		among *= 10
	}
	next := map[string]func() uint32{
		"uniform": func() uint32 { return rng.Uint32N(uint32(among)) },
		"zipf":    zipf(among, rng),
		"unique":  func() uint32 { t.used++; return t.used },
	}[dist]
	keys := make([]K, n)
	for i := range keys {
		keys[i] = t.key(next())
	}
	return keys
}

func (t *typedTrial[K]) time(b *testing.B, dist string, procs int) {
	draws := make([][]K, procs)
	for i := range draws {
		draws[i] = t.draw(dist, (b.N+procs-1)/procs)
	}
	if t.cache.Settle(); b.N > 1 {
		runtime.GC()
	}
	var wg sync.WaitGroup
	var misses atomic.Int64
	b.ReportAllocs()
	b.ResetTimer()
	for _, keys := range draws {
		wg.Go(func() { misses.Add(t.work(keys)) })
	}
	wg.Wait()
	b.StopTimer()
	b.ReportMetric(100-100*float64(misses.Load())/float64(b.N), "hit%")
}

func (t *typedTrial[K]) work(keys []K) (misses int64) {
	switch c, value := t.cache, t.value(1); t.task {
	case getting:
		for _, key := range keys {
			if _, ok := c.Get(key); !ok {
				misses++
			}
		}
	case loading:
		counter := new([16]int64) // a cache line of its own
		ctx := context.WithValue(context.Background(), missCounter{}, &counter[8])
		for _, key := range keys {
			must(t.load(ctx, key))
		}
		return counter[8]
	default:
		for _, key := range keys {
			c.Set(key, value)
		}
	}
	return misses
}

func BenchmarkTypedBytes(b *testing.B) {
	for _, n := range memoryCounts() {
		stringKeys.weigh(b, n)
		intKeys.weigh(b, n)
	}
}

// weigh counts all that a full cache holds: keys, values and eviction history too.
func (k keyKind[K]) weigh(b *testing.B, n count) {
	for _, state := range []struct {
		name  string
		ttl   time.Duration
		turns int
	}{{"filled", 0, 1}, {"ttl", time.Hour, 1}, {"evicting", 0, 2}} {
		for _, impl := range typedImpls[K]()[:2] {
			heapBytes(b, fmt.Sprintf("key=%s/keys=%v/kind=%s", k.name, n, state.name), impl.name, int(n), func() closer {
				c := impl.open(Config{MaxKeys: int(n), TTL: state.ttl})
				k.fill(c, 0, state.turns*int(n))
				return c
			})
		}
	}
}

func BenchmarkTypedHitRatio(b *testing.B) {
	hitRatios(b, []Impl{
		{Name: "marrow", Open: func(c Config) Cache { return openTyped[string](c) }},
		{Name: "store", Open: func(c Config) Cache { return openMarrow(c) }},
	})
}

func TestTypedAdaptersLoadEachKeyOnce(t *testing.T) {
	for _, impl := range typedImpls[int64]() {
		loads := 0
		c, load := impl.loading(Config{MaxKeys: 10_000, Sync: true}, func(_ context.Context, key int64) (int64, error) { loads++; return -key, nil })
		for i := range int64(20) {
			assert.Equal(t, -(i % 10), must(load(t.Context(), i%10)), impl.name)
		}
		assert.Equal(t, 10, loads, impl.name)
		c.Close()
	}
}
