package limit

import (
	"context"
	"time"
)

// Backend is a place to keep counts. Package limittest checks an implementation.
type Backend interface {
	// Open returns the meter for a rule, which is valid and has its Burst filled in.
	// A back end that processes share gives equal rules the same counts, and keeps other rules apart.
	Open(rule Rule) (Meter, error)
}

// Meter applies one rule to any number of keys.
type Meter interface {
	// Take decides and, if it allows, spends, in one atomic step on the back end's own clock.
	// The cost is from 0 to [Rule.Capacity]; 0 always passes and changes nothing. The key is any
	// bytes of any length, and is only lent. Take returns when its context ends.
	//
	// A call that fails may have spent its cost. Repeating it is safe: that can admit less
	// than the rule allows, and never more.
	Take(ctx context.Context, key string, cost int) (Decision, error)

	// Close frees what the meter holds in this process. Take may still be running.
	Close() error
}

// Decision answers one call. The zero Decision, which comes with every error, is a refusal.
type Decision struct {
	Allowed bool

	// Remaining is the largest cost that would pass straight after this call.
	Remaining int

	// RetryAfter is zero if the call was allowed. Otherwise it is the shortest wait after
	// which the same cost passes, if the key spends nothing meanwhile.
	RetryAfter time.Duration
}
