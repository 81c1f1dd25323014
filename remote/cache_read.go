package remote

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/cache"
)

var errOvertaken = errors.New("remote: the key changed while it was read")

// Get returns a key's value from the local level or else from Redis. A failure of Redis is a miss, which Local.OnError hears of.
// The error is that of ctx, or [cache.ErrClosed]. A local hit allocates nothing.
func (c *Cache[V]) Get(ctx context.Context, key string) (value V, found bool, err error) {
	if value, found = c.local.Get(key); found {
		return value, true, nil
	}
	return c.getFar(ctx, key)
}

func (c *Cache[V]) getFar(ctx context.Context, key string) (none V, found bool, err error) {
	if c.open.Err() != nil {
		return none, false, cache.ErrClosed
	}
	changes := c.changes.of(key)
	seen, unheard := changes.Load(), c.unheardSince()
	if !c.mayRead(key) {
		return none, false, ctx.Err()
	}
	entries, err := c.far.fetch(ctx, c.far.reading(key))
	if err != nil {
		c.failed(ctx, key, err)
		return none, false, ctx.Err()
	}
	value, found, _ := c.decode(key, entries[0].body)
	if found && changes.Load() == seen {
		// Not a load, or a Load could join it and be left with no loader. Its turn catches the changes that come after the check.
		_ = c.local.WriteThrough(ctx, key, value, func(ctx context.Context, _ string, _ V) error {
			if changes.Load() != seen {
				return errOvertaken
			}
			c.local.SetLoadTTL(ctx, key, c.opts.localTTL(entries[0].deadline, unheard))
			return nil
		})
	}
	return value, found, nil
}

// Load returns a key's value from the local level, from Redis, or else from load, and stores it in both levels.
// It is [cache.Cache.Load] in all else: an instance runs one load a key, and a missing key is [cache.ErrNotFound].
// No error of Redis or the codec reaches the caller. A local hit allocates nothing, unless Local.RefreshAhead is set.
func (c *Cache[V]) Load(ctx context.Context, key string, load func(ctx context.Context, key string) (V, error)) (V, error) {
	if c.opts.Local.RefreshAhead == 0 { // spare a hit the closure below
		if value, ok := c.local.Get(key); ok {
			return value, nil
		}
		c.counts.repeats.Add(1)
	}
	if load == nil {
		return c.local.Load(ctx, key, nil)
	}
	return c.local.Load(ctx, key, func(ctx context.Context, key string) (V, error) {
		values, err := c.resolve(ctx, []string{key}, func(ctx context.Context, _ []string) (map[string]V, error) {
			value, err := load(ctx, key)
			return map[string]V{key: value}, err
		})
		value, found := values[key]
		if err == nil && !found {
			err = cache.ErrNotFound
		}
		return value, err
	})
}

// LoadMany is [Cache.Load] for several keys, as [cache.Cache.LoadMany] is. It pipelines its reads and writes of Redis.
func (c *Cache[V]) LoadMany(ctx context.Context, keys []string, load func(ctx context.Context, keys []string) (map[string]V, error)) (map[string]V, error) {
	if load == nil {
		return c.local.LoadMany(ctx, keys, nil)
	}
	return c.local.LoadMany(ctx, keys, func(ctx context.Context, keys []string) (map[string]V, error) {
		return c.resolve(ctx, keys, load)
	})
}

// mayRead is false while Redis fails, and for a key that is known to be stale there.
func (c *Cache[V]) mayRead(key string) bool { return c.failing.Load() == nil && !c.debts.has(key) }

// failed keeps further reads from waiting for Redis, until [Cache.mend] finds it back.
func (c *Cache[V]) failed(ctx context.Context, key string, err error) {
	if ctx.Err() != nil {
		return
	}
	if !redis.HasErrorPrefix(err, "OOM") { // a full server still has hits to give
		c.failing.Store(&key)
		c.chores.Ring()
	}
	c.complain(key, fmt.Errorf("remote: the cache goes without Redis: %w", err))
}

// decode counts a read of Redis. A body that is not usable is a miss.
func (c *Cache[V]) decode(key, body string) (none V, found, usable bool) {
	err := errors.New("its kind is unknown")
	switch {
	case body == "":
		c.counts.misses.Add(1)
		return none, false, false
	case body == bodyNotFound:
		c.counts.hits.Add(1)
		return none, false, true
	case body[:1] == bodyValue:
		var value V
		if value, err = c.opts.Codec.Decode([]byte(body[1:])); err == nil {
			c.counts.hits.Add(1)
			return value, true, true
		}
	}
	c.counts.misses.Add(1)
	c.complain(key, fmt.Errorf("%w: %w", ErrDecode, err))
	return none, false, false
}

func (c *Cache[V]) encode(value V) (body string, err error) {
	data, err := c.opts.Codec.Encode(value)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrEncode, err)
	}
	return bodyValue + string(data), nil
}

// refreshWindow returns how near to its end an entry in Redis is of no use to a load.
func (c *Cache[V]) refreshWindow(key string) time.Duration {
	if ahead := c.opts.Local.RefreshAhead; ahead > 0 && c.local.Contains(key) {
		return ahead + ahead/4 // the local copy is due a little before the entry
	}
	return 0
}
