package cache

import (
	"runtime"
	"time"
)

// Set stores a value with the cache's TTL, evicting others if it must, and defeats a load of the key as Delete does.
// If it returns nil, the value can be read at once and the bounds hold. If it returns [ErrTooLarge],
// [ErrClosed], or [ErrInvalid] for a key that does not equal itself, nothing has changed.
func (c *Cache[K, V]) Set(key K, value V) error { return c.SetWithTTL(key, value, c.opts.TTL) }

// SetWithTTL is [Cache.Set] with a TTL for this value. 0 means that it never expires, and less is an [ErrInvalid].
func (c *Cache[K, V]) SetWithTTL(key K, value V, ttl time.Duration) error {
	if ttl < 0 {
		return errNegativeTTL
	}
	if !c.usable(key) {
		return errKey
	}
	var t terms
	if c.opts.Cost != nil {
		var err error
		if t.cost, err = c.weigh(key, value); err != nil {
			return err
		}
	}
	if ttl > 0 {
		t = c.expiring(ttl, t.cost)
	}
	return c.set(key, value, t)
}

func (c *Cache[K, V]) set(key K, value V, t terms) error {
	hash := c.hash(key)
	c.filter.add(hash)
	for sh := c.shardOf(hash); ; runtime.Gosched() {
		if sh.lock.Lock(); c.closed.Load() {
			sh.lock.Unlock()
			return ErrClosed
		}
		if sh.flights.Len() > 0 {
			sh.defeat(hash, key)
		}
		var stored bool
		if c.plain != nil {
			stored = c.plain.Put(sh, hash, key, value, t) // which saves the interface's two calls
		} else {
			stored = c.storage.Put(sh, hash, key, value, t)
		}
		if len(sh.removed) == 0 {
			sh.lock.Unlock()
		} else {
			c.unlock(sh)
		}
		if stored {
			break
		}
	}
	if c.tracker.RefitDue() {
		c.learn()
	}
	return nil
}

// Delete forgets all that the cache knows of a key, and reports whether it had a live value. Call it after
// changing the source. A load in flight is defeated: those who already wait get its result, but that
// is not stored, and a later Load starts afresh. The [Guard] lets the key through from now on.
func (c *Cache[K, V]) Delete(key K) bool {
	hash := c.hash(key)
	c.filter.add(hash)
	sh := c.lock(hash)
	sh.defeat(hash, key)
	wasLive := c.storage.Drop(sh, hash, key)
	c.unlock(sh)
	return wasLive
}

// DeleteTwice deletes a key now, and again after a delay. It is for a source that is read
// through a replica: the second delete removes what was loaded before the replica caught up.
func (c *Cache[K, V]) DeleteTwice(key K, delay time.Duration) {
	c.chores.after(delay, func() { c.Delete(key) })
	c.Delete(key)
}
