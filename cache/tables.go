package cache

import (
	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/evict"
	"github.com/marrow/marrow/internal/expiry"
)

// storage is [tables] of any layout. Each method needs its shard's lock, and those that change entries need it alone.
type storage[K comparable, V any] interface {
	Read(sh *shard[K, V], hash uint64, key K, least standing) (V, standing)
	Peek(sh *shard[K, V], hash uint64, key K) (V, *stamp)
	Put(sh *shard[K, V], hash uint64, key K, value V, t terms) bool
	Add(sh *shard[K, V], hash uint64, it item[K, V]) bool
	Drop(sh *shard[K, V], hash uint64, key K) (wasLive bool)
	Scan(sh *shard[K, V], cursor uint64, items []item[K, V]) (uint64, []item[K, V])
	Empty(sh *shard[K, V]) (report func())
	Sweep(sh *shard[K, V], now int64) (next int64, busy bool)
	Survey(sh *shard[K, V], census *evict.Census)
}

// tables holds a cache's entries.
type tables[K comparable, V, P any] struct {
	layout[V, P]
	cache  *Cache[K, V]
	spaces []space[K, P]
}

// space is one shard's entries.
type space[K comparable, P any] struct {
	table     dict.Table[entry[K, P]]
	deadlines expiry.Index
	sampler   evict.Sampler
	history   evict.Shard
	cost      int64
	evicting  bool // a hint that the next write will evict, as the last did
	settling  bool // a sweep is on its way to finish a resize
	_         cacheLine
}

func newTables[K comparable, V, P any](c *Cache[K, V], l layout[V, P]) *tables[K, V, P] {
	t := &tables[K, V, P]{l, c, make([]space[K, P], len(c.shards))}
	for i := range t.spaces {
		t.reset(i)
	}
	return t
}

func (t *tables[K, V, P]) reset(i int) {
	hash := t.cache.hash
	t.spaces[i] = space[K, P]{table: dict.NewTable(func(e *entry[K, P]) uint64 { return hash(e.key) })}
	t.spaces[i].history.Seed(uint64(i) << 32)
}

func (sp *space[K, P]) locate(hash uint64, key K) (*entry[K, P], dict.Slot) {
	if e, slot := sp.table.Guess(hash); e == nil || e.key == key {
		return e, slot
	}
	return sp.table.Locate(hash, func(e *entry[K, P]) bool { return e.key == key })
}

// Read returns a key's value, and counts an access if it stands at least so high. With Sliding it changes the entry.
func (t *tables[K, V, P]) Read(sh *shard[K, V], hash uint64, key K, least standing) (value V, s standing) {
	c := t.cache
	e, _ := t.spaces[sh.index].locate(hash, key)
	if e == nil {
		return value, missing
	}
	if s = c.judge(&e.stamp); s < least {
		return value, missing
	}
	c.touch(&e.stamp, hash)
	v, n := t.open(&e.payload)
	if c.opts.Sliding && s == fresh && !e.lasting() {
		e.setDeadline(max(e.deadline(), c.now()+int64(n.span)-1))
	}
	return *v, s
}

// Peek returns a key's value in any standing, with a stamp that is good while the lock is held, or nil.
func (t *tables[K, V, P]) Peek(sh *shard[K, V], hash uint64, key K) (value V, s *stamp) {
	if e, _ := t.spaces[sh.index].locate(hash, key); e != nil {
		v, _ := t.open(&e.payload)
		return *v, &e.stamp
	}
	return value, nil
}

// Put stores an entry, evicting others if it must. If it returns false, the room is held under other
// locks: the caller must release this one, and try again.
func (t *tables[K, V, P]) Put(sh *shard[K, V], hash uint64, key K, value V, terms terms) bool {
	c, sp := t.cache, &t.spaces[sh.index]
	if sp.evicting {
		sp.evicting = false
		evict.Prefetch(&sp.sampler, &sp.table, &sp.history, hash)
	}
	e, slot := sp.table.Guess(hash)
	if e != nil && e.key != key {
		e, slot = sp.locate(hash, key)
	}
	if e == nil {
		need := tally{1, int64(terms.cost)}
		if !t.makeRoom(sh, need, need) {
			return false
		}
		t.insert(sp, hash, key, value, terms, c.tracker.Arrive(&sp.history, hash, int(c.budget.entries.Load())))
		return true
	}
	usage := e.usage()
	if !c.tracker.Current(usage) {
		usage = c.tracker.Reuse(usage, hash)
	}
	if c.opts.OnRemove != nil || !e.lasting() {
		t.announce(sh, e, Replaced)
	}
	if terms.cost != 0 && !t.reweigh(sp, e, terms.cost) {
		need := tally{1, int64(terms.cost)}
		if !t.makeRoom(sh, need, need.minus(t.unlink(sp, e, slot))) { // out first, so that it cannot be its own victim
			return false
		}
		t.insert(sp, hash, key, value, terms, usage)
		return true
	}
	e.payload, e.stamp = t.pack(value, terms.note), terms.with(usage)
	if terms.state != 0 {
		t.watch(sp, hash, &e.stamp)
	}
	return true
}

