package store

import (
	"context"
	"time"

	"github.com/marrow/marrow/object"
)

// BLPop is [DB.LPop] on the first of the keys that exists, and says which that was. If none
// does it waits, behind earlier callers, for a push. A timeout of 0 means for ever.
//
// It returns [ErrNotFound] on timeout, the context's error if that ends first, or [ErrClosed];
// no item has then been taken. In a transaction it does not wait.
func (c *commands) BLPop(ctx context.Context, timeout time.Duration, keys ...string) (key, item string, err error) {
	return c.blockingPop(ctx, timeout, keys, left)
}

// BRPop is [DB.BLPop] for the last item.
func (c *commands) BRPop(ctx context.Context, timeout time.Duration, keys ...string) (key, item string, err error) {
	return c.blockingPop(ctx, timeout, keys, right)
}

func (c *commands) blockingPop(ctx context.Context, timeout time.Duration, keys []string, from listEnd) (key, item string, err error) {
	if c.mayGoFirst(ctx, timeout, keys) {
		if item, err := c.pop(keys[0], from); err == nil {
			return keys[0], item, nil
		}
	}
	on := waitOn(keys, timeout, object.TypeList)
	return blockFor(ctx, c, on, func(c *commands) (string, string, error) {
		for _, key := range on.keys {
			if item, err := c.pop(key, from); !isMissing(err) {
				return key, item, err
			}
		}
		return "", "", ErrNotFound
	})
}

// BLMPop is [DB.LMPop] that waits as [DB.BLPop] does.
func (c *commands) BLMPop(ctx context.Context, timeout time.Duration, direction string, count int64, keys ...string) (key string, items []string, err error) {
	if c.mayGoFirst(ctx, timeout, keys) {
		if key, items, err := c.LMPop(direction, count, keys[0]); err == nil {
			return key, items, nil
		}
	}
	on := waitOn(keys, timeout, object.TypeList)
	return blockFor(ctx, c, on, func(c *commands) (string, []string, error) {
		return c.LMPop(direction, count, on.keys...)
	})
}

// BLMove is [DB.LMove] that waits for the source as [DB.BLPop] does.
func (c *commands) BLMove(ctx context.Context, source, destination, sourceEnd, destinationEnd string, timeout time.Duration) (string, error) {
	if c.mayGoFirst(ctx, timeout, []string{source}) {
		if item, err := c.LMove(source, destination, sourceEnd, destinationEnd); !isMissing(err) {
			return item, err
		}
	}
	on := wait{keys: []string{source}, also: []string{destination}, timeout: timeout, typ: object.TypeList}
	_, item, err := blockFor(ctx, c, on, func(c *commands) (string, string, error) {
		item, err := c.LMove(source, destination, sourceEnd, destinationEnd)
		return source, item, err
	})
	return item, err
}

// BRPopLPush is [DB.BLMove] from "RIGHT" to "LEFT".
func (c *commands) BRPopLPush(ctx context.Context, source, destination string, timeout time.Duration) (string, error) {
	return c.BLMove(ctx, source, destination, "RIGHT", "LEFT", timeout)
}
