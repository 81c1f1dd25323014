package cache

import "context"

// WriteThrough has write put a value in the source, and then caches it. Calls for one key take turns, so the
// cache and the source end on the same value. If write fails or panics, if the value is too large, or if the key
// is set or deleted meanwhile, the source's value is in doubt and the key is deleted instead. The error is that
// of write; or else write has not run, because ctx ended or the cache was closed before its turn.
func (c *Cache[K, V]) WriteThrough(ctx context.Context, key K, value V, write func(ctx context.Context, key K, value V) error) error {
	switch {
	case write == nil:
		return errNilFunc
	case !c.usable(key):
		return errKey
	}
	cost, tooBig := c.weigh(key, value)
	queue := c.enqueue(key)
	if err := c.takeTurn(ctx, queue); err != nil {
		c.dequeue(c.lock(queue.hash), queue)
		return err
	}
	c.filter.add(queue.hash)
	written := false
	defer func() { c.endTurn(queue, value, cost, written && tooBig == nil) }()
	err := write(context.WithValue(ctx, queue, true), key, value)
	written = err == nil
	return err
}

// enqueue joins a key's queue of writers. Whoever fills its channel has the turn.
func (c *Cache[K, V]) enqueue(key K) *flight[K, V] {
	hash := c.hash(key)
	sh := c.lock(hash)
	defer sh.lock.Unlock()
	queue := sh.writers(hash, key)
	if queue == nil {
		queue = &flight[K, V]{key: key, hash: hash, done: make(chan struct{}, 1)}
		sh.flights.Insert(hash, queue)
	}
	queue.waiters++
	return queue
}

// dequeue leaves a queue, and unlocks its shard.
func (c *Cache[K, V]) dequeue(sh *shard[K, V], queue *flight[K, V]) []removal[K, V] {
	if queue.waiters--; queue.waiters == 0 {
		sh.ground(queue)
	}
	return sh.release()
}

func (c *Cache[K, V]) takeTurn(ctx context.Context, queue *flight[K, V]) error {
	if ctx.Value(queue) != nil {
		return ErrCycle
	}
	select {
	case queue.done <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	case <-c.chores.stopping:
		return ErrClosed
	}
	err := ctx.Err()
	if c.closed.Load() {
		err = ErrClosed
	}
	if err != nil {
		<-queue.done
		return err
	}
	sh := c.lock(queue.hash)
	queue.defeated, queue.ttl = false, c.opts.TTL
	sh.lock.Unlock()
	return nil
}

func (c *Cache[K, V]) endTurn(queue *flight[K, V], value V, cost uint32, certain bool) {
	var removed []removal[K, V]
	sh := c.lock(queue.hash)
	for {
		if !certain || queue.defeated || queue.ttl < 0 || c.closed.Load() {
			c.storage.Drop(sh, queue.hash, queue.key)
			break
		}
		if c.storage.Put(sh, queue.hash, queue.key, value, c.termsFor(queue.ttl, cost)) {
			break
		}
		sh.giveWay(&removed)
	}
	sh.defeat(queue.hash, queue.key)
	<-queue.done
	c.report(append(removed, c.dequeue(sh, queue)...))
	if c.tracker.RefitDue() {
		c.learn()
	}
}
