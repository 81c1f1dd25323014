package replica

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// A router sends each command of a shard's stream to where that shard's copies of its keys are.
type router struct {
	waited  map[*shard]int64 // how much of the stream had arrived when it last waited for each
	rushing time.Time        // until then it waits for nobody, since that did no good
	inDoubt bool             // see checked
	muted   bool             // see screen
}

// dispatch applies a command that stands alone.
func (p *player) dispatch(view *store.DB, args []string) error {
	if p.shard == nil {
		return p.apply(view, false, args)
	}
	c := p.shard.cluster
	p.holdBack(args)
	c.mu.RLock()
	if p.isPlain(args) {
		defer c.mu.RUnlock()
		return p.apply(view, false, args)
	}
	c.mu.RUnlock()
	return p.checked(c.edit(func(e *editor) { p.divert(e, args) }))
}

// exec applies the queue as one transaction.
func (p *player) exec() error {
	if p.shard == nil {
		return p.replica.writer.AtomicAll(p.transact)
	}
	for _, args := range p.queue.commands {
		p.holdBack(args)
	}
	p.shard.cluster.mu.Lock()
	defer p.shard.cluster.mu.Unlock()
	return p.checked(p.replica.writer.AtomicAll(p.transact))
}

// dispatchIn applies a command of a transaction.
func (p *player) dispatchIn(tx *store.Tx, args []string) error {
	if p.shard == nil || p.isPlain(args) {
		return p.apply((*store.DB)(tx), true, args)
	}
	return p.shard.cluster.editIn(tx, func(e *editor) { p.divert(e, args) })
}

// isPlain reports whether a command can go to the store as it would outside a Cluster.
func (p *player) isPlain(args []string) bool {
	switch name := args[0]; {
	case isAny(name, "flushall", "flushdb", "trimslots", "cluster", "function", "restore-asking", "msetex"):
		return false
	case len(args) < 2, isAny(name, "select", "replconf", "ping", "publish", "spublish", "script"):
		return true
	}
	c, number := p.shard.cluster, slotOf(args)
	return c.owners[number] == p.shard && c.moves[number] == nil
}

// divert applies a command that is not plain.
func (p *player) divert(e *editor, args []string) {
	const emptyDump = 10 // a version and a checksum
	in, flushes, err := regionOf(args, p.selected)
	switch name := args[0]; {
	case err != nil:
		e.failure = p.failed(args, err)
	case flushes:
		e.erase(p.shard, in)
	case is(name, "function") && len(args) > 2 && is(args[1], "restore") && len(args[2]) == emptyDump:
		// Redis opens each atomic migration with the source's functions, though it has none.
	case len(args) < 2, isAny(name, "cluster", "function"):
		p.shard.notice(args)
		p.applyTo(e, false, args)
	case is(name, "msetex"):
		for _, one := range splitMSetEx(args) {
			if e.failure == nil {
				p.write(e, slotOf(one), one)
			}
		}
	default:
		p.write(e, slotOf(args), args)
	}
}

func (p *player) applyTo(e *editor, shadow bool, args []string) {
	view := e.view(nil, p.selected)
	if shadow {
		view = e.view(p.shard.shadow, p.selected)
	}
	if view != nil {
		e.failure = p.apply(view, !shadow, args)
	}
}

// notice takes the steps of an atomic migration as a hint to look at the Cluster. It relies on none of them.
func (s *shard) notice(args []string) {
	if len(args) < 3 || !is(args[1], "syncslots") {
		return
	}
	if !strings.Contains(args[len(args)-1], ":migrate:") { // as Redis marks the source's side
		s.wholeSlots.Store(true)
		s.receivedAt.Store(new(time.Now()))
	}
	s.cluster.wanted.Ring()
}

// write gathers the shard's copies of a command's keys in the store, or else in its shadow, and applies it there.
func (p *player) write(e *editor, number int, args []string) {
	s, asking := p.shard, is(args[0], "restore-asking")
	owns := e.owners[number] == s
	if e.moves[number] == nil && !owns && !asking {
		e.wanted.Ring() // it may have been given the slot
	}
	m := e.moveOf(number)
	if asking {
		s.wholeSlots.Store(false)
		e.host(number, s)
	}
	if asking || !owns && !isDelete(args) {
		s.receivedAt.Store(new(time.Now()))
	}
	p.inDoubt = p.inDoubt || len(m.guests) > 0 && readsByPattern(args)

	places, seen := p.placesOf(args), owns || m.hosts(s)
	for _, at := range places {
		if k := e.track(number, at); !owns && k.shown != nil && k.shown != s {
			seen = false
		}
	}
	for _, at := range places {
		if k := m.keys[at]; (k.shown == s) != seen {
			e.hide(at, k)
		}
	}
	p.applyTo(e, !seen, args)
	for _, at := range places {
		switch k := m.keys[at]; {
		case !seen:
			if k.forget(s); e.has(s.shadow, at) {
				k.hidden = append(k.hidden, s)
			}
		case e.has(nil, at):
			k.shown = s
		default:
			k.shown = nil
		}
	}
	for _, at := range places {
		e.settle(number, at)
	}
	e.tidy(number)
}

// placesOf returns each key that a command names, in each database that it names.
func (p *player) placesOf(args []string) (places []place) {
	keys := args[1:2] // of a command that marrow lacks
	if targets := radiusTargets(args); targets != nil {
		keys = []string{args[1], targets[len(targets)-1]}
	} else if reply, err := command.Do(context.Background(), p.shard.shadow.View().(*store.DB), slices.Concat([]string{"COMMAND", "GETKEYS"}, args)...); err == nil {
		keys = reply.Strings()
	}
	dbs := []int{p.selected}
	for i := 2; i < len(args) && isAny(args[0], "move", "copy"); i++ {
		if db, err := strconv.Atoi(args[i]); err == nil && db >= 0 && db < store.Databases {
			dbs = append(dbs, db)
		}
	}
	for _, db := range dbs {
		for _, key := range keys {
			places = append(places, place{db, key})
		}
	}
	return places
}
