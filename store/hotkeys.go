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
	e.guard.check()
	watch := &useCounter{stop: make(chan struct{})}
	e.hot.edit(func(all []*useCounter) []*useCounter { return append(all, watch) })
	if !e.closed.Load() {
		select {
		case <-time.After(window):
		case <-watch.stop:
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	e.hot.edit(func(all []*useCounter) []*useCounter {
		return slices.DeleteFunc(all, func(other *useCounter) bool { return other == watch })
	})
	if e.closed.Load() {
		return nil, e.whyClosed()
	}
	return watch.top(count), err
}

// useCounters has one counter for each running call of HotKeys. While there is none, a command pays one load.
type useCounters struct {
	all atomic.Pointer[[]*useCounter] // replaced, never edited; nil if there are none
	mu  sync.Mutex
}

func (u *useCounters) edit(change func([]*useCounter) []*useCounter) {
	u.mu.Lock()
	defer u.mu.Unlock()
	var all []*useCounter
	if old := u.all.Load(); old != nil {
		all = slices.Clone(*old)
	}
	if all = change(all); len(all) > 0 {
		u.all.Store(&all)
	} else {
		u.all.Store(nil)
	}
}

// stop ends every window, once the store has closed.
func (u *useCounters) stop() {
	u.edit(func(all []*useCounter) []*useCounter {
		for _, c := range all {
			close(c.stop)
		}
		return nil
	})
}

// used comes with every look-up of a key for a command.
func (c *commands) used(key string) {
	if all := c.engine.hot.all.Load(); all != nil {
		c.countUse(*all, key)
	}
}

func (c *commands) countUse(counters []*useCounter, key string) {
	if !c.upkeep {
		for _, counter := range counters {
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
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, count := range u.counts.Top(n) {
		keys = append(keys, HotKey{count.DB, count.Name, count.Weight})
	}
	return keys
}
