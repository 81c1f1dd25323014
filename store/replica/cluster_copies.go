package replica

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// A move is a slot in which a shard other than the owner may have keys.
type move struct {
	// guests import it key by key, and were last known to at these times. Where the owner has no copy of a key,
	// clients are sent to a guest, and so readers see the guest's. Any other shard's keys are never seen.
	guests map[*shard]time.Time
	// keys has each key of which another shard has a copy. Any key that is not here is the owner's alone.
	keys map[place]*copies
	// leaving keeps the owner's keys in keys too, once written, since the search for them may miss a new one.
	leaving bool
}

type place struct {
	db  int
	key string
}

// copies says which shards have a key.
type copies struct {
	shown  *shard // in the store; nil if there is none
	hidden []*shard
}

func (k *copies) forget(s *shard) {
	k.hidden = slices.DeleteFunc(k.hidden, func(other *shard) bool { return other == s })
}

func (m *move) hosts(s *shard) bool {
	_, ok := m.guests[s]
	return ok
}

func (c *cluster) moveOf(number int) *move {
	if c.moves[number] == nil {
		c.moves[number] = &move{guests: map[*shard]time.Time{}, keys: map[place]*copies{}}
	}
	return c.moves[number]
}

// An editor moves copies between the store and the shadows, with the cluster and the whole store held.
// After a failure, which stops the replica, its methods leave the stores alone.
type editor struct {
	*cluster
	tx      *store.Tx
	failure error
}

func (e *editor) check(err error) bool {
	if err != nil && e.failure == nil {
		e.failure = stopped(fmt.Errorf("moving a key between shards: %w", err))
	}
	return e.failure == nil
}

// view returns a database of a stage, or with nil of the store. It returns nil after a failure.
func (e *editor) view(of bridge.Stage, db int) *store.DB {
	if of != nil {
		if view, err := of.View().(*store.DB).Select(db); e.check(err) {
			return view
		}
	} else if tx, err := e.tx.Select(db); e.check(err) {
		return (*store.DB)(tx)
	}
	return nil
}

func (e *editor) has(in bridge.Stage, at place) bool {
	view := e.view(in, at.db)
	if view == nil {
		return false
	}
	n, err := view.Exists(at.key)
	return e.check(err) && n > 0
}

func (e *editor) remove(from bridge.Stage, at place) {
	if view := e.view(from, at.db); view != nil {
		_, err := view.Del(at.key)
		e.check(err)
	}
}

func (e *editor) transfer(at place, from, to bridge.Stage) {
	if source, target := e.view(from, at.db), e.view(to, at.db); target != nil {
		if value, deadline, err := source.Export(at.key); e.check(err) && e.check(target.Import(at.key, value, deadline)) {
			e.remove(from, at)
		}
	}
}

// eachKey visits the keys of a stage, or with nil of the store, and may remove them.
func (e *editor) eachKey(in bridge.Stage, visit func(place)) {
	for db := range store.Databases {
		if view := e.view(in, db); view != nil {
			e.check(walk(view, visit))
		}
	}
}

func walk(view *store.DB, visit func(place)) error {
	for key, err := range view.KeysSeq("") {
		if err != nil {
			return err
		}
		visit(place{view.Index(), key})
	}
	return nil
}

// track returns the record of a key's copies, to be settled once it is changed.
func (e *editor) track(number int, at place) *copies {
	m := e.moveOf(number)
	k := m.keys[at]
	if k == nil {
		if k = new(copies); e.has(nil, at) {
			k.shown = e.owners[number]
		}
		m.keys[place{at.db, strings.Clone(at.key)}] = k
	}
	return k
}

func (e *editor) hide(at place, k *copies) {
	if k.shown != nil {
		e.transfer(at, nil, k.shown.shadow)
		k.shown, k.hidden = nil, append(k.hidden, k.shown)
	}
}

// settle shows the copy of a tracked key that the Cluster's clients would be given.
func (e *editor) settle(number int, at place) {
	m, owner := e.moves[number], e.owners[number]
	k := m.keys[at]
	if k == nil {
		return
	}
	var best *shard
	if k.shown == owner && owner != nil || slices.Contains(k.hidden, owner) {
		best = owner
	} else if m.hosts(k.shown) {
		best = k.shown
	} else if i := slices.IndexFunc(k.hidden, m.hosts); i >= 0 {
		best = k.hidden[i]
	}
	if best != k.shown {
		if e.hide(at, k); best != nil {
			e.transfer(at, best.shadow, nil)
			k.forget(best)
			k.shown = best
		}
	}
	if len(k.hidden) == 0 && (k.shown == nil || k.shown == owner && !m.leaving) {
		delete(m.keys, at)
	}
}

func (e *editor) settleSlot(number int) {
	for at := range e.moves[number].keys {
		e.settle(number, at)
	}
	e.tidy(number)
}

// tidy ends a move that has nothing left to it.
func (c *cluster) tidy(number int) {
	if m := c.moves[number]; len(m.keys) == 0 && len(m.guests) == 0 && !m.leaving {
		delete(c.moves, number)
	}
}
