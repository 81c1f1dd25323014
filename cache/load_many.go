package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"golang.org/x/sync/errgroup"
)

// LoadMany is [Cache.Load] for several keys. Those that are neither cached nor being loaded go to one call of
// load, once each, and other callers may join them there. A key that load leaves out of its map counts as
// [ErrNotFound], and is left out of the result; keys that it was not asked for are ignored.
// With an error, the result still has the values that were to be had.
func (c *Cache[K, V]) LoadMany(ctx context.Context, keys []K, load func(ctx context.Context, keys []K) (map[K]V, error)) (map[K]V, error) {
	if load == nil {
		return nil, errNilFunc
	}
	m := many[K, V]{cache: c, values: make(map[K]V, len(keys))}
	mayRefresh := !c.source.isOpen()
	for _, key := range keys {
		m.look(ctx, key, mayRefresh)
	}
	if b := m.refreshing; b != nil {
		c.detach(b, func() { c.runMany(b, load) })
	}
	switch b := m.loading; {
	case b == nil || len(b.flights) == 0:
	case b.inline:
		c.runMany(b, load)
	default:
		c.detach(b, func() { c.runMany(b, load) })
	}
	m.collect(ctx)
	return m.values, m.err
}

// many is one call of LoadMany.
type many[K comparable, V any] struct {
	cache               *Cache[K, V]
	values              map[K]V
	err                 error
	loading, refreshing *batch[K, V]
	boarded             []*flight[K, V]
}

func (m *many[K, V]) look(ctx context.Context, key K, mayRefresh bool) {
	c := m.cache
	switch value, s, hash := c.lookup(key, absent); s {
	case absent:
	case missing:
		if m.loading == nil {
			m.loading = new(batch[K, V])
			c.initBatch(ctx, m.loading, false)
		}
		if value, f, err := c.board(m.loading, new(flight[K, V]), hash, key); f == nil {
			m.record(key, value, err)
		} else {
			m.boarded = append(m.boarded, f)
		}
	default:
		if m.values[key] = value; s != fresh && mayRefresh {
			m.refreshing = c.refresh(ctx, m.refreshing, hash, key)
		}
	}
}

func (m *many[K, V]) record(key K, value V, err error) {
	if err == nil {
		m.values[key] = value
	} else if !errors.Is(err, ErrNotFound) {
		m.err = cmp.Or(m.err, err)
	}
}

func (m *many[K, V]) collect(ctx context.Context) {
	c, left := m.cache, false
	for _, f := range m.boarded {
		if own := f.batch == m.loading; !own || !f.batch.inline {
			if err := c.await(ctx, f); err != nil {
				c.leave(f, err)
				m.err, left = cmp.Or(m.err, err), left || own
				continue
			}
		}
		value, err := c.result(f)
		m.record(f.key, value, err)
	}
	if left {
		c.orphan(m.loading)
	}
}

func (c *Cache[K, V]) runMany(b *batch[K, V], load func(context.Context, []K) (map[K]V, error)) {
	c.run(b, func() error {
		keys := make([]K, len(b.flights))
		for i, f := range b.flights {
			keys[i] = f.key
		}
		values, err := load(&b.job, keys)
		for _, f := range b.flights {
			f.value, f.found = values[f.key]
		}
		if errors.Is(err, ErrNotFound) { // it speaks only for the keys that are left out
			return nil
		}
		return err
	})
}

// Warm calls [Cache.Load] for each key, at most so many at a time, and returns when all have ended.
// It passes over [ErrNotFound], and stops at any other error.
func (c *Cache[K, V]) Warm(ctx context.Context, keys iter.Seq[K], concurrency int, load func(ctx context.Context, key K) (V, error)) (err error) {
	if concurrency < 1 {
		return invalid("the concurrency is below 1")
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	defer func() { err = cmp.Or(group.Wait(), err) }() // even if keys panics
	for key := range keys {
		if groupCtx.Err() != nil {
			return ctx.Err()
		}
		group.Go(func() error {
			if _, err := c.Load(groupCtx, key, load); err != nil && !errors.Is(err, ErrNotFound) {
				return fmt.Errorf("cache: warming %#v: %w", key, err)
			}
			return nil
		})
	}
	return nil
}
