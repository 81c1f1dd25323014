package cache

import (
	"encoding/binary"
	"fmt"
	"iter"
	"sync"

	"github.com/marrow/marrow/bloom"
	"github.com/marrow/marrow/internal/mem"
)

// Guard keeps loads of keys that do not exist from the source, with a Bloom filter of those that do. It lets
// every key through until it is seeded. After that, a Load of a key that was never seeded, added, set, deleted,
// written or loaded is [ErrNotFound], 99 times in 100 without a load. Past Options.GuardKeys it grows.
type Guard[K comparable, V any] struct{ cache *Cache[K, V] }

// Guard returns the cache's guard, which Options.GuardKeys turns on.
func (c *Cache[K, V]) Guard() Guard[K, V] { return Guard[K, V]{c} }

// Add says that the source has a key, such as a row made elsewhere. It also forgets a remembered ErrNotFound, and defeats a load that may end in one.
func (g Guard[K, V]) Add(key K) {
	c, hash := g.cache, g.cache.hash(key)
	c.filter.add(hash)
	sh := c.lock(hash)
	defer sh.lock.Unlock()
	if f := sh.loading(hash, key); f != nil {
		f.defeated = true
	}
	if _, s := c.storage.Peek(sh, hash, key); s != nil && s.absent() {
		c.storage.Drop(sh, hash, key)
	}
}

// Seed adds every key of the source, while the cache is in use, and then has the guard start
// refusing others. If keys yields an error, Seed returns it and the guard does not start.
func (g Guard[K, V]) Seed(keys iter.Seq2[K, error]) error {
	f := g.cache.filter
	if f == nil {
		return invalid("Seed needs GuardKeys")
	}
	f.mu.RLock()
	lifts := f.lifts
	f.mu.RUnlock()
	for key, err := range keys {
		if err != nil {
			return err
		}
		if g.cache.closed.Load() {
			return ErrClosed
		}
		g.Add(key)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seeded = f.seeded || f.lifts == lifts
	return nil
}

// Lift lets every key through again, until a Seed that begins after it has ended. It is for when news of keys may have been missed.
func (g Guard[K, V]) Lift() {
	if f := g.cache.filter; f != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.seeded = false
		f.lifts++
	}
}

// filter holds the hashes of the keys that may exist.
type filter struct {
	mu     sync.RWMutex
	known  *bloom.Scalable
	seeded bool
	lifts  int
}

func newFilter(keys int) (*filter, error) {
	if keys == 0 {
		return nil, nil
	}
	known, err := bloom.NewScalable(keys, 0.01)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", invalid("GuardKeys"), err)
	}
	return &filter{known: known}, nil
}

// add does nothing without a guard.
func (f *filter) add(hash uint64) {
	if f != nil {
		f.insert(hash)
	}
}

func (f *filter) insert(hash uint64) {
	key := mem.String(binary.LittleEndian.AppendUint64(make([]byte, 0, 8), hash))
	f.mu.RLock()
	known := f.known.Contains(key)
	if f.mu.RUnlock(); !known {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.known.Add(key)
	}
}

func (f *filter) bars(hash uint64) bool {
	key := mem.String(binary.LittleEndian.AppendUint64(make([]byte, 0, 8), hash))
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.seeded && !f.known.Contains(key)
}
