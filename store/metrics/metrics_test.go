package metrics_test

import (
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/cache"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/metrics"
)

func open(tb testing.TB, opts store.Options) *store.DB {
	tb.Helper()
	db, err := store.Open(opts)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = db.Close() })
	return db
}

func do(t *testing.T, db *store.DB, line string) {
	t.Helper()
	_, err := command.Do(t.Context(), db, strings.Fields(line)...)
	require.NoError(t, err)
}

// scrape names each sample by its metric, without the prefix, and its labels' values.
func scrape(t *testing.T, collectors ...prometheus.Collector) map[string]float64 {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(collectors...)
	families, err := registry.Gather()
	require.NoError(t, err)
	samples := map[string]float64{}
	for _, f := range families {
		for _, m := range f.GetMetric() {
			name := strings.SplitN(f.GetName(), "_", 3)[2:]
			for _, label := range m.GetLabel() {
				name = append(name, label.GetValue())
			}
			samples[strings.Join(name, " ")] = m.GetGauge().GetValue() + m.GetCounter().GetValue()
		}
	}
	return samples
}

type fixedStats cache.Stats

func (s fixedStats) Stats() cache.Stats { return cache.Stats(s) }

func TestNamesAreConventionalAndDocumented(t *testing.T) {
	doc, err := os.ReadFile("doc.go")
	require.NoError(t, err)
	storeDoc, cacheDoc, _ := strings.Cut(string(doc), "# A cache")
	for doc, c := range map[string]prometheus.Collector{
		storeDoc: metrics.NewStoreCollector(open(t, store.Options{MaxMemory: 1 << 20, MaxKeys: 10}), nil),
		cacheDoc: metrics.NewCacheCollector(fixedStats{}, nil),
	} {
		problems, err := testutil.CollectAndLint(c)
		require.NoError(t, err)
		assert.Empty(t, problems)
		for sample := range scrape(t, c) {
			assert.Regexp(t, `(\t|, )`+strings.Fields(sample)[0]+`\b`, doc)
		}
	}
}

func TestCache(t *testing.T) {
	stats := fixedStats{Entries: 1, Cost: 2, Hits: 3, Misses: 4, Loads: 5, LoadErrors: 6, Guarded: 7, Evictions: 8, Expirations: 9}
	assert.Equal(t, map[string]float64{
		"entries": 1, "cost": 2, "hits_total": 3, "misses_total": 4, "loads_total": 5,
		"load_errors_total": 6, "guarded_misses_total": 7, "evictions_total": 8, "expirations_total": 9,
	}, scrape(t, metrics.NewCacheCollector(stats, nil)))
}

func TestStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, store.Options{})
		other, err := db.Select(3)
		require.NoError(t, err)
		for _, line := range []string{
			"SET a 1 EX 1", "SET b 1 EX 100", "HSETEX h EX 1 FIELDS 2 f 1 g 1", "HSETEX h EX 100 FIELDS 1 k 1", "RPUSH l x",
		} {
			do(t, other, line)
		}
		go func() { _, _ = command.Do(t.Context(), db, "BLPOP", "x", "y", "0") }()
		time.Sleep(2 * time.Second)
		do(t, db, "GET b")
		require.NoError(t, db.ResetStats())

		c := metrics.NewStoreCollector(db, nil)
		got := scrape(t, c)
		assert.Subset(t, got, map[string]float64{
			"keys 0": 0, "keys 3": 3, "expiring_keys 3": 1, "expiring_hashes 3": 1, "blocked_callers": 1, "blocked_keys": 2,
			"expired_keys_total": 1, "expired_fields_total": 2, "misses_total": 1, "compacting": 0,
		})
		for _, absent := range []string{"keys 1", "max_keys", "memory_max_bytes"} {
			assert.NotContains(t, got, absent)
		}
		require.NoError(t, db.Close())
		assert.Equal(t, 1.0, scrape(t, c)["misses_total"], "a closed store can still be scraped")
	})
}

// TestCountersOutliveResets keeps its own counts, while resets fall between the scrapes.
func TestCountersOutliveResets(t *testing.T) {
	const maxKeys = 50
	db := open(t, store.Options{MaxKeys: maxKeys, MaxMemory: 1 << 20, Policy: store.Adaptive})
	c, random := metrics.NewStoreCollector(db, nil), rand.New(rand.NewPCG(1, 2))
	var hits, misses float64
	for step := 1; step <= 5000; step++ {
		key := strconv.Itoa(random.IntN(4 * maxKeys))
		if _, err := db.Get(key); err == nil {
			hits++
		} else {
			misses++
			require.NoError(t, db.Set(key, "v", time.Hour))
		}
		if random.IntN(200) == 0 {
			require.NoError(t, db.ResetStats())
		}
		if step%500 == 0 {
			got, parts := scrape(t, c), 0.0
			for _, part := range []string{"data", "tables", "expiry", "history", "fixed"} {
				parts += got["memory_part_bytes "+part]
			}
			require.Subset(t, got, map[string]float64{
				"hits_total": hits, "misses_total": misses, "evicted_keys_total": misses - maxKeys,
				"keys 0": maxKeys, "max_keys": maxKeys, "memory_max_bytes": 1 << 20, "memory_used_bytes": parts,
			})
		}
	}
}

func TestLabels(t *testing.T) {
	a, b := open(t, store.Options{}), open(t, store.Options{})
	do(t, b, "SET k v")
	got := scrape(t, metrics.NewStoreCollector(a, prometheus.Labels{"store": "a"}), metrics.NewStoreCollector(b, prometheus.Labels{"store": "b"}))
	assert.Subset(t, got, map[string]float64{"keys 0 a": 0, "keys 0 b": 1})

	for _, labels := range []prometheus.Labels{{"db": "x"}, {"": "x"}, {"store": "\xff"}} {
		assert.Error(t, prometheus.NewRegistry().Register(metrics.NewStoreCollector(a, labels)), labels)
	}
}

func BenchmarkScrape(b *testing.B) {
	for _, keys := range []int{100, 1_000_000} {
		b.Run(strconv.Itoa(keys), func(b *testing.B) {
			db := open(b, store.Options{})
			for i := range keys {
				require.NoError(b, db.Set(strconv.Itoa(i), "v", 0))
			}
			c, samples := metrics.NewStoreCollector(db, nil), make(chan prometheus.Metric, 1000)
			for b.Loop() {
				for c.Collect(samples); len(samples) > 0; {
					<-samples
				}
			}
		})
	}
}
