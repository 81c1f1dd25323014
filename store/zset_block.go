package store

import (
	"context"
	"time"

	"github.com/marrow/marrow/object"
)

// BZPopMin pops the lowest member of the first of the keys that exists, and says
// which that was. If none does it waits as [DB.BLPop] does.
func (c *commands) BZPopMin(ctx context.Context, timeout time.Duration, keys ...string) (key string, z Z, err error) {
	return onlyZ(c.BZMPop(ctx, timeout, ZMin, 1, keys...))
}

// BZPopMax is [DB.BZPopMin] for the highest member.
func (c *commands) BZPopMax(ctx context.Context, timeout time.Duration, keys ...string) (key string, z Z, err error) {
	return onlyZ(c.BZMPop(ctx, timeout, ZMax, 1, keys...))
}

// BZMPop is [DB.ZMPop] that waits as [DB.BLPop] does.
func (c *commands) BZMPop(ctx context.Context, timeout time.Duration, end ZEnd, count int64, keys ...string) (key string, popped []Z, err error) {
	if c.mayGoFirst(ctx, timeout, keys) {
		if key, popped, err := c.ZMPop(end, count, keys[0]); err == nil {
			return key, popped, nil
		}
	}
	return blockFor(ctx, c, wait{keys: keys, timeout: timeout, typ: object.TypeZSet}, func(c *commands) (string, []Z, error) {
		return c.ZMPop(end, count, keys...)
	})
}

func onlyZ(key string, popped []Z, err error) (string, Z, error) {
	if err != nil {
		return "", Z{}, err
	}
	return key, popped[0], nil
}
