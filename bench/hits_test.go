package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/internal/trace"
)

// shortTrace is the largest file, in bytes, that -short replays.
const shortTrace = 200 << 10

func BenchmarkHitRatio(b *testing.B) { hitRatios(b, impls) }

func hitRatios(b *testing.B, impls []Impl) {
	for _, path := range must(filepath.Glob(filepath.Join(testenv.Data(b, "traces"), "*.txt*"))) {
		if testing.Short() && must(os.Stat(path)).Size() > shortTrace {
			continue
		}
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		load := sync.OnceValues(func() ([]string, int) { return readTrace(path) })
		for _, percent := range []int{1, 5, 20} {
			for _, impl := range impls {
				if impl.Bare || impl.Inexact || impl.OnlyTTL {
					continue
				}
				run(b, fmt.Sprintf("trace=%s/limit=%d%%", name, percent), impl.Name, func(b *testing.B) {
					requests, distinct := load()
					sum := 0.0
					for b.Loop() {
						sum += hitRatio(impl, requests, max(distinct*percent/100, 1))
					}
					report(b, sum/float64(b.N), "hit%")
				})
			}
		}
	}
}

func readTrace(path string) (requests []string, distinct int) {
	file := must(os.Open(path))
	defer func() { check(file.Close()) }()
	seen := map[string]bool{}
	for key, err := range trace.Keys(file) {
		request := string(must(key, err))
		requests, seen[request] = append(requests, request), true
	}
	return requests, len(seen)
}

// hitRatio runs on one core, because the peers' lossy buffers make their ratios depend on the
// number of cores.
func hitRatio(impl Impl, requests []string, limit int) float64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	cache, hits := impl.Open(Config{MaxKeys: limit, Sync: true}), 0
	defer cache.Close()
	for _, key := range requests {
		if _, ok := cache.Get(key); ok {
			hits++
		} else {
			cache.Set(key, "value")
		}
	}
	return 100 * float64(hits) / float64(len(requests))
}
