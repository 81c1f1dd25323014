package bench

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
)

// BenchmarkTwoReaders counts the Gets of two goroutines, and of one. A Go map, with no lock, shows what the machine allows.
func BenchmarkTwoReaders(b *testing.B) {
	for _, keys := range []count{10e3, manyItems() / 10} {
		s := &shape{work: work{loop: get}, keys: keys, size: usualSize, streams: map[string][2]stream{}}
		caches := sync.OnceValue(func() (both [2]Cache) {
			both = [2]Cache{s.open(implNamed("marrow")), s.open(implNamed("map"))}
			b.Cleanup(both[0].Close)
			runtime.GC()
			return both
		})
		for _, dist := range []string{"uniform", "zipf"} {
			compare(b, fmt.Sprintf("keys=%v/dist=%s", keys, dist), []string{"marrow", "one_goroutine"}, func(*testing.B) []figures {
				ours, bare := caches()[0], caches()[1]
				rounds, length := pace(7, 40*time.Millisecond)
				rates := interleave(rounds, s.readers(ours, dist, 2, length), s.readers(ours, dist, 1, length),
					s.readers(bare, dist, 2, length), s.readers(bare, dist, 1, length))
				rates[0]["x-for-a-map"] = rates[2]["Mreads/s"] / rates[3]["Mreads/s"]
				return rates
			})
		}
	}
}

func implNamed(name string) Impl {
	return impls[slices.IndexFunc(impls, func(impl Impl) bool { return impl.Name == name })]
}

// readers returns a round in which so many goroutines read until the time is up.
func (s *shape) readers(cache Cache, dist string, goroutines int, length time.Duration) func() figures {
	return func() figures {
		workers := make([]worker, goroutines)
		for i := range workers {
			workers[i] = s.worker(cache, dist, 0)
		}
		var wg sync.WaitGroup
		start := time.Now()
		for i := range workers {
			wg.Go(func() {
				for time.Since(start) < length {
					get(&workers[i], 1000)
				}
			})
		}
		wg.Wait()
		var gets int64
		for i := range workers {
			gets += workers[i].gets
		}
		return figures{"Mreads/s": float64(gets) / time.Since(start).Seconds() / 1e6}
	}
}
