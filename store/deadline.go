package store

import (
	"cmp"
	"math"
	"time"

	"github.com/marrow/marrow/internal/expiry"
)

// A deadline is the Unix millisecond after which a key is gone. Zero means
// none, so that very millisecond gives way to a neighbour.

// longAgo is a deadline that has always passed.
const longAgo = math.MinInt64

// Now returns the time that deadlines are compared with, to the millisecond. In a transaction it stands still.
func (c *commands) Now() time.Time { return time.UnixMilli(c.now()) }

// deadlineAfter converts a TTL in which 0 means none.
func (c *commands) deadlineAfter(ttl time.Duration) (deadline int64, err error) {
	if ttl != 0 {
		deadline, err = c.deadlineIn(ttl)
	}
	return
}

func (c *commands) deadlineIn(ttl time.Duration) (int64, error) {
	if ttl < 0 {
		return 0, errNegativeTTL
	}
	return cmp.Or(c.now()+max(ttl.Milliseconds(), 1), 1), nil
}

var errNegativeTTL = invalid("TTL is negative")

func deadlineAt(at time.Time) (int64, error) {
	switch {
	case at.Unix() <= -expiry.Never/1000:
		return longAgo, nil
	case at.After(time.UnixMilli(expiry.Never)):
		return 0, invalid("the time to expire at is out of range")
	}
	return cmp.Or(at.UnixMilli(), -1), nil
}

// lifetime is the TTL options of a write.
type lifetime struct {
	deadline int64
	keep     bool
	fresh    bool // made from a TTL, so it has not passed, though the clock may tick before the write
}

func (c *commands) lifetime(ttl time.Duration, at time.Time, keep bool) (life lifetime, err error) {
	switch {
	case !atMostOne(ttl != 0, !at.IsZero(), keep):
		err = invalid("TTL, ExpireAt and KeepTTL exclude each other")
	case at.IsZero():
		life.deadline, err = c.deadlineAfter(ttl)
		life.fresh = true
	default:
		life.deadline, err = deadlineAt(at)
	}
	life.keep = keep
	return life, err
}

// over reports whether a key given this lifetime is gone at once.
func (l lifetime) over(c *commands) bool { return !l.fresh && c.isPast(l.deadline) }

// of returns the deadline that the key will have.
func (l lifetime) of(k *cursor) int64 {
	if l.keep {
		return k.deadline()
	}
	return l.deadline
}
