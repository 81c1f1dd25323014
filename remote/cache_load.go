package remote

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/marrow/marrow/cache"
)

type bulkLoader[V any] = func(context.Context, []string) (map[string]V, error)

// cacheMiss is a key that the local level is loading.
type cacheMiss struct {
	key string
	farEntry
	known  bool // Redis had the answer
	shared bool // Redis has it now
}

// resolve is the local level's loader: it asks Redis, then the source, and tells Redis. Whatever
// invalidates a key from here on defeats the local load, and whatever did before is seen in Redis.
func (c *Cache[V]) resolve(ctx context.Context, keys []string, load bulkLoader[V]) (map[string]V, error) {
	unheard := c.unheardSince()
	values, misses := make(map[string]V, len(keys)), make([]*cacheMiss, len(keys))
	for i, key := range keys {
		misses[i] = &cacheMiss{key: key}
	}
	if damaged := c.consult(ctx, misses, values, c.refreshWindow); len(damaged) > 0 {
		c.consult(ctx, damaged, values, func(string) time.Duration { return math.MaxInt64 })
	}
	var unknown []string
	for _, m := range misses {
		if !m.known {
			unknown = append(unknown, m.key)
		}
	}
	if len(unknown) > 0 {
		loaded, err := c.askSource(ctx, unknown, load)
		if errors.Is(err, cache.ErrNotFound) {
			loaded = nil
		} else if err != nil {
			return nil, err
		}
		c.share(ctx, misses, loaded, values)
	}
	for _, m := range misses {
		since := unheard
		if since.IsZero() && !m.shared { // nothing was missed, but the copy is to give way to Redis's soon
			since = time.Now()
		}
		c.local.SetLoadTTL(ctx, m.key, c.opts.localTTL(m.deadline, since))
	}
	return values, nil
}

// consult gets each key's value from Redis, or a lease on it. It returns those whose value does not decode.
func (c *Cache[V]) consult(ctx context.Context, misses []*cacheMiss, values map[string]V, window func(key string) time.Duration) (damaged []*cacheMiss) {
	var (
		asked []*cacheMiss
		calls []farCall
	)
	for _, m := range misses {
		if c.mayRead(m.key) {
			asked, calls = append(asked, m), append(calls, c.far.leasing(m.key, c.opts.Local.OrphanTimeout, window(m.key)))
		}
	}
	entries, err := c.far.fetch(ctx, calls...)
	if err != nil {
		c.failed(ctx, asked[0].key, err)
		return nil
	}
	for i, m := range asked {
		again := m.body != ""
		if m.farEntry = entries[i]; again {
			continue
		}
		value, found, usable := c.decode(m.key, m.body)
		if m.known, m.shared = usable, usable; found {
			values[m.key] = value
		} else if !usable && m.body != "" {
			damaged = append(damaged, m)
		}
	}
	return damaged
}

// askSource calls a loader, through the breaker if there is one.
func (c *Cache[V]) askSource(ctx context.Context, keys []string, load bulkLoader[V]) (map[string]V, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ask := func(ctx context.Context) (map[string]V, error) {
		c.counts.loads.Add(int64(len(keys)))
		return load(ctx, keys)
	}
	if c.breaker == nil {
		return ask(ctx)
	}
	return c.breaker.Load(causeAsErr{ctx}, c.serial.Add(1), func(ctx context.Context, serial uint64) (map[string]V, error) {
		c.breaker.SetLoadTTL(ctx, serial, -1)
		return ask(ctx)
	})
}

// causeAsErr lets the breaker tell a missed deadline from a cancellation, which a loader's context gives only as its cause.
type causeAsErr struct{ context.Context }

func (c causeAsErr) Err() error { return context.Cause(c.Context) }

// share adds what the source gave to values, and to Redis under each lease. A key whose lease has gone gets no deadline, so is not kept.
func (c *Cache[V]) share(ctx context.Context, misses []*cacheMiss, loaded, values map[string]V) {
	var (
		leased []*cacheMiss
		calls  []farCall
	)
	for _, m := range misses {
		if m.known {
			continue
		}
		value, found := loaded[m.key]
		ttl := c.opts.Local.NotFoundTTL
		if found {
			values[m.key], ttl = value, c.opts.TTL
		}
		ttl = c.opts.jittered(ttl)
		if m.deadline = time.Now().Add(ttl); m.lease != "" {
			m.body = c.bodyOf(m.key, value, found)
			leased, calls = append(leased, m), append(calls, c.far.filling(m.key, m.lease, m.body, ttl))
		}
	}
	replies, err := c.far.run(ctx, cacheFill, calls...)
	for i, reply := range replies {
		if stored, err := reply.Bool(); stored {
			leased[i].shared = true
		} else if err == nil {
			leased[i].deadline = time.Time{}
		}
	}
	if err != nil {
		c.failed(ctx, leased[0].key, err)
	}
}

// bodyOf returns what Redis is to keep of a load, which may be nothing.
func (c *Cache[V]) bodyOf(key string, value V, found bool) string {
	switch {
	case found:
		body, err := c.encode(value)
		if err != nil {
			c.complain(key, err)
		}
		return body
	case c.opts.Local.NotFoundTTL > 0:
		return bodyNotFound
	}
	return ""
}
