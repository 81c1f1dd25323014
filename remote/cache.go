package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/cache"
	"github.com/marrow/marrow/internal/bell"
	"github.com/marrow/marrow/internal/chore"
)

// Cache is a [cache.Cache] in each instance of a service, in front of one Redis, in front of a source.
// It is safe for concurrent use. Make one with [NewCache].
//
// After changing the source, call [Cache.Delete] or [Cache.Set]. Once that has returned nil, neither this
// instance nor Redis gives the older value again, however slow a load of it is. Other instances drop
// it when the message reaches them, and within MaxStale even if it never does.
//
// An instance that may have missed a message drops all that it holds. Until it is subscribed again, it keeps
// values for MaxStale only, counted from the start of their loads. While Redis fails, reads go to the loader, and invalidations are kept for later.
// Entries bear the replication ID of the primary that took them, so one that a failover brings back is a miss.
//
// An ACL user needs these, and on a Cluster +cluster|slots, +command and +asking (and +readonly if the client reads from replicas):
//
//	~NAME#* &NAME#* +eval +evalsha +get +set +del +pttl +scan +info +publish +subscribe +ping
type Cache[V any] struct {
	local   *cache.Cache[string, V]
	breaker *cache.Cache[uint64, map[string]V] // stores nothing; nil without Local.Breaker
	opts    CacheOptions[V]
	far     farLevel
	debts   debts
	news    *subscription
	id      string // marks this instance's messages

	live    atomic.Bool            // the subscription is up
	failing atomic.Pointer[string] // a key that Redis failed on, until its server answers again
	changes changeCounts
	counts  struct{ repeats, hits, misses, loads, heard, gaps, errors atomic.Int64 }
	serial  atomic.Uint64

	mu      sync.Mutex
	ready   chan struct{} // closed while live
	lastGap error

	open    context.Context
	stop    context.CancelFunc
	chores  bell.Bell
	running sync.WaitGroup
}

// NewCache returns a cache, or a [cache.ErrInvalid] that names the bad option. It does not wait for Redis: see [Cache.Ready].
func NewCache[V any](client redis.UniversalClient, opts CacheOptions[V]) (*Cache[V], error) {
	if err := opts.complete(client); err != nil {
		return nil, err
	}
	c := &Cache[V]{opts: opts, id: rand.Text()[:idSize], ready: make(chan struct{}), chores: bell.New()}
	c.far = farLevel{client: client, prefix: opts.Name + "#", timeout: opts.Timeout, trusting: opts.TrustFailover}
	local := opts.Local
	// An open breaker must not keep reads from Redis, nor hits there close it. Jitter is drawn once, for both levels.
	local.Breaker, local.Jitter = nil, 0
	var err error
	if c.local, err = cache.New(local); err != nil {
		return nil, err
	}
	if settings := opts.Local.Breaker; settings != nil {
		if c.breaker, err = cache.New(cache.Options[uint64, map[string]V]{MaxEntries: 1, Breaker: settings}); err != nil {
			return nil, err
		}
	}
	c.open, c.stop = context.WithCancel(context.Background())
	c.news = subscribe(client, c.far.prefix, opts.MaxStale, listener{message: c.hear, up: c.resume, down: c.suspend})
	c.news.add(c.far.prefix)
	c.running.Go(func() { chore.Run(c.mend) })
	return c, nil
}

// Ready waits until the instance hears of others' writes. If ctx ends first, the error also says what is in the way,
// such as a missing permission. The cache works before then, as it does while Redis is down.
func (c *Cache[V]) Ready(ctx context.Context) error {
	c.mu.Lock()
	ready := c.ready
	c.mu.Unlock()
	select {
	case <-ready:
	case <-c.open.Done():
	case <-ctx.Done():
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.open.Err() != nil:
		return cache.ErrClosed
	case c.live.Load():
		return nil
	}
	return errors.Join(ctx.Err(), c.lastGap)
}

// Guard returns this instance's guard, which Local.GuardKeys turns on. It learns of every key that any instance sets
// or deletes. Each gap in the subscription lifts it, so seed it after [Cache.Ready], and again when CacheStats.Gaps grows.
func (c *Cache[V]) Guard() cache.Guard[string, V] { return c.local.Guard() }

// CacheStats are one instance's state, and its counts since [NewCache].
type CacheStats struct {
	Local cache.Stats // its loads are those from either Redis or the source

	RemoteHits, RemoteMisses int64
	SourceLoads              int64 // keys that loaders were asked for

	Live          bool  // the subscription is up
	Gaps          int64 // times that it was lost, and the local level dropped
	Invalidations int64 // messages acted on; a Cluster repeats each once for every primary
	Pending       int   // invalidations that Redis has yet to take; a whole Clear counts as one
	Errors        int64 // what Local.OnError was told of Redis and the codec
}

// Stats returns the statistics. They are not all of one moment.
func (c *Cache[V]) Stats() CacheStats {
	n := &c.counts
	repeats := n.repeats.Load()
	s := CacheStats{
		Local: c.local.Stats(), RemoteHits: n.hits.Load(), RemoteMisses: n.misses.Load(), SourceLoads: n.loads.Load(),
		Live: c.live.Load(), Gaps: n.gaps.Load(), Invalidations: n.heard.Load(), Pending: c.debts.len(), Errors: n.errors.Load(),
	}
	s.Local.Misses -= repeats
	return s
}

// Close closes the local level as [cache.Cache.Close] does, and leaves the client open. It tries once more
// to deliver the invalidations that failed, and returns an error if Redis may be left with a stale value.
// A callback may call it.
func (c *Cache[V]) Close() error {
	c.mu.Lock()
	closed := c.open.Err() != nil
	c.stop()
	c.mu.Unlock()
	_ = c.local.Close()
	if c.breaker != nil {
		_ = c.breaker.Close()
	}
	c.news.close()
	c.live.Store(false)
	if !chore.Inside() {
		c.running.Wait()
	}
	if closed {
		return nil
	}
	if err := c.repay(context.Background()); err != nil {
		return fmt.Errorf("remote: %d invalidations are lost: %w", c.debts.len(), err)
	}
	return nil
}

// complain reports an error that no caller gets.
func (c *Cache[V]) complain(key string, err error) {
	c.counts.errors.Add(1)
	if onError := c.opts.Local.OnError; onError != nil {
		onError(key, err)
	}
}
