package cache

import (
	"context"
	"errors"
	"time"
)

// Load returns a key's value, from the cache or else from load, and stores it.
//
// Callers that miss one key share one call of the first one's loader. Each waits only as long as its own
// context allows. The loader's context has the first caller's values but not its deadline, and ends when
// every caller has left. An error reaches them all and is not stored, but for [ErrNotFound] under
// NotFoundTTL; a panic reaches them as a [*PanicError]. A value too large to store is still returned.
//
// A loader may load other keys with the context that it was given. If that would have it wait for itself, it gets [ErrCycle].
func (c *Cache[K, V]) Load(ctx context.Context, key K, load func(ctx context.Context, key K) (V, error)) (V, error) {
	value, s, hash := c.lookup(key, absent)
	switch s {
	case fresh:
		return value, nil
	case absent:
		return value, ErrNotFound
	case missing:
		return c.loadMissing(ctx, hash, key, load)
	}
	if load != nil && !c.source.isOpen() {
		if b := c.refresh(ctx, nil, hash, key); b != nil {
			c.detach(b, func() { c.runOne(b, load) })
		}
	}
	return value, nil
}

func (c *Cache[K, V]) loadMissing(ctx context.Context, hash uint64, key K, load func(context.Context, K) (V, error)) (value V, err error) {
	if load == nil {
		return value, errNilFunc
	}
	own := new(struct { // one allocation
		batch[K, V]
		flight flight[K, V]
		list   [1]*flight[K, V]
	})
	b := &own.batch
	b.flights = own.list[:0]
	c.initBatch(ctx, b, false)
	value, f, err := c.board(b, &own.flight, hash, key)
	switch {
	case f == nil:
		return value, err
	case f.batch != b:
	case b.inline:
		c.runOne(b, load)
		return c.result(f)
	default:
		c.detach(b, func() { c.runOne(b, load) })
	}
	if err := c.await(ctx, f); err != nil {
		if c.leave(f, err); f.batch == b {
			c.orphan(b)
		}
		return value, err
	}
	return c.result(f)
}

func (c *Cache[K, V]) runOne(b *batch[K, V], load func(context.Context, K) (V, error)) {
	c.run(b, func() (err error) {
		f := b.flights[0]
		f.value, err = load(&b.job, f.key)
		f.found = true
		return err
	})
}

// board joins the flight of a key that was missing, or else launches spare as part of b. With no flight, it has the answer.
func (c *Cache[K, V]) board(b *batch[K, V], spare *flight[K, V], hash uint64, key K) (none V, f *flight[K, V], err error) {
	if !c.usable(key) {
		return none, nil, errKey
	}
	if err := b.parent.Err(); err != nil {
		return none, nil, err
	}
	barred := c.filter != nil && c.filter.bars(hash)
	sh := c.lock(hash)
	defer sh.lock.Unlock()
	if c.closed.Load() {
		return none, nil, ErrClosed
	}
	if value, stamp := c.storage.Peek(sh, hash, key); stamp != nil { // a load may have ended since
		if s := c.judge(stamp); s == absent {
			return none, nil, ErrNotFound
		} else if s >= due {
			return value, nil, nil
		}
	}
	switch f = sh.loading(hash, key); {
	case f != nil:
		f.join()
	case barred:
		sh.counts.guarded++
		return none, nil, ErrNotFound
	default:
		f = spare
		c.launch(sh, b, f, hash, key)
	}
	return none, f, nil
}

// refresh adds a key to a background batch, which it makes if need be, unless the key is being loaded or needs no load any more.
func (c *Cache[K, V]) refresh(ctx context.Context, b *batch[K, V], hash uint64, key K) *batch[K, V] {
	sh := c.shardOf(hash)
	lane := sh.lock.RLock()
	busy := sh.loading(hash, key) != nil
	if lane.Unlock(); busy { // as most readers of a hot key find
		return b
	}
	if b == nil {
		b = new(batch[K, V])
		c.initBatch(ctx, b, true)
	}
	sh.lock.Lock()
	defer sh.lock.Unlock()
	if _, s := c.storage.Peek(sh, hash, key); s != nil && !s.absent() && c.judge(s) != fresh && sh.loading(hash, key) == nil && !c.closed.Load() {
		c.launch(sh, b, new(flight[K, V]), hash, key)
	}
	if len(b.flights) == 0 {
		return nil
	}
	return b
}

// result returns the answer to a flight, or under StaleOnError, what the cache still has.
func (c *Cache[K, V]) result(f *flight[K, V]) (none V, err error) {
	if f.err == nil {
		return f.value, nil
	}
	if c.windows.fallback == 0 || errors.Is(f.err, ErrNotFound) || isPanic(f.err) {
		return none, f.err
	}
	sh := c.shardOf(f.hash)
	lane := sh.lock.RLock()
	value, s := c.storage.Peek(sh, f.hash, f.key)
	usable := s != nil && c.judge(s) != missing && !s.absent()
	if usable {
		c.touch(s, f.hash)
	}
	if lane.Unlock(); !usable {
		return none, f.err
	}
	c.complain(f.key, f.err)
	return value, nil
}

// SetLoadTTL is for a loader, with the context that it was given: it sets the TTL of what the loader is about to return for
// a key. 0 means that a value never expires, and less that nothing is stored. It does the same for the write of
// [Cache.WriteThrough], and anywhere else nothing.
func (c *Cache[K, V]) SetLoadTTL(ctx context.Context, key K, ttl time.Duration) {
	j, hash := jobOf(ctx, &c.source), c.hash(key)
	sh := c.lock(hash)
	defer sh.lock.Unlock()
	if f := sh.loading(hash, key); f != nil && &f.batch.job == j {
		f.ttl, f.ownTTL = ttl, true
	}
	if queue := sh.writers(hash, key); queue != nil && ctx.Value(queue) != nil {
		queue.ttl = ttl
	}
}
