package store

import (
	"context"
	"time"

	"github.com/marrow/marrow/object"
)

// BZPopMin pops the lowest member of the first of the keys that exists, and says
// which that was. If none does it waits as [DB.BLPop] does.
func (c *commands) BZPopMin(ctx context.Context, timeout time.Duration, keys ...string) (key string, z Z, err error) {
	return c.bzPop(ctx, timeout, ZMin, keys)
}

// BZPopMax is [DB.BZPopMin] for the highest member.
func (c *commands) BZPopMax(ctx context.Context, timeout time.Duration, keys ...string) (key string, z Z, err error) {
	return c.bzPop(ctx, timeout, ZMax, keys)
}

// BZMPop is [DB.ZMPop] that waits as [DB.BLPop] does.
func (c *commands) BZMPop(ctx context.Context, timeout time.Duration, end ZEnd, count int64, keys ...string) (key string, popped []Z, err error) {
	if c.mayGoFirst(ctx, timeout, keys) {
		if key, popped, err := c.ZMPop(end, count, keys[0]); err == nil {
			return key, popped, nil
		}
	}
	return c.awaitZ(ctx, timeout, end, count, keys)
}

func (c *commands) bzPop(ctx context.Context, timeout time.Duration, end ZEnd, keys []string) (string, Z, error) {
	if c.mayGoFirst(ctx, timeout, keys) {
		if m, ok, err := c.zPopOne(keys[0], end == ZMax); err != nil {
			return "", Z{}, err
		} else if ok {
			return keys[0], m, nil
		}
	}
	key, popped, err := c.awaitZ(ctx, timeout, end, 1, keys)
	if err != nil {
		return "", Z{}, err
	}
	return key, popped[0], nil
}

func (c *commands) awaitZ(ctx context.Context, timeout time.Duration, end ZEnd, count int64, keys []string) (string, []Z, error) {
	on := waitOn(keys, timeout, object.TypeZSet)
	return blockFor(ctx, c, on, func(c *commands) (string, []Z, error) {
		return c.ZMPop(end, count, on.keys...)
	})
}
