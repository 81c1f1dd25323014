package store

import (
	"cmp"
	"math"
	"time"

	"github.com/marrow/marrow/internal/expiry"
	"github.com/marrow/marrow/internal/record"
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

// now returns Unix milliseconds. In a transaction it stands still.
func (c *commands) now() int64 {
	if c.tx == nil {
		return c.engine.clock.Millis()
	}
	if !c.tx.now.OK {
		c.tx.now = Some(c.engine.clock.Millis())
	}
	return c.tx.now.Value
}

// passed reports whether a deadline is before [commands.horizon]. One that is far off needs no exact time.
func (c *commands) passed(deadline int64) bool {
	return (c.tx != nil || deadline < c.engine.clock.Ceiling()) && deadline < c.horizon()
}

func (c *commands) expired(entry *record.Entry) bool {
	return entry.HasDeadline() && c.overdue(entry)
}

func (c *commands) overdue(entry *record.Entry) bool {
	return c.passed(entry.Deadline()) && !c.caller().SeesExpired
}

// horizon returns the time that deadlines are compared with. In a replay, no real one is before it.
func (c *commands) horizon() int64 {
	if c.replaying() {
		return 0
	}
	return c.now()
}

func (c *commands) isPast(deadline int64) bool {
	return deadline != 0 && (deadline == longAgo || c.passed(deadline-1))
}

func overdue(deadline, now int64) bool { return deadline != 0 && deadline < now }

func timeOf(deadline int64) time.Time {
	if deadline == 0 {
		return time.Time{}
	}
	return time.UnixMilli(deadline)
}

// timeLeft stops at the longest Duration, which is 292 years.
func timeLeft(deadline, now int64) time.Duration {
	return time.Duration(min(max(deadline-now, 0), math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
}
