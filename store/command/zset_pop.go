package command

import (
	"context"
	"time"

	"github.com/marrow/marrow/store"
)

func zPopMax(db *store.DB, key string) Reply { return scorePairs.flat.unless(db.ZPopMax(key)) }
func zPopMin(db *store.DB, key string) Reply { return scorePairs.flat.unless(db.ZPopMin(key)) }

func zPop(pop func(*store.DB, string, ...int64) ([]store.Z, error)) func(*Call) Reply {
	return func(c *Call) Reply {
		p := c.parse(2)
		p.require(len(p.rest) == 1, errSyntax)
		count := p.count()
		if p.failed() {
			return p.err
		}
		return c.withScores(pop(c.DB, c.Args[1], count))
	}
}

func blockingZPop(pop func(*store.DB, context.Context, time.Duration, ...string) (string, store.Z, error)) func(*Call) Reply {
	return func(c *Call) Reply {
		keys, timeout, refusal := c.keysAndTimeout()
		if refusal.IsError() {
			return refusal
		}
		key, z, err := pop(c.DB, c.Context, timeout, keys...)
		return unless(err, keyedZReply(keyedZ{key, z})).orNullArray()
	}
}

// keyedZ is a key, a member and its score.
type keyedZ struct {
	key string
	store.Z
}

var keyedZReply = records(KindArray, 3, (*keyedZ).at)

func (k *keyedZ) at(i int) Reply { return [...]Reply{Bulk(k.key), Bulk(k.Member), Float(k.Score)}[i] }

func zMPop(c *Call) Reply {
	m, refusal := c.multiPop("MIN", "MAX")
	if refusal.IsError() {
		return refusal
	}
	return poppedMembers(c.DB.ZMPop(store.ZEnd(m.end), m.count, m.keys...))
}

func bZMPop(c *Call) Reply {
	m, refusal := c.multiPop("MIN", "MAX")
	if refusal.IsError() {
		return refusal
	}
	return poppedMembers(c.DB.BZMPop(c.Context, m.timeout, store.ZEnd(m.end), m.count, m.keys...))
}

func poppedMembers(key string, popped []store.Z, err error) Reply {
	return unless(err, Array(Bulk(key), scorePairs.nested.of(popped))).orNullArray()
}
