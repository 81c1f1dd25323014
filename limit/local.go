package limit

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/clock"
	"github.com/marrow/marrow/internal/expiry"
	"github.com/marrow/marrow/internal/mem"
)

const (
	defaultMaxMemory = 256 << 20
	minMaxMemory     = 1 << 10

	shardCount = 64
)

// Local is a [Backend] in this process's memory, on the monotonic clock. Each limiter has counts of its own.
type Local struct {
	// MaxMemory bounds the bytes of a limiter's keys and logs. The default is 256 MiB.
	MaxMemory int64
}

// Open implements [Backend].
func (b Local) Open(r Rule) (Meter, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	room := cmp.Or(b.MaxMemory, defaultMaxMemory)
	if room < minMaxMemory {
		return nil, fmt.Errorf("limit: MaxMemory is %d, and must be at least %d", room, minMaxMemory)
	}
	memory := new(budget)
	memory.left.Store(room)
	switch r.Algorithm {
	case FixedWindow:
		return newMeter(constantSize((&fixedWindow{r.Limit, int64(r.Per)}).take), r, memory), nil
	case SlidingWindow:
		w := &slidingWindow{r.Limit, int64(r.Per), memory}
		return newMeter(algorithm[log]{w.take, logBytes}, r, memory), nil
	}
	return newMeter(constantSize(newTokenBucket(r).take), r, memory), nil
}

// A digest stands for a key. Two keys share one, and so one allowance, with a chance of 2^-128.
type digest struct{ hash, check uint64 }

// An entry is a key's state. Times are nanoseconds since the meter was opened.
type entry[X any] struct {
	extra X // first, because a zero-size last field is padded
	id    digest
	idle  int64 // from this time on the key is as good as new; it never falls
	count int64 // the algorithm's
}

// An algorithm keeps its state in an entry, whose zero value is a new key.
type algorithm[X any] struct {
	// take returns false, having spent nothing, if it needs memory that the budget lacks.
	take func(e *entry[X], now int64, cost int) (Decision, bool)

	// held returns what take has drawn from the budget for an entry.
	held func(e *entry[X]) int
}

// constantSize is an algorithm that needs nothing beyond the entry.
func constantSize(take func(*entry[struct{}], int64, int) (Decision, bool)) algorithm[struct{}] {
	return algorithm[struct{}]{take, func(*entry[struct{}]) int { return 0 }}
}

// A budget is the bytes that a meter may still use.
type budget struct{ left atomic.Int64 }

func (b *budget) refund(bytes int) { b.left.Add(int64(bytes)) }

func (b *budget) draw(bytes int) bool {
	for {
		left := b.left.Load()
		if left < int64(bytes) {
			return false
		}
		if b.left.CompareAndSwap(left, left-int64(bytes)) {
			return true
		}
	}
}

type meter[X any] struct {
	algorithm algorithm[X]
	capacity  int
	seeds     [2]maphash.Seed
	base      time.Time
	shards    *[shardCount]shard[X]
	memory    *budget
	keyBytes  int // an entry, with its share of a table that has just grown

	wall    clock.Clock // only times the sweeps
	sweeper expiry.Sweeper
}

type shard[X any] struct {
	mu     sync.Mutex
	now    int64 // the latest time seen, which keeps callers' clock reads in order
	closed bool
	table  dict.Table[entry[X]]

	idles   expiry.Index
	soonest atomic.Int64 // idles.Soonest, to be read without the lock
	_       [48]byte     // fills the last cache line
}

func newMeter[X any](a algorithm[X], r Rule, memory *budget) *meter[X] {
	m := &meter[X]{
		algorithm: a, capacity: r.Capacity(), seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, base: time.Now(),
		shards: new([shardCount]shard[X]), memory: memory, keyBytes: (mem.SizeOf[entry[X]]() + 2) * 3 / 2,
	}
	for i := range m.shards {
		m.shards[i].table = dict.NewTable(func(e *entry[X]) uint64 { return e.id.hash })
		m.shards[i].soonest.Store(expiry.Never)
	}
	m.wall.Init(nil)
	m.sweeper.Init(&m.wall, m.sweep)
	return m
}

func (m *meter[X]) neverHangs() {}

func (m *meter[X]) now() int64 { return int64(time.Since(m.base)) }

func (m *meter[X]) Take(ctx context.Context, key string, cost int) (Decision, error) {
	if err := ctx.Err(); err != nil {
		return Decision{}, err
	}
	now := m.now()
	id := digest{maphash.String(m.seeds[0], key), maphash.String(m.seeds[1], key)}
	sh := &m.shards[id.check%shardCount]
	for {
		sh.mu.Lock()
		if sh.closed {
			sh.mu.Unlock()
			return Decision{}, ErrClosed
		}
		sh.now = max(sh.now, now)
		var d Decision
		var ok bool
		e, _ := sh.table.Guess(id.hash)
		if e != nil && e.id == id {
			d, ok = m.algorithm.take(e, sh.now, cost)
		} else {
			d, ok = m.findOrAdd(sh, id, cost)
		}
		sh.mu.Unlock()
		if ok {
			return d, nil
		}
		if !m.reclaim(id.check, now) {
			return Decision{}, ErrFull
		}
	}
}

func (m *meter[X]) findOrAdd(sh *shard[X], id digest, cost int) (Decision, bool) {
	if e := sh.table.Find(id.hash, func(e *entry[X]) bool { return e.id == id }); e != nil {
		return m.algorithm.take(e, sh.now, cost)
	}
	if cost == 0 {
		return Decision{Allowed: true, Remaining: m.capacity}, true
	}
	if !m.memory.draw(m.keyBytes) {
		return Decision{}, false
	}
	e := sh.table.At(sh.table.Insert(id.hash, entry[X]{id: id}))
	d, ok := m.algorithm.take(e, sh.now, cost)
	m.note(sh, e)
	return d, ok
}

func (m *meter[X]) Close() error {
	for i := range m.shards {
		sh := &m.shards[i]
		sh.mu.Lock()
		sh.closed, sh.table, sh.idles = true, dict.Table[entry[X]]{}, expiry.Index{}
		sh.mu.Unlock()
	}
	m.sweeper.Stop()
	m.wall.Stop()
	return nil
}
