package store

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/topk"
)

// HotKey is a key with the number of times that commands looked it up.
type HotKey struct {
	DB   int
	Key  string
	Uses int64
}

// HotKeys watches the store for a while, and returns up to count of the keys that were used most, in any
// database, hottest first. A count of 0 means 10, and the most is 1000. If ctx ends first, it returns
// what it has found with the cause.
//
// It works under every policy. Reads and writes count alike, whether or not the key exists. A write
// to several keys, such as Rename, may look one up more than once. Beyond 65,536 uses it counts an ever
// smaller random sample, so that watching costs little; a key with 1% of them is then right to about a tenth.
// Keys with less than 0.1% may be missed.
func (db *DB) HotKeys(ctx context.Context, count int, window time.Duration) ([]HotKey, error) {
	const most = 1000
	e := db.engine
	count, err := scanCount(int64(count))
	switch {
	case err != nil:
		return nil, err
	case count > most:
		return nil, invalid("the count is over 1000")
	case window <= 0:
		return nil, invalid("the window is not positive")
	case db.tx != nil:
		return nil, errInTransaction
	}
	watch := &useCounter{stop: make(chan struct{})}
	e.alone(func() { e.countUses(append(e.hot, watch)) })
	if !e.closed.Load() {
		select {
		case <-time.After(window):
		case <-watch.stop:
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	e.alone(func() { e.countUses(slices.DeleteFunc(e.hot, func(other *useCounter) bool { return other == watch })) })
	if e.closed.Load() {
		return nil, e.whyClosed()
	}
	return watch.top(count), err
}

// countUses sets the counters of the running calls of HotKeys. Every shard is locked.
func (e *engine) countUses(counters []*useCounter) {
	if e.hot = counters; len(counters) == 0 {
		e.hot = nil
	}
	e.tracker.Watch(e.hot != nil) // which takes Get off its fastest path
}

// endWindows is for a store that is closing. Every shard is locked.
func (e *engine) endWindows() {
	for _, counter := range e.hot {
		close(counter.stop)
	}
	e.countUses(nil)
}

// used comes with every look-up of a key for a command, under its lock.
func (c *commands) used(key string) {
	if c.engine.hot != nil {
		c.countUse(key)
	}
}

// countUse is kept out of line so that its caller can be inlined.
//
//go:noinline
func (c *commands) countUse(key string) {
	if !c.upkeep {
		for _, counter := range c.engine.hot {
			counter.add(topk.Key{DB: c.db, Name: key})
		}
	}
}

// useCounter halves its rate of sampling whenever the uses have doubled, and gives each sample that much more weight.
type useCounter struct {
	skip atomic.Uint32 // a mask: only the uses whose dice clear it are counted
	stop chan struct{}

	_      cacheLine
	mu     sync.Mutex
	total  int64
	counts topk.Counter
}

func (u *useCounter) add(key topk.Key) {
	const exactUses = 1 << 16
	skip := u.skip.Load()
	if rand.Uint32()&skip != 0 {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	weight := int64(skip) + 1
	u.counts.Add(key, weight)
	if u.total += weight; u.total >= weight*exactUses {
		u.skip.CompareAndSwap(skip, skip<<1|1)
	}
}

func (u *useCounter) top(n int) (keys []HotKey) {
	for _, count := range u.counts.Top(n) {
		keys = append(keys, HotKey{count.DB, count.Name, count.Weight})
	}
	return keys
}
