package bench

import (
	"context"
	"fmt"
	"hash/maphash"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/marrow/marrow/lock"
)

// A keyedMutex is the least that locks a name: it has no lease, fence, deadline or order of arrival.
type keyedMutex struct {
	seed   maphash.Seed
	shards [64]struct {
		sync.Mutex
		names map[string]*countedMutex
	}
}

type countedMutex struct {
	sync.Mutex
	users int
}

func newKeyedMutex() *keyedMutex {
	k := &keyedMutex{seed: maphash.MakeSeed()}
	for i := range k.shards {
		k.shards[i].names = map[string]*countedMutex{}
	}
	return k
}

func (k *keyedMutex) lock(name string) (unlock func()) {
	shard := &k.shards[maphash.String(k.seed, name)%uint64(len(k.shards))]
	shard.Lock()
	m := shard.names[name]
	if m == nil {
		m = new(countedMutex)
		shard.names[name] = m
	}
	m.users++
	shard.Unlock()
	m.Lock()
	return func() {
		m.Unlock()
		shard.Lock()
		if m.users--; m.users == 0 {
			delete(shard.names, name)
		}
		shard.Unlock()
	}
}

func BenchmarkLock(b *testing.B) {
	for _, names := range []count{10_000, 1} {
		for _, procs := range slices.Compact([]int{1, runtime.GOMAXPROCS(0)}) {
			compare(b, fmt.Sprintf("names=%v/procs=%d", names, procs), []string{"marrow", "keyed_mutex"}, func(*testing.B) []figures {
				locks, keyed, keys := must(lock.New(lock.Options{})), newKeyedMutex(), draw("uniform", int(names), usualSize.key, 1)
				defer func() { _ = locks.Close() }()
				rounds, _ := pace(3, 0)
				return interleave(rounds, func() figures {
					return timeCalls(keys, procs, func(name string) bool {
						return must(locks.Mutex(name).Lock(context.Background())).Unlock() == nil
					})
				}, func() figures {
					return timeCalls(keys, procs, func(name string) bool { keyed.lock(name)(); return true })
				})
			})
		}
	}
}
