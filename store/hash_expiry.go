package store

import (
	"math"
	"strings"

	"github.com/marrow/marrow/internal/record"
	"github.com/marrow/marrow/object"
)

// A field that has expired is hidden from every read at once. It is removed by the sweeper,
// or sooner by a command that names it. Each space indexes the soonest deadline of each of its hashes.

// nowFor returns a time that tells which fields of a hash have expired. It is the real one only if any has.
func (c *commands) nowFor(h *object.Hash) int64 {
	if soonest := h.Soonest(); soonest == 0 || !c.passed(soonest) {
		return longAgo
	}
	return c.horizon()
}

// soonestField returns the earliest deadline of an entry's fields, or 0 if it has none or is no hash.
func soonestField(entry *record.Entry) int64 {
	switch kind, packed := entry.View(); kind {
	case record.TimedHash:
		var h object.Hash
		h.Wrap(nil, packed, true)
		return h.Soonest()
	case record.Boxed:
		if h, ok := entry.Object().(*object.Hash); ok {
			return h.Soonest()
		}
	}
	return 0
}

// watchFields follows the arrival of an entry, or a change to it.
func (e *engine) watchFields(sh *shard, sp *space, hash uint64, entry *record.Entry) {
	sp.forgetFields(entry)
	soonest := soonestField(entry)
	if soonest == 0 {
		return
	}
	entry.SetFieldDeadlines(true)
	sp.timedHashes++
	first := sp.fieldDeadlines.MemoryUsage() == 0
	if sp.fieldDeadlines.Note(hash, soonest); first {
		e.count(sh, sp, tally{})
	}
	e.sweeper.Wake(soonest)
}

// forgetFields comes before an entry leaves its space.
func (sp *space) forgetFields(entry *record.Entry) {
	if entry.HasFieldDeadlines() {
		entry.SetFieldDeadlines(false)
		sp.timedHashes--
	}
}

// expireWith has remove take expired fields out of a hash, and returns how many went. That is not a use of the key.
func (k *cursor) expireWith(key string, remove func(*object.Hash) int) (n int) {
	usage := k.entry.Usage()
	_ = hashes.edit(k, &edit{key: key, event: "hexpired"}, nil, func(h *object.Hash) (bool, error) { // it is a hash, and asks for no room
		n = remove(h)
		return n > 0, nil
	})
	k.sh.expiredFields += int64(n)
	if k.again(key); k.entry != nil {
		k.entry.SetUsage(usage)
	}
	return n
}

// expireNamed removes the expired fields among every stride-th of args. While the space's index
// shows that no field is due, it does not open the hash.
func (k *cursor) expireNamed(key string, args []string, stride int) {
	if k.entry == nil || !k.entry.HasFieldDeadlines() || !k.c.passed(k.sp.fieldDeadlines.Soonest()) {
		return
	}
	if soonest := soonestField(k.entry); soonest != 0 && k.c.passed(soonest) {
		now := k.c.horizon()
		k.expireWith(key, func(h *object.Hash) int { return k.deleteOverdue(key, h, args, stride, now, false) })
	}
}

// deleteOverdue is told whether the key stays even if it loses its last field.
func (k *cursor) deleteOverdue(key string, h *object.Hash, args []string, stride int, now int64, stays bool) (n int) {
	var effect *unit
	for i := 0; i < len(args) && overdue(h.Soonest(), now); i += stride {
		if deadline, _ := h.Deadline(args[i]); !overdue(deadline, now) || !h.Delete(args[i]) {
			continue
		}
		if n++; stays && h.Len() == 0 { // HDEL would take the key's TTL with it
			fate{}.log(k, key, args[i:i+1], nil)
		} else {
			effect = k.c.logMore(effect, "HDEL", key).text(args[i])
		}
		k.noteField(args[i])
	}
	return n
}

// expireBeforeSet is expireNamed inside an edit that will set the fields, so the key outlives even its last.
func (k *cursor) expireBeforeSet(key string, h *object.Hash, pairs []string) {
	if n := k.deleteOverdue(key, h, pairs, 2, k.c.nowFor(h), true); n > 0 {
		k.sh.expiredFields += int64(n)
		hashes.notify(k, key, "hexpired")
		k.sh.workspace().fields = nil
	}
}

// expireSoonest removes up to limit fields that expired before now, and returns how many.
func (k *cursor) expireSoonest(key string, now int64, limit int) int {
	return k.expireWith(key, func(h *object.Hash) int {
		if !k.c.engine.wants(subkeyChannels) && k.sh.unit == nil {
			return h.Expire(now, limit, nil)
		}
		var effect *unit
		return h.Expire(now, limit, func(field string) {
			k.noteField(field)
			effect = k.c.logMore(effect, "HDEL", key).text(field)
		})
	})
}

// tidy lets a read that has met an expired field come back as a writer, unless its locks are shared.
func (c *commands) tidy(key string, fn func(cursor)) {
	visit := func(k *cursor) {
		if k.entry != nil && k.entry.HasFieldDeadlines() {
			fn(*k)
		}
	}
	switch {
	case c.engine.isHeld():
	case c.tx == nil:
		k := c.housekeeping().cursor()
		_ = k.write(key, func() error { visit(k); return nil }) // it fails only if the store has closed
	case c.tx.mode != shared:
		visit(new(c.seek(c.engine.hash(key), key)))
	}
}

// lapsed reports whether the deadline that a read found for a field has passed, and then removes the field.
func (c *commands) lapsed(key, field string, deadline int64) bool {
	if deadline == 0 || !c.passed(deadline) {
		return false
	}
	c.tidy(key, func(k cursor) { k.expireNamed(key, []string{field}, 1) })
	return true
}

// viewLive is [family.view] for a read that cannot pass over expired fields one by one.
func (c *commands) viewLive(key string, fn func(object.Hash)) error {
	var (
		now   int64
		stale bool
	)
	err := hashes.view(c, key, func(h object.Hash) {
		now = c.nowFor(&h)
		if stale = overdue(h.Soonest(), now); !stale {
			fn(h)
		}
	})
	if !stale {
		return err
	}
	c.tidy(key, func(k cursor) { k.expireSoonest(key, now, math.MaxInt) })
	return hashes.view(c, key, func(h object.Hash) {
		if overdue(h.Soonest(), now) { // it could not be tidied
			h = *h.Clone()
			h.Expire(now, h.Len(), nil)
		}
		fn(h)
	})
}

// sweepHashes removes up to limit expired fields from the hashes in the next region of a locked space.
func (e *engine) sweepHashes(sp *space, now int64, limit int) {
	from, to := sp.fieldDeadlines.Next(now)
	due := make([]string, 0, 64)
	sp.table.Range(from, to, func(entry *record.Entry) {
		if !entry.HasFieldDeadlines() {
			return
		}
		if soonest := soonestField(entry); soonest < now {
			due = append(due, strings.Clone(entry.Key())) // an edit may recycle the record
		} else {
			sp.fieldDeadlines.Note(e.hash(entry.Key()), soonest)
		}
	})
	if len(due) == 0 {
		return
	}
	c := e.view(sp.db)
	c.upkeep = true
	for _, key := range due {
		switch k := c.seek(e.hash(key), key); {
		case k.entry == nil:
		case limit == 0:
			sp.fieldDeadlines.Note(k.hash, soonestField(k.entry))
		default:
			limit -= k.expireSoonest(key, now, limit) // the edit indexes the hash again
		}
	}
}
