package stream

import (
	"github.com/marrow/marrow/listpack"
)

// RefMode says what deleting an entry means to the groups that refer to it.
type RefMode uint8

// The modes.
const (
	KeepRef RefMode = iota // it stays pending wherever it was
	DelRef                 // it stops being pending
	Acked                  // it is deleted only if every group has read and acknowledged it
)

// Outcome is what became of an entry that was to be deleted. The values are Redis's.
type Outcome int8

// The outcomes.
const (
	Missing    Outcome = -1
	Deleted    Outcome = 1
	Referenced Outcome = 2 // kept under [Acked]
)

// Delete removes an entry.
func (s *Stream) Delete(id ID, mode RefMode) Outcome {
	if !s.release(id, mode) {
		return Referenced
	}
	var r row
	n := s.visit(&r, id)
	if n == nil {
		return Missing
	}
	n.strike(&r)
	s.length--
	s.settle(n, n.live == 0)
	if s.maxDeletedID.Less(id) {
		s.maxDeletedID = id
	}
	return Deleted
}

// release applies a mode to the groups, and reports whether the entry may go.
func (s *Stream) release(id ID, mode RefMode) bool {
	if mode == KeepRef {
		return true
	}
	for g := range s.Groups() {
		if mode == DelRef {
			g.Ack(id)
		} else if g.lastID.Less(id) || g.pending.get(id) != nil {
			return false
		}
	}
	return true
}

// settle ends a change to a node.
func (s *Stream) settle(n *node, drop bool) {
	if drop {
		s.detach(n)
		return
	}
	before := n.pack.MemoryUsage()
	n.recount()
	s.bytes += n.pack.MemoryUsage() - before
}

// Trim says which of its oldest entries a stream is to lose. Start from [MaxLen] or [MinID]; the zero Trim takes none.
type Trim struct {
	// Approx takes only whole nodes, which is faster. It applies under [KeepRef].
	Approx bool
	// Mode is what trimming an entry means to the groups.
	Mode RefMode
	// Limit stops before a node that could bring the entries taken above it. Zero means
	// 100 nodes' worth with Approx, and otherwise none; a negative Limit is none.
	Limit int64

	byLength bool
	maxLen   int64
	minID    ID
}

// MaxLen trims a stream to n entries.
func MaxLen(n int64) Trim { return Trim{byLength: true, maxLen: max(n, 0)} }

// MinID trims the entries that are below id.
func MinID(id ID) Trim { return Trim{minID: id} }

// Approximately returns t with Approx set.
func (t Trim) Approximately() Trim {
	t.Approx = true
	return t
}

// spares reports whether an entry stays, if so many are left with it.
func (t *Trim) spares(id ID, left int) bool {
	if t.byLength {
		return int64(left) <= t.maxLen
	}
	return !id.Less(t.minID)
}

func (t *Trim) limit(limits Limits) int64 {
	const nodes, usualEntries, mostEntries = 100, 100, 10_000
	switch {
	case t.Limit != 0 || !t.Approx:
		return t.Limit
	case limits.NodeMaxEntries <= 0:
		return nodes * usualEntries
	}
	return nodes * int64(min(limits.NodeMaxEntries, mostEntries))
}

// Trim removes entries from the front, and returns how many.
func (s *Stream) Trim(t Trim) int {
	n, _ := s.TrimThrough(t)
	return n
}

// TrimThrough is [Stream.Trim] that also says how far it got: every entry up to last that the mode lets go has gone, and no other.
func (s *Stream) TrimThrough(t Trim) (removed int, last ID) {
	start, limit := s.length, t.limit(s.Limits)
	if t.spares(ID{}, start) {
		return 0, last
	}
	horizon := s.horizon(t.Mode)
	for n := s.nodes.ceiling(ID{}); n != nil && !t.spares(ID{}, s.length) && !horizon.Less(n.base); n = s.step(n, forward) {
		if limit > 0 && int64(start-s.length)+int64(n.live) > limit {
			break
		}
		whole := !t.spares(n.last, s.length-int(n.live)+1)
		switch {
		case t.Mode == KeepRef && whole:
			s.detach(n)
			last = n.last
		case t.Mode != KeepRef || !t.Approx:
			s.trimWithin(n, &t, &last)
			s.settle(n, whole && n.live == 0)
		}
		if !whole {
			break
		}
	}
	return start - s.length, last
}

// horizon returns an ID above which a mode lets no entry go, so that a trim need not walk a slow group's backlog.
func (s *Stream) horizon(mode RefMode) ID {
	horizon := MaxID()
	if mode == Acked {
		for g := range s.Groups() {
			if g.lastID.Less(horizon) {
				horizon = g.lastID
			}
		}
	}
	return horizon
}

func (s *Stream) trimWithin(n *node, t *Trim, last *ID) {
	for r := (row{next: listpack.Pos(n.front)}); r.next < n.end(); {
		if n.read(&r, r.next); t.spares(r.id, s.length) {
			return
		}
		if r.isLive() && s.release(r.id, t.Mode) {
			n.strike(&r)
			s.length--
			*last = r.id
		}
	}
}
