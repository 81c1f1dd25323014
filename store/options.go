package store

import (
	"cmp"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"time"

	"github.com/marrow/marrow/internal/evict"
	"github.com/marrow/marrow/object"
)

// Options configures [Open] and [DB.Reconfigure]. The zero value gives an unbounded store with Redis's defaults.
type Options struct {
	// MaxMemory bounds the store's live heap, in bytes: keys, values, tables, TTLs
	// and the policy's history, in all databases together. Zero means no bound.
	MaxMemory int64
	// MaxKeys bounds the number of keys, in all databases together. Zero means no bound.
	MaxKeys int
	// Policy says what happens at a bound. The default refuses writes, and drops nothing.
	Policy Policy
	// Samples is the least number of keys compared for one eviction, up to 64.
	// Zero means 5, as in Redis.
	Samples int
	// LFU tunes the LFU policies. Nil means Redis's factor of 10 and decay of a minute.
	LFU *LFU

	// Encodings says when values leave their compact form. The zero Config means [object.DefaultConfig].
	// Start from that to change a threshold: in any other Config, a zero is a threshold of zero.
	Encodings object.Config

	// LazyExpiry stops the sweeps that free expired keys. Commands still never see
	// such a key, but its memory stays in use until one comes across it.
	LazyExpiry bool
	// AutoCompact runs [DB.Compact] in the background, on about a quarter of one core, whenever the store
	// has shrunk by a quarter, and by 1 MiB, from its largest size since the last one. It is Redis's activedefrag.
	AutoCompact bool

	// OnRemove is told of each key that is deleted, replaced, expired or evicted.
	// It runs with no lock held, on the goroutine of the command or sweep that removed
	// the key, so calls may overlap. It may use the store, but must not close it.
	OnRemove func(Removal)
	// KeyspaceEvents says which changes are published, for [DB.PSubscribe] and its like.
	KeyspaceEvents Events

	// Now replaces the system clock. It is called from many goroutines, at times
	// under a lock, and must not use the store. In tests, testing/synctest is simpler.
	Now func() time.Time
	// Seed fixes the hash function, and so the order of scans. Zero picks one at
	// random, which keeps outsiders from choosing keys that collide.
	Seed uint64
}

// LFU holds Redis's lfu-log-factor and lfu-decay-time.
type LFU struct {
	// LogFactor slows a key's 8-bit counter: at 10 it takes about a million
	// accesses to fill, and at 0 it counts every one.
	LogFactor int
	// Decay is how often the counter loses one, in whole seconds. Zero means never.
	Decay time.Duration
}

const (
	maxShards  = 64
	maxSamples = 64

	// A bounded store has only as many shards as leaves each enough keys to choose a victim from.
	keysPerShard  = 256
	bytesPerShard = 64 << 10
)

// withDefaults returns options that share no memory with o.
func (o Options) withDefaults() Options {
	o.Samples = cmp.Or(o.Samples, 5)
	o.LFU = new(*cmp.Or(o.LFU, &LFU{LogFactor: 10, Decay: time.Minute}))
	o.Encodings = cmp.Or(o.Encodings, object.DefaultConfig())
	o.Seed = cmp.Or(o.Seed, rand.Uint64())
	return o
}

// adopt copies the fields that may change. The others are read with no lock, and so are never written.
func (o *Options) adopt(from Options) {
	o.MaxMemory, o.MaxKeys, o.Policy, o.Samples, o.LFU = from.MaxMemory, from.MaxKeys, from.Policy, from.Samples, from.LFU
	o.Encodings, o.KeyspaceEvents, o.LazyExpiry, o.AutoCompact = from.Encodings, from.KeyspaceEvents, from.LazyExpiry, from.AutoCompact
}

func (o Options) validate() error {
	switch {
	case o.MaxMemory < 0:
		return invalid("MaxMemory is negative")
	case o.MaxKeys < 0:
		return invalid("MaxKeys is negative")
	case int(o.Policy) >= len(policies):
		return invalid("Policy is unknown")
	case o.Samples < 0 || o.Samples > maxSamples:
		return invalid("Samples is not between 0 and 64")
	case o.LFU.LogFactor < 0:
		return invalid("LFU.LogFactor is negative")
	case o.LFU.Decay < 0:
		return invalid("LFU.Decay is negative")
	}
	if err := o.Encodings.Validate(); err != nil {
		return fmt.Errorf("%w: Encodings: %w", ErrInvalidArgument, err)
	}
	return nil
}

func (o *Options) bounded() bool { return o.MaxMemory > 0 || o.MaxKeys > 0 }

// shardCount returns a power of two.
func (o Options) shardCount() int {
	n := int64(maxShards)
	if o.MaxKeys > 0 {
		n = min(n, int64(o.MaxKeys/keysPerShard))
	}
	if o.MaxMemory > 0 {
		n = min(n, o.MaxMemory/bytesPerShard)
	}
	return 1 << bits.Len64(uint64(n/2))
}

func (o Options) tracking() evict.Config {
	order := policies[o.Policy].order
	if order != evict.LFU && order != evict.LRM && !o.bounded() {
		order = evict.Unranked // nothing will ask for a rank; under the other two, OBJECT shows a difference
	}
	return evict.Config{Order: order, LFULogFactor: o.LFU.LogFactor, LFUDecay: o.LFU.Decay}
}
