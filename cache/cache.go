package cache

import (
	"cmp"
	"math"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/biased"
	"github.com/marrow/marrow/internal/chore"
	"github.com/marrow/marrow/internal/clock"
	"github.com/marrow/marrow/internal/evict"
	"github.com/marrow/marrow/internal/expiry"
	"github.com/marrow/marrow/internal/mem"
)

// Cache maps keys to values, within a bound. It is safe for concurrent use. Make one with [New].
type Cache[K comparable, V any] struct {
	keys[K]
	shards  []shard[K, V]
	plain   *tables[K, V, V] // the storage, if its entries hold bare values
	storage storage[K, V]
	closed  atomic.Bool
	opts    Options[K, V]
	windows windows
	clock   clock.Clock
	sweeper expiry.Sweeper
	filter  *filter // nil without a guard
	source  source

	// These are written by many cores, so they keep clear of the rest.
	_       cacheLine
	tracker evict.Tracker
	_       cacheLine
	budget  budget
	wrapped [2]atomic.Int64 // the hits and misses that overflowed a lane
	_       cacheLine
	chores  chores
}

// Generic code is compiled in its user's package, where the compiler can inline a function of dict or
// evict only if this package has inlined it too. One instance here does that for them all.
var _ = New[int, int]

// New returns an empty cache, or an [ErrInvalid] that names the bad option.
func New[K comparable, V any](opts Options[K, V]) (*Cache[K, V], error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	filter, err := newFilter(opts.GuardKeys)
	if err != nil {
		return nil, err
	}
	opts.OrphanTimeout = cmp.Or(opts.OrphanTimeout, time.Minute)
	c := &Cache[K, V]{
		keys: newKeys[K](), opts: opts, windows: opts.windows(), filter: filter,
		source: newSource(opts.MaxLoads, opts.Breaker), shards: make([]shard[K, V], opts.shardCount()),
	}
	c.budget.max = tally{cmp.Or(int64(opts.MaxEntries), math.MaxInt64), opts.MaxCost}
	c.chores.stopping = make(chan struct{})
	c.clock.InitSteady()
	c.sweeper.Init(&c.clock, func() (next int64) {
		chore.Run(func() { next = c.sweep() })
		return next
	})
	c.tracker.Configure(evict.Config{Order: evict.Adaptive})
	c.initShards()
	return c, nil
}

func (c *Cache[K, V]) initShards() {
	locks := make([]*biased.Lock, len(c.shards))
	for i := range c.shards {
		sh := &c.shards[i]
		sh.index, locks[i] = i, &sh.lock
		sh.flights = dict.NewTable(func(f **flight[K, V]) uint64 { return (*f).hash })
	}
	biased.Init(locks)
	switch {
	case mem.SizeOf[V]() > maxInline:
		c.storage = newTables(c, boxedLayout[V]())
	case c.opts.Cost != nil || c.opts.Sliding:
		c.storage = newTables(c, notedLayout[V]())
	default:
		c.plain = newTables(c, plainLayout[V]())
		c.storage = c.plain
	}
}

// Len returns the number of entries that count toward the bounds. Besides live values, those
// are remembered ErrNotFounds, values kept to be served stale, and any that expired a moment ago.
func (c *Cache[K, V]) Len() int { return int(c.budget.entries.Load()) }

// Clear is [Cache.Delete] for every key at one moment, cached or not: no load that began before it is stored or joined after it.
func (c *Cache[K, V]) Clear() {
	c.clear(func(f *flight[K, V]) { f.defeated = true })
}

// clear empties the cache, and visits every flight under its lock.
func (c *Cache[K, V]) clear(visit func(*flight[K, V])) {
	for i := range c.shards {
		c.shards[i].lock.Lock()
	}
	reports := make([]func(), len(c.shards))
	for i := range c.shards {
		sh := &c.shards[i]
		reports[i] = c.storage.Empty(sh)
		for f := range sh.flights.All() {
			visit(*f)
		}
	}
	for i := range c.shards {
		c.shards[i].lock.Unlock()
	}
	if c.opts.OnRemove != nil {
		for _, report := range reports {
			report()
		}
	}
}

// Close clears the cache, fails waiting calls with [ErrClosed], cancels the contexts of loaders, and waits
// for its own goroutines. Afterwards reads miss, and writes and loads return ErrClosed. It returns nil,
// and may be called again. A loader or callback may call it: on a goroutine that a cache started, it does not wait.
func (c *Cache[K, V]) Close() error {
	c.closed.Store(true)
	c.chores.stop()
	c.clear(func(f *flight[K, V]) {
		if f.batch != nil {
			f.answer(ErrClosed)
			f.batch.abort(ErrClosed)
		}
	})
	if c.sweeper.Cancel(); !chore.Inside() {
		c.sweeper.Stop()
		c.clock.Stop()
		c.chores.running.Wait()
	}
	return nil
}
