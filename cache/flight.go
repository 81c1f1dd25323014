package cache

import (
	"context"
	"time"
)

// flight is one key's load, or with no batch, the queue of its write-throughs. It lies in its shard until it ends.
type flight[K comparable, V any] struct {
	key   K
	hash  uint64
	batch *batch[K, V]

	// The loader's goroutine sets these, and waiters read the value only after an answer with no error.
	value         V
	cost          uint32
	found, tooBig bool

	// The shard's lock guards the rest.
	defeated bool // the key has changed since it began
	answered bool
	waiters  int32
	ttl      time.Duration
	ownTTL   bool
	err      error
	done     chan struct{} // made for the first who has to wait
}

// find returns the first of a key's flights that match accepts, or nil.
func (sh *shard[K, V]) find(hash uint64, key K, match func(*flight[K, V]) bool) *flight[K, V] {
	if sh.flights.Len() == 0 {
		return nil
	}
	if f := sh.flights.Find(hash, func(f **flight[K, V]) bool { return (*f).key == key && match(*f) }); f != nil {
		return *f
	}
	return nil
}

// loading returns the load of a key that a caller may join.
func (sh *shard[K, V]) loading(hash uint64, key K) *flight[K, V] {
	return sh.find(hash, key, func(f *flight[K, V]) bool { return f.batch != nil && !f.defeated })
}

// writers returns the queue of a key's write-throughs, or nil.
func (sh *shard[K, V]) writers(hash uint64, key K) *flight[K, V] {
	return sh.find(hash, key, func(f *flight[K, V]) bool { return f.batch == nil })
}

// defeat keeps what is in flight for a key from being stored.
func (sh *shard[K, V]) defeat(hash uint64, key K) {
	sh.find(hash, key, func(f *flight[K, V]) bool { f.defeated = true; return false })
}

// ground takes a flight out of its shard.
func (sh *shard[K, V]) ground(f *flight[K, V]) {
	sh.flights.Delete(f.hash, func(other **flight[K, V]) bool { return *other == f })
}

// answer wakes the waiters, unless they have had an answer.
func (f *flight[K, V]) answer(err error) {
	if !f.answered {
		f.answered, f.defeated, f.err = true, true, err
		if f.done != nil {
			close(f.done)
		}
	}
}

// join adds a caller who will [Cache.await] the flight.
func (f *flight[K, V]) join() {
	if f.waiters++; f.done == nil {
		f.done = make(chan struct{})
	}
}

// await waits for the answer to a flight that the caller has joined. After an error, the caller must leave it.
func (c *Cache[K, V]) await(ctx context.Context, f *flight[K, V]) error {
	select {
	case <-f.done:
		return nil
	default:
	}
	if loader := jobOf(ctx, nil); loader != nil {
		if !loader.waitFor(&f.batch.job) {
			return ErrCycle
		}
		defer loader.stopWaitingFor(&f.batch.job)
		if c.source.slots != nil && c.source.inLoader(ctx) {
			f.batch.hurry()
		}
	}
	select {
	case <-f.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// leave takes a caller off a flight. A load that nobody waits for frees its key, and is cancelled.
func (c *Cache[K, V]) leave(f *flight[K, V], why error) {
	sh := c.lock(f.hash)
	defer sh.lock.Unlock()
	if f.waiters--; f.waiters == 0 && !f.answered {
		sh.counts.loads, sh.counts.loadErrors = sh.counts.loads+1, sh.counts.loadErrors+1
		f.answer(why)
		sh.ground(f)
		if f.batch.wanted.Add(-1) == 0 {
			f.batch.abort(why)
		}
	}
}
