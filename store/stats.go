package store

import (
	"time"

	"github.com/marrow/marrow/internal/biased"
	"github.com/marrow/marrow/internal/pubsub"
)

// Stats describes a whole store, over all its databases.
type Stats struct {
	Keys         int64 // counting those that have expired but are not yet freed
	VolatileKeys int64 // keys with a TTL
	Databases    [Databases]DatabaseStats

	// UsedMemory is the bytes that count toward MaxMemory, which is the store's live heap.
	// It includes the next two, the memory of each database, and in a large store, a stock of blank records.
	UsedMemory int64
	// HistoryMemory is the bytes in which [Adaptive] remembers evicted keys.
	HistoryMemory int64
	// FixedMemory is the bytes of the store's own structures, up to an eighth of MaxMemory.
	FixedMemory int64

	BlockedCallers    int64 // now waiting in a blocking command
	BlockedKeys       int64 // the keys that they wait on
	BlockedOnDeletion int64 // those of the keys whose deletion would end a wait
	WatchedKeys       int64 // by a [Watch] that is not yet spoiled

	Channels, Patterns, ShardChannels int64 // those with a subscriber

	// These count from Open, and include the passes of [Options.AutoCompact].
	Compactions    int64 // whole passes of [DB.Compact]
	CompactedBytes int64 // the sum of their results
	CompactionTime time.Duration
	Compacting     bool // whether one is running

	// Changes counts writes to keys since Open: one for each key that a command changes.
	Changes int64

	// These count from Open, or from the last [DB.ResetStats].
	Hits, Misses  int64 // look-ups of a key by commands that only read
	ExpiredKeys   int64
	ExpiredFields int64 // of hashes
	EvictedKeys   int64

	// Earlier is what ResetStats has cleared since Open, so that such as Hits + Earlier.Hits never falls.
	Earlier Counts
}

// Counts has the fields of [Stats] that [DB.ResetStats] clears.
type Counts struct {
	Hits, Misses, ExpiredKeys, ExpiredFields, EvictedKeys int64
}

// DatabaseStats describes one database.
type DatabaseStats struct {
	Keys, VolatileKeys int64
	VolatileHashes     int64 // those with a field that expires
	DataMemory         int64 // the bytes of keys and values
	TableMemory        int64 // the bytes of the tables that find them
	ExpiryMemory       int64 // the bytes of the index of their deadlines
}

// counts holds the figures of a shard that [DB.ResetStats] clears.
type counts struct {
	reads                           [2]int64
	expired, expiredFields, evicted int64
}

// The outcomes of a read, which index its counters.
const (
	hit = iota
	miss
)

// countRead counts in the lane that the reader holds, and so writes to no further cache line.
func (e *engine) countRead(lane *biased.Lane, outcome int) {
	if lane.Counts[outcome]++; lane.Counts[outcome] == 0 {
		e.wrapped[outcome].Add(1 << 32)
	}
}

func (c *commands) countLookup(l lookup, found bool) {
	e, lane, outcome := c.engine, l.lock, miss
	if lane == nil {
		lane = e.shards[e.shardOf(l.hash)].lock.Main()
	}
	if found {
		outcome = hit
	}
	e.countRead(lane, outcome)
}

// Stats returns the figures of one moment. Inside [DB.AtomicAll], use [Tx.Stats].
func (db *DB) Stats() Stats {
	e := db.engine
	e.lock(e.allShards(), shared)
	stats := e.stats()
	for sh := range e.each(e.allShards()) {
		sh.lock.Unlock()
	}
	return stats
}

// Stats is [DB.Stats] inside [DB.AtomicAll].
func (tx *Tx) Stats() (Stats, error) {
	if err := tx.tx.coversAll(nil); err != nil {
		return Stats{}, err
	}
	return tx.engine.stats(), nil
}

// ResetStats sets the counts of hits, misses, expiries and evictions to zero.
func (c *commands) ResetStats() error {
	return c.transact(wholeStore, shared, func(c *commands) error {
		e := c.engine
		s := e.stats()
		e.cleared = Counts{
			s.Earlier.Hits + s.Hits, s.Earlier.Misses + s.Misses,
			s.Earlier.ExpiredKeys + s.ExpiredKeys, s.Earlier.ExpiredFields + s.ExpiredFields, s.Earlier.EvictedKeys + s.EvictedKeys,
		}
		for sh := range e.each(e.allShards()) {
			sh.counts = counts{}
		}
		e.wrapped[hit].Store(0)
		e.wrapped[miss].Store(0)
		return nil
	})
}

// stats needs every shard to be held.
func (e *engine) stats() Stats {
	fixed := e.fixed.Load()
	stats := Stats{UsedMemory: fixed, FixedMemory: fixed, Hits: e.wrapped[hit].Load(), Misses: e.wrapped[miss].Load()}
	stats.BlockedCallers, stats.Earlier = e.feed.blocked.Load(), e.cleared
	stats.addChannels(&e.feed.hub)
	stats.addCompactions(&e.compactor)
	for sh := range e.each(e.allShards()) {
		stats.addShard(sh)
		for sp := range e.spacesOf(sh) {
			stats.Databases[sp.db].addSpace(sp)
		}
	}
	return stats
}

func (s *Stats) addChannels(hub *pubsub.Hub) {
	s.Channels, s.Patterns, s.ShardChannels = int64(hub.Len(pubsub.Channel)), int64(hub.Len(pubsub.Pattern)), int64(hub.Len(pubsub.Shard))
}

func (s *Stats) addCompactions(c *compactor) {
	s.Compactions, s.CompactedBytes = c.passes.Load(), c.freed.Load()
	s.CompactionTime, s.Compacting = time.Duration(c.nanos.Load()), c.running.Load() > 0
}

func (s *Stats) addShard(sh *shard) {
	for outcome, n := range sh.lock.Drain() {
		sh.reads[outcome] += n
	}
	s.Keys += sh.held.keys
	s.VolatileKeys += sh.held.volatile()
	s.UsedMemory += sh.held.bytes
	s.HistoryMemory += int64(sh.historyBytes)
	s.Changes += sh.changes
	s.Hits += sh.reads[hit]
	s.Misses += sh.reads[miss]
	s.ExpiredKeys += sh.expired
	s.ExpiredFields += sh.expiredFields
	s.EvictedKeys += sh.evicted
	for _, a := range sh.audiences.All() {
		s.BlockedKeys += int64(min(a.waiters.Len(), 1))
		s.BlockedOnDeletion += int64(min(a.orGone, 1))
		s.WatchedKeys += int64(min(len(a.watches), 1))
	}
}

func (s *DatabaseStats) addSpace(sp *space) {
	table := int64(sp.table.MemoryUsage())
	s.Keys += sp.held.keys
	s.VolatileKeys += sp.held.volatile()
	s.VolatileHashes += sp.timedHashes
	s.DataMemory += sp.held.bytes - int64(sp.structure)
	s.TableMemory += table
	s.ExpiryMemory += int64(sp.structure) - table
}
