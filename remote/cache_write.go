package remote

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/marrow/marrow/cache"
)

// Set stores a value in both levels, and has the other instances drop theirs. Of two Sets at once, the later to reach
// Redis wins everywhere. That need not be the later to reach the source, so where writers of a key race, use [Cache.Delete].
// After an error, the key is deleted instead, as Delete does it.
func (c *Cache[V]) Set(ctx context.Context, key string, value V) error {
	return c.SetWithTTL(ctx, key, value, c.opts.TTL)
}

// SetWithTTL is [Cache.Set] with a TTL for this value. One that is not above zero is a [cache.ErrInvalid], and changes nothing.
func (c *Cache[V]) SetWithTTL(ctx context.Context, key string, value V, ttl time.Duration) error {
	if ttl <= 0 {
		return cacheInvalid("the TTL is not above zero")
	}
	body, err := c.encode(value)
	if err != nil {
		return errors.Join(err, c.Delete(ctx, key))
	}
	// Another instance's message during the turn may be of an earlier write or a later one, so it leaves no local copy.
	err = c.local.WriteThrough(ctx, key, value, func(ctx context.Context, _ string, _ V) error {
		ttl := c.opts.jittered(ttl)
		unheard, deadline := c.unheardSince(), time.Now().Add(ttl)
		err := c.write(ctx, key, body, ttl)
		c.local.SetLoadTTL(ctx, key, c.opts.localTTL(deadline, unheard))
		return err
	})
	if err != nil {
		return c.postpone(key, err)
	}
	return nil
}

// Delete removes a key from Redis and from every instance, and keeps the loads that have begun from being stored.
// Call it after changing the source. After an error, even that of ctx, this instance no longer gives the old
// value, but others may: it keeps trying in the background until Redis has taken the delete, or until Close.
func (c *Cache[V]) Delete(ctx context.Context, key string) error {
	if err := c.write(ctx, key, "", 0); err != nil {
		return c.postpone(key, err)
	}
	c.forget(key)
	return nil
}

// Clear is [Cache.Delete] for every key, though not at one moment. It scans all the keys of every
// primary, and may miss one whose slot moves meanwhile.
func (c *Cache[V]) Clear(ctx context.Context) error {
	if c.open.Err() != nil {
		return cache.ErrClosed
	}
	defer c.forgetAll()
	err := c.far.clear(ctx)
	if err != nil {
		c.debts.addAll(c.serial.Add(1))
		c.chores.Ring()
		return fmt.Errorf("remote: clearing the cache failed, and will be retried: %w", err)
	}
	return nil
}

// write stores a body in Redis, or with none deletes the key, and tells the others.
func (c *Cache[V]) write(ctx context.Context, key, body string, ttl time.Duration) error {
	if c.open.Err() != nil {
		return cache.ErrClosed
	}
	defer c.changes.of(key).Add(1)
	n := notice{from: c.id, serial: c.serial.Add(1), set: body != "", key: key}
	replies, err := c.far.run(ctx, cacheWrite, c.far.writing(n, body, ttl, ""))
	if err != nil {
		c.debts.doubt(n.serial)
		return err
	}
	epoch, _ := replies[0].Text()
	c.debts.written(key, n.serial, epoch)
	return nil
}

// postpone owes Redis the delete of a key. The debt comes first, so that no load that outlives forget reads the old entry.
func (c *Cache[V]) postpone(key string, err error) error {
	if c.open.Err() != nil {
		return cache.ErrClosed
	}
	c.debts.add(key, c.serial.Add(1))
	c.forget(key)
	c.chores.Ring()
	return fmt.Errorf("remote: invalidating %q failed, and will be retried: %w", key, err)
}
