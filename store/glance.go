package store

import (
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/record"
)

func (c *commands) own() *commands { return c }

// Glance is for the bridge.
func (e *engine) Glance(v bridge.View, key string, see func(bridge.Glimpse)) {
	c, hash := v.(interface{ own() *commands }).own(), e.hash(key)
	if c.tx == nil {
		e.guard.check()
		defer e.shards[e.shardOf(hash)].lock.RLock().Unlock()
	} else if c.tx.covers(hash) != nil {
		return
	}
	entry, _ := c.spaces[e.shardOf(hash)].locate(hash, key)
	if entry == nil || c.expired(entry) {
		return
	}
	g := bridge.Glimpse{Type: typeOf(entry), Encoding: encodingOf(entry), Record: recordOf(entry)}
	if t, err := textOf(entry); err == nil {
		g.Bytes, g.Raw = t.bytes(), t.raw
	} else {
		g.Value = e.objectOf(entry)
	}
	see(g)
}

func recordOf(entry *record.Entry) bridge.Record {
	kind, value := entry.Value()
	return bridge.Record{
		Deadline: entry.Deadline(), Boxed: kind == record.Boxed, Long: entry.IsLong(),
		Value: len(value), Spare: cap(value) - len(value), Memory: entry.Size() + record.Overhead,
	}
}
