package command

import (
	"context"
	"time"

	"github.com/marrow/marrow/store"
)

func lPop(db *store.DB, key string) Reply { return bulk(db.LPop(key)) }
func rPop(db *store.DB, key string) Reply { return bulk(db.RPop(key)) }

func rPopLPush(db *store.DB, source, destination string) Reply {
	return bulk(db.RPopLPush(source, destination))
}

func popCount(pop func(*store.DB, string, int64) ([]string, error)) func(*Call) Reply {
	return func(c *Call) Reply {
		if len(c.Args) > 3 {
			return errArity(c.Spec.Name)
		}
		p := c.parse(2)
		count := p.count()
		if p.failed() {
			return p.err
		}
		return bulks(pop(c.DB, c.Args[1], count))
	}
}

func (p *parser) listEnd() string { return p.either("LEFT", "RIGHT") }

func lMove(c *Call) Reply {
	p := c.parse(3)
	from, to := p.listEnd(), p.listEnd()
	if p.failed() {
		return p.err
	}
	return bulk(c.DB.LMove(c.Args[1], c.Args[2], from, to))
}

func bLMove(c *Call) Reply {
	p := c.parse(3)
	from, to := p.listEnd(), p.listEnd()
	return blockingMove(c, &p, from, to)
}

func bRPopLPush(c *Call) Reply {
	p := c.parse(3)
	return blockingMove(c, &p, "RIGHT", "LEFT")
}

func blockingMove(c *Call, p *parser, from, to string) Reply {
	timeout := p.timeout(c)
	if p.failed() {
		return p.err
	}
	reply := bulk(c.DB.BLMove(c.Context, c.Args[1], c.Args[2], from, to, timeout))
	if c.InTx {
		return reply
	}
	return reply.orNullArray() // every timeout is a null array
}

func blockingPop(pop func(*store.DB, context.Context, time.Duration, ...string) (key, item string, err error)) func(*Call) Reply {
	return func(c *Call) Reply {
		keys, timeout, refusal := c.keysAndTimeout()
		if refusal.IsError() {
			return refusal
		}
		key, item, err := pop(c.DB, c.Context, timeout, keys...)
		return unless(err, Strings(key, item)).orNullArray()
	}
}

func lMPop(c *Call) Reply {
	m, refusal := c.multiPop("LEFT", "RIGHT")
	if refusal.IsError() {
		return refusal
	}
	return poppedItems(c.DB.LMPop(m.end, m.count, m.keys...))
}

func bLMPop(c *Call) Reply {
	m, refusal := c.multiPop("LEFT", "RIGHT")
	if refusal.IsError() {
		return refusal
	}
	return poppedItems(c.DB.BLMPop(c.Context, m.timeout, m.end, m.count, m.keys...))
}

func poppedItems(key string, items []string, err error) Reply {
	return unless(err, Array(Bulk(key), Strings(items...))).orNullArray()
}
