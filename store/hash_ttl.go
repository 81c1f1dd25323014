package store

import (
	"time"

	"github.com/marrow/marrow/object"
)

// MaxFieldDeadline is the last Unix millisecond at which a field of a hash can expire, in the year 4199.
const MaxFieldDeadline = object.MaxDeadline

// FieldStatus says what a command did to the TTL of one field. The numbers are Redis's.
type FieldStatus int8

// The statuses.
const (
	FieldMissing   FieldStatus = iota - 2 // or the key is
	FieldHadNoTTL                         // to remove
	FieldUnchanged                        // the condition was not met
	FieldUpdated
	FieldDeleted // its time had already come
)

// HExpireArgs is a condition for setting a field's TTL; at most one may be true.
// A field with no TTL counts as expiring last of all.
type HExpireArgs struct {
	NX bool // only if the field has no TTL
	XX bool // only if it has one
	GT bool // only to expire later
	LT bool // only to expire sooner
}

// allows reports whether a deadline, which may be 0, can give way to another.
func (a HExpireArgs) allows(old, deadline int64) bool {
	if old == 0 {
		return !a.XX && !a.GT
	}
	return !a.NX && (!a.GT || deadline > old) && (!a.LT || deadline < old)
}

// HExpire gives fields a TTL, to the millisecond, and returns a status for each. A TTL
// of 0 deletes them, and a negative one is an error. The key goes with its last field.
func (c *commands) HExpire(key string, ttl time.Duration, fields ...string) ([]FieldStatus, error) {
	return c.HExpireWithArgs(key, ttl, HExpireArgs{}, fields...)
}

// HExpireWithArgs is [DB.HExpire] for the fields that meet a condition.
func (c *commands) HExpireWithArgs(key string, ttl time.Duration, args HExpireArgs, fields ...string) ([]FieldStatus, error) {
	f, err := c.fateIn(ttl)
	if err != nil {
		return nil, err
	}
	return c.setFates(key, fields, f, args)
}

// HExpireAt is [DB.HExpire] with a time, up to [MaxFieldDeadline]. One in the past deletes the fields.
func (c *commands) HExpireAt(key string, at time.Time, fields ...string) ([]FieldStatus, error) {
	return c.HExpireAtWithArgs(key, at, HExpireArgs{}, fields...)
}

// HExpireAtWithArgs is [DB.HExpireAt] for the fields that meet a condition.
func (c *commands) HExpireAtWithArgs(key string, at time.Time, args HExpireArgs, fields ...string) ([]FieldStatus, error) {
	f, err := c.fateAt(at)
	if err != nil {
		return nil, err
	}
	return c.setFates(key, fields, f, args)
}

// HPExpire is [DB.HExpire], which already counts milliseconds.
func (c *commands) HPExpire(key string, ttl time.Duration, fields ...string) ([]FieldStatus, error) {
	return c.HExpire(key, ttl, fields...)
}

// HPExpireWithArgs is [DB.HExpireWithArgs], which already counts milliseconds.
func (c *commands) HPExpireWithArgs(key string, ttl time.Duration, args HExpireArgs, fields ...string) ([]FieldStatus, error) {
	return c.HExpireWithArgs(key, ttl, args, fields...)
}

// HPExpireAt is [DB.HExpireAt], which already counts milliseconds.
func (c *commands) HPExpireAt(key string, at time.Time, fields ...string) ([]FieldStatus, error) {
	return c.HExpireAt(key, at, fields...)
}

// HPExpireAtWithArgs is [DB.HExpireAtWithArgs], which already counts milliseconds.
func (c *commands) HPExpireAtWithArgs(key string, at time.Time, args HExpireArgs, fields ...string) ([]FieldStatus, error) {
	return c.HExpireAtWithArgs(key, at, args, fields...)
}

// HPersist removes the TTLs of fields, and returns a status for each.
func (c *commands) HPersist(key string, fields ...string) ([]FieldStatus, error) {
	return c.setFates(key, fields, fate{}, HExpireArgs{})
}

// FieldExpiry says when one field of a hash expires.
type FieldExpiry struct {
	Exists, HasTTL bool
	// With HasTTL, these are to the millisecond.
	TTL time.Duration // at most 292 years, as a Duration is
	At  time.Time
}

// HTTL returns when each of some fields expires.
func (c *commands) HTTL(key string, fields ...string) (expiries []FieldExpiry, err error) {
	if len(fields) == 0 {
		return nil, errNoFields
	}
	err = hashes.view(c, key, func(h object.Hash) {
		now := c.horizon()
		expiries = make([]FieldExpiry, len(fields))
		for i, field := range fields {
			if deadline, ok := h.Deadline(field); deadline == 0 {
				expiries[i].Exists = ok
			} else if deadline >= now {
				expiries[i] = FieldExpiry{true, true, timeLeft(deadline, now), timeOf(deadline)}
			}
		}
	})
	return expiries, err
}

// HPTTL is [DB.HTTL], which already counts milliseconds.
func (c *commands) HPTTL(key string, fields ...string) ([]FieldExpiry, error) {
	return c.HTTL(key, fields...)
}

// HExpireTime is [DB.HTTL], which gives the time too.
func (c *commands) HExpireTime(key string, fields ...string) ([]FieldExpiry, error) {
	return c.HTTL(key, fields...)
}

// HPExpireTime is [DB.HTTL], which gives the time too.
func (c *commands) HPExpireTime(key string, fields ...string) ([]FieldExpiry, error) {
	return c.HTTL(key, fields...)
}
