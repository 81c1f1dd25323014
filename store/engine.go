package store

import (
	"iter"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/biased"
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/clock"
	"github.com/marrow/marrow/internal/evict"
	"github.com/marrow/marrow/internal/expiry"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/record"
)

// engine is what all the views and transactions of one store share.
type engine struct {
	shards []shard
	opts   Options // see reconfigure.go
	// entryHash is hash for the tables. It does not refer to the engine, which they may outlive.
	entryHash func(*record.Entry) uint64
	closed    atomic.Bool   // changes only under every shard's lock
	hot       []*useCounter // likewise; nil unless HotKeys is running

	// These change only while nobody else has the store.
	journal   bridge.Journal
	passive   bool
	following bool
	closer    func() error // what DB.Close does instead, unless nil

	published atomic.Pointer[Options]
	holds     atomic.Int32 // see [engine.Hold]
	refusing  atomic.Pointer[error]
	halted    atomic.Pointer[error] // see [engine.Halt]
	saving    chan struct{}         // holds a token during a snapshot

	databases [Databases]atomic.Pointer[[]space]
	inUse     atomic.Uint32 // a bit for each database that exists
	charging  sync.Mutex
	overhead  int64        // the bytes of an empty store, under charging
	fixed     atomic.Int64 // as many of them as are charged

	clock   clock.Clock
	sweeper expiry.Sweeper
	guard   reentryGuard
	feed    feed

	compactor compactor
	cleared   Counts // by ResetStats, under every shard's lock

	// These are written by many cores, so they keep clear of the rest.
	_        cacheLine
	tracker  evict.Tracker
	_        cacheLine
	budget   budget
	claiming sync.Mutex      // held while evicting across shards
	grants   atomic.Int32    // those not yet redeemed
	wrapped  [2]atomic.Int64 // the hits and misses that overflowed a lane
	rereads  atomic.Int64    // see [bridge.Rereads]
	_        cacheLine
}

type cacheLine [64]byte

func newEngine(opts Options) *engine {
	e := &engine{opts: opts, shards: make([]shard, opts.shardCount()), saving: make(chan struct{}, 1)}
	seed := opts.Seed
	e.entryHash = func(entry *record.Entry) uint64 { return xxh3.HashStringSeed(entry.Key(), seed) }
	e.clock.Init(opts.Now)
	e.sweeper.Init(&e.clock, e.sweepUnlessLazy)
	e.compactor.timer.Init(&e.clock, e.compactIfShrunk)
	e.tracker.Init(&e.clock)

	locks := make([]*biased.Lock, len(e.shards))
	for i := range e.shards {
		sh := &e.shards[i]
		sh.index, locks[i] = i, &sh.lock
		sh.history.Seed(opts.Seed + uint64(i)<<32)
	}
	e.configure(opts)
	e.chargeFixed(biased.Init(locks) +
		mem.ScanSize(mem.SizeOf[engine]()) + mem.ScanSize(len(e.shards)*mem.SizeOf[shard]()))
	return e
}

// chargeFixed counts the store's own structures toward MaxMemory, though never
// for more than an eighth of it, so that a tiny store still holds keys.
func (e *engine) chargeFixed(bytes int) {
	e.charging.Lock()
	defer e.charging.Unlock()
	e.overhead += int64(bytes)
	charge := min(e.overhead, e.budget.maxBytes.Load()/8)
	e.budget.add(tally{bytes: charge - e.fixed.Swap(charge)})
}

// hash gives bits 0-5 and 32-63 to the table, 6-11 to the choice of shard, and the rest to eviction.
func (e *engine) hash(key string) uint64 { return xxh3.HashStringSeed(key, e.opts.Seed) }

// hashAll returns the hashes of keys, in room if they fit.
func (e *engine) hashAll(room *[fewKeys]uint64, keys []string) []uint64 {
	hashes := room[:]
	if len(keys) > len(room) {
		hashes = make([]uint64, len(keys))
	}
	for i, key := range keys {
		hashes[i] = e.hash(key)
	}
	return hashes[:len(keys)]
}

func (e *engine) shardOf(hash uint64) int { return int(hash>>6) & (len(e.shards) - 1) }

func (e *engine) shardFor(key string) *shard { return &e.shards[e.shardOf(e.hash(key))] }

func (e *engine) newTable() dict.Table[record.Entry] {
	return dict.NewTable(e.entryHash)
}

// database returns a database's spaces, which are made on first use. It takes no lock.
func (e *engine) database(index int) []space {
	slot := &e.databases[index]
	if slot.Load() == nil {
		spaces := make([]space, len(e.shards))
		for i := range spaces {
			spaces[i].db, spaces[i].table = index, e.newTable()
		}
		if slot.CompareAndSwap(nil, &spaces) {
			e.chargeFixed(mem.ScanSize(len(spaces) * mem.SizeOf[space]()))
		}
	}
	if e.inUse.Load()&(1<<index) == 0 {
		e.inUse.Or(1 << index)
	}
	return *slot.Load()
}

// spacesOf yields a shard's part of every database.
func (e *engine) spacesOf(sh *shard) iter.Seq[*space] {
	return func(yield func(*space) bool) {
		for rest := e.inUse.Load(); rest != 0; rest &= rest - 1 {
			if !yield(&(*e.databases[bits.TrailingZeros32(rest)].Load())[sh.index]) {
				return
			}
		}
	}
}

func (e *engine) close() {
	all := e.allShards()
	e.lock(all, exclusive)
	e.closed.Store(true)
	e.releaseAll()
	e.endWindows()
	for sh := range e.each(all) {
		for sp := range e.spacesOf(sh) {
			e.reset(sh, sp)
		}
		sh.lock.Unlock()
	}
	e.feed.endSubscriptions()
	e.sweeper.Stop()
	e.compactor.timer.Stop()
	e.clock.Stop()
}
