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
	cost, err := c.weigh(key, value)
	if err != nil {
		return err
	}
	hash, terms := c.hash(key), c.termsFor(ttl, cost)
	if c.filter != nil {
		c.filter.add(hash)
	}
	for {
		sh := c.lock(hash)
		if c.closed.Load() {
			sh.lock.Unlock()
			return ErrClosed
		}
		sh.defeat(hash, key)
		stored := c.storage.put(sh, hash, key, value, terms)
		if c.unlock(sh); stored {
			break
		}
		runtime.Gosched()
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
	if c.filter != nil {
		c.filter.add(hash)
	}
	sh := c.lock(hash)
	sh.defeat(hash, key)
	wasLive := c.storage.drop(sh, hash, key)
	c.unlock(sh)
	return wasLive
}

// DeleteTwice deletes a key now, and again after a delay. It is for a source that is read
// through a replica: the second delete removes what was loaded before the replica caught up.
func (c *Cache[K, V]) DeleteTwice(key K, delay time.Duration) {
	c.chores.after(delay, func() { c.Delete(key) })
	c.Delete(key)
}
