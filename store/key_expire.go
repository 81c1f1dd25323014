package store

import (
	"time"

	"github.com/marrow/marrow/internal/record"
)

// ExpireArgs holds the options of the EXPIRE family. A key with no TTL counts as expiring last of all.
type ExpireArgs struct {
	// One of these two. A TTL that is not positive, or a time in the past, deletes the key.
	TTL      time.Duration
	ExpireAt time.Time

	NX bool // only if the key has no TTL; excludes the others
	XX bool // only if it has one
	GT bool // only to expire later
	LT bool // only to expire sooner
}

// ExpireArgs sets when a key expires, to the millisecond, and reports whether it did.
func (c *commands) ExpireArgs(key string, args ExpireArgs) (bool, error) { return c.expire(key, &args) }

func (c *commands) expire(key string, args *ExpireArgs) (set bool, err error) {
	var deadline int64
	switch {
	case args.NX && args.XX || !atMostOne(args.NX, args.GT, args.LT):
		err = invalid("NX excludes XX, GT and LT, and GT excludes LT")
	case !args.ExpireAt.IsZero() && args.TTL != 0:
		err = invalid("TTL and ExpireAt exclude each other")
	case !args.ExpireAt.IsZero():
		deadline, err = deadlineAt(args.ExpireAt)
	case args.TTL <= 0:
		deadline = longAgo
	default:
		deadline, err = c.deadlineAfter(args.TTL)
	}
	if err != nil {
		return false, err
	}
	k := c.cursor()
	err = k.writeWhole(key, func() error {
		when := HExpireArgs{args.NX, args.XX, args.GT, args.LT}
		if set = k.entry != nil && when.allows(k.deadline(), deadline); set {
			k.setLifetime(lifetime{deadline: deadline, fresh: args.TTL > 0})
		}
		return nil
	})
	return set, err
}

// Expire gives a key a TTL, and reports whether the key exists. A TTL that is not positive deletes it.
func (c *commands) Expire(key string, ttl time.Duration) (bool, error) {
	return c.expire(key, &ExpireArgs{TTL: ttl})
}

// ExpireNX is [DB.Expire] for a key that has no TTL.
func (c *commands) ExpireNX(key string, ttl time.Duration) (bool, error) {
	return c.expire(key, &ExpireArgs{TTL: ttl, NX: true})
}

// ExpireXX is [DB.Expire] for a key that has a TTL.
func (c *commands) ExpireXX(key string, ttl time.Duration) (bool, error) {
	return c.expire(key, &ExpireArgs{TTL: ttl, XX: true})
}

// ExpireGT is [DB.Expire] if that lengthens the key's life.
func (c *commands) ExpireGT(key string, ttl time.Duration) (bool, error) {
	return c.expire(key, &ExpireArgs{TTL: ttl, GT: true})
}

// ExpireLT is [DB.Expire] if that shortens the key's life.
func (c *commands) ExpireLT(key string, ttl time.Duration) (bool, error) {
	return c.expire(key, &ExpireArgs{TTL: ttl, LT: true})
}

// ExpireAt is [DB.Expire] with a time. One in the past deletes the key.
func (c *commands) ExpireAt(key string, at time.Time) (bool, error) {
	return c.expire(key, &ExpireArgs{ExpireAt: at})
}

// PExpire is [DB.Expire], which already counts milliseconds.
func (c *commands) PExpire(key string, ttl time.Duration) (bool, error) { return c.Expire(key, ttl) }

// PExpireAt is [DB.ExpireAt], which already counts milliseconds.
func (c *commands) PExpireAt(key string, at time.Time) (bool, error) { return c.ExpireAt(key, at) }

// Persist removes a key's TTL, and reports whether it had one.
func (c *commands) Persist(key string) (had bool, err error) {
	k := c.cursor()
	err = k.writeWhole(key, func() error {
		if had = k.deadline() != 0; had {
			k.setLifetime(lifetime{})
		}
		return nil
	})
	return had, err
}

// TTL returns the time that a key has left, to the millisecond. A missing key gives [ErrNotFound].
func (c *commands) TTL(key string) (ttl time.Duration, hasTTL bool, err error) {
	deadline, err := inspect(c, key, (*record.Entry).Deadline)
	if deadline == 0 {
		return 0, false, err
	}
	return timeLeft(deadline, c.now()), true, nil
}

// PTTL is [DB.TTL], which already counts milliseconds.
func (c *commands) PTTL(key string) (ttl time.Duration, hasTTL bool, err error) { return c.TTL(key) }

// ExpireTime returns when a key expires, to the millisecond. A missing key gives [ErrNotFound].
func (c *commands) ExpireTime(key string) (at time.Time, hasTTL bool, err error) {
	deadline, err := inspect(c, key, (*record.Entry).Deadline)
	return timeOf(deadline), deadline != 0, err
}

// PExpireTime is [DB.ExpireTime], which already counts milliseconds.
func (c *commands) PExpireTime(key string) (at time.Time, hasTTL bool, err error) {
	return c.ExpireTime(key)
}
