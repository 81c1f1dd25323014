package store

import "github.com/marrow/marrow/stream"

// A full store is emptied by reading, so consumers and pending entries are not admitted as other data is.
// They may overdraw MaxMemory instead, until it is a sixteenth over with nothing to evict.

// mayOverdraw reports whether the key's stream may start to grow, by at least so many bytes.
func (k *cursor) mayOverdraw(bytes int) bool {
	e, t := k.c.engine, k.c.tx
	if !e.budget.countBytes || t != nil && t.admitted {
		return true
	}
	limit := e.budget.maxBytes.Load()
	need := tally{bytes: int64(bytes) - limit/16}
	return e.budget.bytes.Load()+need.bytes <= limit ||
		e.opts.Policy != NoEviction && e.canEvictFor(need, tallyOf(k.entry)) == nil
}

// mayJoin reports whether there is room for a group to have a consumer. One who could take
// over a pending entry has it in any case, or the work of a consumer who has died would be stuck.
func (k *cursor) mayJoin(g *stream.Group, name string) bool {
	const usualName = 256
	if k.mayOverdraw(memberSize(name)) || g.Consumer(name) != nil {
		return true
	}
	info := g.Info()
	return info.Consumers < info.Pending && len(name) <= usualName
}
