package lock

import (
	"context"
	"fmt"
	"math"
	"time"
)

// Backend keeps who holds and who awaits each name. Package locktest checks an implementation.
//
// Each call is atomic, returns when its context ends, and is safe to repeat after a lost reply.
// [ErrMismatch], [ErrNotHeld], [ErrInvalid] and [ErrClosed] are answers. Any other error is a
// failure that may or may not have taken effect, and the [Locker] tries again.
//
// Every lock is a weighted semaphore to a back end, which only compares [Shape] values.
// It forgets a name, shape included, once nothing holds or awaits it.
// If its clock is coarse, it rounds durations up.
type Backend interface {
	// Acquire grants a claim if its weight fits and no other is in line before it.
	// If the token already holds, Acquire acts as Extend and gives the same fence.
	Acquire(ctx context.Context, c Claim) (Grant, error)

	// Extend makes a lease last at least ttl from now, and never shortens it. It returns
	// what [Grant.Valid] would be, or ErrNotHeld.
	Extend(ctx context.Context, name, token string, ttl time.Duration) (valid time.Duration, err error)

	// Release removes a token's lease or its place in line. It returns ErrNotHeld if there was neither.
	Release(ctx context.Context, name, token string) error

	// CountDown counts an arrival at a latch, once for each token, and says how many are still to come.
	CountDown(ctx context.Context, a Arrival) (Tally, error)

	// Watch calls wake when the first in a name's line may go, or its latch opens, from when
	// it returns until stop is called. The context limits only the call itself. Needless
	// wake-ups are harmless, and wake never blocks.
	Watch(ctx context.Context, name string, wake func()) (stop func(), err error)
}

// Kind is the type of lock that a name is used as. The numbers are stable.
type Kind uint8

// The kinds.
const (
	KindMutex Kind = iota + 1
	KindReentrantMutex
	KindRWMutex
	KindSemaphore
	KindLatch
)

// MaxCapacity is the largest size of a semaphore or a latch. It is also the capacity of
// a read-write lock, of which a reader takes 1 and a writer all.
const MaxCapacity = math.MaxInt32

// MaxNameLen is the length of the longest name, in bytes.
const MaxNameLen = 4096

// Shape is what all users of a name must agree on.
type Shape struct {
	Kind     Kind
	Capacity int
}

// String describes the shape for an error message.
func (s Shape) String() string {
	switch s.Kind {
	case KindMutex:
		return "a mutex"
	case KindReentrantMutex:
		return "a reentrant mutex"
	case KindRWMutex:
		return "a read-write mutex"
	case KindSemaphore:
		return fmt.Sprintf("a semaphore of %d", s.Capacity)
	case KindLatch:
		return fmt.Sprintf("a latch of %d", s.Capacity)
	}
	return fmt.Sprintf("kind %d", s.Kind)
}

// match checks that a name which has this shape may be used as the other.
func (s Shape) match(name string, other Shape) error {
	if s != other {
		return fmt.Errorf("%w: %q is %v, not %v", ErrMismatch, name, s, other)
	}
	return nil
}

// Claim asks for a lease. A back end may keep its strings.
type Claim struct {
	Name   string
	Shape  Shape
	Token  string        // unique to one call of Lock, over all names and processes
	Weight int           // from 1 to the capacity
	TTL    time.Duration // positive

	// Patience, if not zero, puts a refused claim in line, or keeps it where it is. Once it is
	// first and fits, it has this long to ask again before it is taken for dead and dropped.
	Patience time.Duration
}

// Grant answers a [Claim].
type Grant struct {
	// Fence is zero for a refusal. Otherwise it is above every earlier fence of the name.
	Fence int64

	// Valid is how long the lease is sure to last, counted from before the call:
	// the TTL, less any allowance for the clocks of several servers.
	Valid time.Duration

	// Free is the weight that could be granted straight after this. Zero is always a safe answer.
	Free int

	// RetryAfter says when a refused claim should ask again if no wake-up has come, such as
	// when a lease or place before it lapses. Zero promises a wake-up.
	RetryAfter time.Duration
}

// Arrival counts a latch down, or looks at it.
type Arrival struct {
	Name  string
	Count int           // the latch's capacity
	Token string        // empty to count nothing
	TTL   time.Duration // the latch is kept for at least this long from now; it may be zero
}

// Tally answers an [Arrival].
type Tally struct {
	Remaining  int           // never negative
	RetryAfter time.Duration // as in [Grant]
}