// reweigh accounts for an entry's new cost, unless that needs an eviction.
func (t *tables[K, V, P]) reweigh(sp *space[K, P], e *entry[K, P], cost uint32) bool {
	b, growth := &t.cache.budget, int64(cost)-t.tallyOf(e).cost
	if b.claim(tally{cost: growth}).cost > 0 {
		return false
	}
	b.release(tally{cost: max(-growth, 0)})
	sp.cost += growth
	return true
}

// Add stores an entry whose key is not there, if it fits without an eviction.
func (t *tables[K, V, P]) Add(sh *shard[K, V], hash uint64, it item[K, V]) bool {
	need := tally{1, int64(it.cost)}
	b, sp := &t.cache.budget, &t.spaces[sh.index]
	if unmet := b.claim(need); unmet != (tally{}) {
		b.release(need.minus(unmet))
		return false
	}
	t.insert(sp, hash, it.key, it.value, it.terms, t.cache.tracker.Arrive(&sp.history, hash, int(b.entries.Load())))
	return true
}

// insert adds an entry whose room is claimed.
func (t *tables[K, V, P]) insert(sp *space[K, P], hash uint64, key K, value V, terms terms, usage evict.Usage) {
	sp.sampler.Newest = sp.table.Insert(hash, entry[K, P]{t.pack(value, terms.note), terms.with(usage), key})
	sp.cost += int64(terms.cost)
	if terms.state != 0 {
		t.watch(sp, hash, &terms.stamp)
	}
	t.fit(sp)
}

// unlink deletes an entry, and returns its room, which stays claimed.
func (t *tables[K, V, P]) unlink(sp *space[K, P], e *entry[K, P], slot dict.Slot) tally {
	freed := t.tallyOf(e)
	sp.cost -= freed.cost
	sp.table.DeleteAt(slot)
	return freed
}

func (t *tables[K, V, P]) tallyOf(e *entry[K, P]) tally {
	if t.cache.opts.Cost == nil {
		return tally{entries: 1}
	}
	_, n := t.open(&e.payload)
	return tally{1, int64(n.cost)}
}

func (t *tables[K, V, P]) Drop(sh *shard[K, V], hash uint64, key K) (wasLive bool) {
	sp := &t.spaces[sh.index]
	e, slot := sp.locate(hash, key)
	if e == nil {
		return false
	}
	wasLive = t.cache.judge(&e.stamp) >= due
	t.announce(sh, e, Deleted)
	t.cache.budget.release(t.unlink(sp, e, slot))
	t.fit(sp)
	return wasLive
}

// announce counts an entry that is about to go, and queues the news for OnRemove.
func (t *tables[K, V, P]) announce(sh *shard[K, V], e *entry[K, P], why Reason) Reason {
	if e.absent() {
		return why
	}
	if !e.lasting() && e.deadline() < t.cache.now() {
		why = Expired
	}
	sh.counts.removed[why]++
	if t.cache.opts.OnRemove != nil {
		v, _ := t.open(&e.payload)
		sh.removed = append(sh.removed, removal[K, V]{e.key, *v, why})
	}
	return why
}

// Scan appends the live entries of one [dict.Table.Scan].
func (t *tables[K, V, P]) Scan(sh *shard[K, V], cursor uint64, items []item[K, V]) (uint64, []item[K, V]) {
	now := t.cache.now()
	cursor = t.spaces[sh.index].table.Scan(cursor, func(e *entry[K, P]) {
		if !e.absent() && e.deadline() >= now {
			v, n := t.open(&e.payload)
			items = append(items, item[K, V]{e.key, *v, terms{stamp{e.load(), e.low}, n}})
		}
	})
	return cursor, items
}

// Empty drops every entry at once. The function, called with no lock held, tells OnRemove.
func (t *tables[K, V, P]) Empty(sh *shard[K, V]) (report func()) {
	c, old, now := t.cache, t.spaces[sh.index], t.cache.now()
	t.reset(sh.index)
	c.budget.release(tally{int64(old.table.Len()), old.cost})
	return func() {
		for e := range old.table.All() {
			v, _ := t.open(&e.payload)
			r := removal[K, V]{e.key, *v, Deleted}
			if e.deadline() < now {
				r.why = Expired
			}
			if !e.absent() {
				c.tell(&r)
			}
		}
	}
}
