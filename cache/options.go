package cache

import (
	"math/bits"
	"time"

	"github.com/sony/gobreaker/v2"
)

// Options configure a [Cache]. It needs MaxEntries, MaxCost or both. Every other feature is off at zero.
type Options[K comparable, V any] struct {
	// MaxEntries bounds the number of entries, exactly.
	MaxEntries int
	// MaxCost bounds the sum of Cost over the entries.
	MaxCost int64
	// Cost is asked once for each value that is stored. Less than 1 counts as 1, and
	// more than 2^32-1 does not fit. To bound the heap, return bytes and add [Overhead].
	Cost func(key K, value V) int64

	// TTL is how long an entry lives, unless it is given a TTL of its own.
	TTL time.Duration
	// Sliding makes each read start the entry's TTL again.
	Sliding bool
	// Jitter shortens each TTL by a random share of at most this, so that entries made together do not expire together.
	Jitter float64

	// RefreshAhead makes a Load that finds less than this left of a TTL reload the key in the background.
	RefreshAhead time.Duration
	// StaleWhileRefresh lets a Load return a value for this long after it expired, and reload it in the background.
	StaleWhileRefresh time.Duration
	// StaleOnError lets a Load that fails return a value that expired at most this long ago.
	StaleOnError time.Duration

	// NotFoundTTL is how long a loader's [ErrNotFound] is remembered, as an entry that counts toward the bounds.
	NotFoundTTL time.Duration
	// GuardKeys turns the [Guard] on, and is about how many keys the source has.
	GuardKeys int

	// MaxLoads bounds the loaders that run at once. The rest wait their turn.
	MaxLoads int
	// Breaker puts a circuit breaker around loaders. While it is open, a load fails with [gobreaker.ErrOpenState].
	// ErrNotFound counts as a success, a missed deadline as a failure, and a cancellation as neither.
	Breaker *gobreaker.Settings
	// OrphanTimeout is how long a load may go on without the caller that started it: a refresh, or one
	// left to those who joined it. Then it fails with [context.DeadlineExceeded]. The default is a minute.
	OrphanTimeout time.Duration

	// OnRemove is told once of every value that leaves the cache. It runs with no lock
	// held, perhaps on several goroutines at once, and may call any method.
	OnRemove func(key K, value V, why Reason)
	// OnError is told of errors that no caller gets: from a refresh, one hidden by StaleOnError, or a panic
	// in OnRemove. It runs as OnRemove does. Without it, panics go to the standard logger.
	OnError func(key K, err error)
}

func (o *Options[K, V]) check() error {
	for _, field := range []struct {
		name  string
		value int64
	}{
		{"MaxEntries", int64(o.MaxEntries)}, {"MaxCost", o.MaxCost}, {"TTL", int64(o.TTL)},
		{"RefreshAhead", int64(o.RefreshAhead)}, {"StaleWhileRefresh", int64(o.StaleWhileRefresh)},
		{"StaleOnError", int64(o.StaleOnError)}, {"NotFoundTTL", int64(o.NotFoundTTL)}, {"GuardKeys", int64(o.GuardKeys)},
		{"MaxLoads", int64(o.MaxLoads)}, {"OrphanTimeout", int64(o.OrphanTimeout)},
	} {
		if field.value < 0 {
			return invalid(field.name + " is negative")
		}
	}
	switch {
	case o.MaxEntries == 0 && o.MaxCost == 0:
		return invalid("MaxEntries or MaxCost is needed")
	case (o.MaxCost == 0) != (o.Cost == nil):
		return invalid("MaxCost and Cost need each other")
	case !(o.Jitter >= 0 && o.Jitter < 1):
		return invalid("Jitter is not from 0 to just under 1")
	case o.RefreshAhead > 0 && o.Sliding:
		return invalid("RefreshAhead would never start, as Sliding puts off the deadline")
	case o.TTL > 0 && o.RefreshAhead >= o.TTL:
		return invalid("RefreshAhead is not shorter than TTL")
	}
	return nil
}

// shardCount leaves each shard enough entries to choose a victim from.
func (o *Options[K, V]) shardCount() int {
	const maxShards, entriesPerShard, costPerShard = 64, 256, 4096
	n := int64(maxShards)
	if o.MaxEntries > 0 {
		n = min(n, int64(o.MaxEntries/entriesPerShard))
	}
	if o.MaxCost > 0 {
		n = min(n, o.MaxCost/costPerShard)
	}
	return 1 << bits.Len64(uint64(n/2))
}
