package replica

import (
	"errors"
	"slices"
	"strconv"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/slot"
)

// A region is what a flush covers.
type region struct {
	db    int    // negative for all
	spans []span // nil for all
}

var everywhere = region{db: -1}

var errBadSlots = errors.New("its slots make no sense")

// regionOf returns what a command deletes, if it is a flush of any kind.
func regionOf(args []string, selected int) (in region, flushes bool, err error) {
	var bounds []string
	switch name := args[0]; {
	case is(name, "flushall"):
		return everywhere, true, nil
	case is(name, "flushdb"):
		return region{db: selected}, true, nil
	case is(name, "cluster") && len(args) > 2 && is(args[1], "flushslot"):
		bounds = []string{args[2], args[2]}
	case !is(name, "trimslots"):
		return in, false, nil
	case len(args) < 5 || len(args)%2 == 0 || !is(args[1], "ranges") || args[2] != strconv.Itoa((len(args)-3)/2):
		return in, true, errBadSlots
	default:
		bounds = args[3:]
	}
	in = everywhere
	for pair := range slices.Chunk(bounds, 2) {
		s, ok := parseSpan(pair[0], pair[1])
		if !ok {
			return in, true, errBadSlots
		}
		in.spans = append(in.spans, s)
	}
	return in, true, nil
}

func (r region) hasSlot(number int) bool {
	return r.spans == nil || slices.ContainsFunc(r.spans, func(s span) bool { return s.first <= number && number <= s.last })
}

func (r region) hasDB(db int) bool { return r.db < 0 || r.db == db }

// erase deletes a shard's keys in a region, and no other shard's.
func (e *editor) erase(s *shard, in region) {
	var owned [slot.Count]bool
	for number, owner := range &e.owners {
		owned[number] = owner == s && in.hasSlot(number)
	}
	if slices.Contains(owned[:], true) {
		e.eachKey(nil, func(at place) {
			number := slot.Of(at.key)
			if m := e.moves[number]; owned[number] && in.hasDB(at.db) && (m == nil || m.keys[at] == nil) {
				e.remove(nil, at)
			}
		})
	}
	for number, m := range e.moves {
		if in.hasSlot(number) {
			e.eraseTracked(s, m, in)
			e.settleSlot(number)
		}
	}
}

func (e *editor) eraseTracked(s *shard, m *move, in region) {
	for at, k := range m.keys {
		switch {
		case !in.hasDB(at.db):
		case k.shown == s:
			e.remove(nil, at)
			k.shown = nil
		case slices.Contains(k.hidden, s):
			e.remove(s.shadow, at)
			k.forget(s)
		}
	}
}

// commit replaces all of a shard's keys with a full copy, which may hold some of slots that it does not own.
func (s *shard) commit(stage bridge.Stage) error {
	c := s.cluster
	c.handing.Lock()
	defer c.handing.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	shadow, sorter := c.replica.follower.Stage(), editor{cluster: c} // readers go on meanwhile
	var aside []place
	s.manyDatabases, s.importing = false, false
	sorter.eachKey(stage, func(at place) {
		s.manyDatabases = s.manyDatabases || at.db != 0
		number := slot.Of(at.key)
		if m := c.moves[number]; c.owners[number] != s || m != nil && m.keys[at] != nil {
			sorter.transfer(at, stage, shadow)
			aside = append(aside, at)
		}
	})
	if sorter.failure != nil {
		shadow.Close()
		return sorter.failure
	}
	return c.editLocked(func(e *editor) {
		for number, m := range c.moves {
			e.eraseTracked(s, m, everywhere)
			for at, k := range m.keys {
				if c.owners[number] == s {
					e.hide(at, k) // from the sweep of stale keys
				}
			}
		}
		s.shadow.Close()
		s.shadow = shadow
		stage.Commit(e.tx, func(key string) bool { return c.owners[slot.Of(key)] == s })
		for _, at := range aside {
			k := e.track(slot.Of(at.key), at)
			k.hidden = append(k.hidden, s)
		}
		for number := range c.moves {
			e.settleSlot(number)
		}
	})
}
