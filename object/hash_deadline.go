package object

import (
	"math"

	"github.com/marrow/marrow/listpack"
)

// longAgo is a time at which nothing has expired.
const longAgo = math.MinInt64

// deadlineSize is the most bytes that a deadline takes in a listpack.
const deadlineSize = 10

func overdue(deadline, now int64) bool { return deadline != 0 && deadline < now }

// AllowDeadlines turns a [Listpack] into a [Listpackex], as setting a deadline would. Nothing turns it back.
func (h *Hash) AllowDeadlines() {
	if h.timed || h.items.table != nil {
		return
	}
	const noDeadlineSize = 2
	var timed listpack.List
	pack := &h.items.pack
	timed.Grow(pack.Size() - listpack.EmptySize + h.Len()*noDeadlineSize + deadlineSize - noDeadlineSize)
	for p := pack.First(); p != listpack.End; {
		var field, value listpack.Entry
		field, p = pack.Read(p)
		if value, p = pack.Read(p); !timed.Splice(listpack.End, 0, field, value, listpack.OfInt(0)) {
			h.convert(0)
			return
		}
	}
	h.items.pack, h.timed = timed, true
}

// Deadline returns a field's deadline, which is 0 if it has none, and whether the field exists.
func (h *Hash) Deadline(field string) (deadline int64, ok bool) {
	if h.items.table != nil {
		_, deadline, ok = h.items.table.lookup(field)
		return deadline, ok
	}
	p := h.items.pack.Lookup(field, int(h.arity()))
	return h.deadlineAt(p), p != listpack.End
}

// SetDeadline gives a field a deadline, or with one that is not positive, takes its deadline away.
// It reports whether the field exists. In a [Hashtable] it is O(log n).
func (h *Hash) SetDeadline(field string, deadline int64) bool {
	if deadline <= 0 {
		_, ok := h.Persist(field)
		return ok
	}
	if h.AllowDeadlines(); h.timed && h.items.pack.Size() > listpack.MaxSize-deadlineSize {
		h.convert(0)
	}
	if h.items.table != nil {
		_, ok := h.items.table.setDeadline(field, deadline)
		return ok
	}
	p := h.items.pack.Lookup(field, int(h.arity()))
	if p != listpack.End {
		h.reschedule(p, deadline)
	}
	return p != listpack.End
}

// Persist takes a field's deadline away, and returns it as [Hash.Deadline] would have.
func (h *Hash) Persist(field string) (old int64, ok bool) {
	if h.items.table != nil {
		return h.items.table.setDeadline(field, 0)
	}
	p := h.items.pack.Lookup(field, int(h.arity()))
	if old = h.deadlineAt(p); old != 0 {
		h.reschedule(p, 0)
	}
	return old, p != listpack.End
}

// Soonest returns the earliest deadline of any field, or 0 if there is none, in constant time.
func (h *Hash) Soonest() int64 {
	if h.items.table != nil {
		return h.items.table.queue.soonest()
	}
	return h.deadlineAt(h.items.pack.First())
}

// Overdue counts the fields whose deadline is before now, without looking at the others.
func (h *Hash) Overdue(now int64) int {
	if h.items.table != nil {
		return h.items.table.queue.overdue(0, now)
	}
	_, n := h.firstLive(now)
	return n
}

// Expire removes up to limit fields whose deadline is before now, soonest first, and returns how many.
// Unless gone is nil, it hears of each, and must not use h. In a [Hashtable] a field costs O(log n).
func (h *Hash) Expire(now int64, limit int, gone func(field string)) (n int) {
	if t := h.items.table; t != nil {
		for ; n < limit && overdue(t.queue.soonest(), now); n++ {
			field, _ := t.handOut(t.queue.At(0).item)
			if t.remove(field); gone != nil {
				gone(field)
			}
		}
		return n
	}
	pack := &h.items.pack
	for p := pack.First(); n < limit && overdue(h.deadlineAt(p), now); p = pack.Skip(p, int(timedArity)) {
		if n++; gone != nil {
			gone(pack.At(p).String())
		}
	}
	if n > 0 {
		pack.Delete(pack.First(), n*int(timedArity))
	}
	return n
}

// deadlineAt returns the deadline of the field at p in a listpack. At the end it is 0.
func (h *Hash) deadlineAt(p listpack.Pos) int64 {
	if !h.timed {
		return 0
	}
	deadline, _ := h.items.pack.At(h.items.pack.Skip(p, 2)).Int()
	return deadline
}

// firstLive finds the first field of a listpack that has no deadline before now, and counts those before it.
func (h *Hash) firstLive(now int64) (p listpack.Pos, passed int) {
	pack := &h.items.pack
	for p = pack.First(); h.timed && p != listpack.End; passed++ {
		entry, next := pack.Read(pack.Skip(p, 2))
		if deadline, _ := entry.Int(); !overdue(deadline, now) {
			break
		}
		p = next
	}
	return p, passed
}

// reschedule moves the field at p to its place in a [Listpackex]: as in Redis, before
// any with the same deadline, or with no deadline, to the very end.
func (h *Hash) reschedule(p listpack.Pos, deadline int64) {
	pack, place := &h.items.pack, h.placeFor(deadline)
	size := pack.Size()
	if pack.Splice(pack.Skip(p, 2), 1, listpack.OfInt(deadline)); place > p {
		place += listpack.Pos(pack.Size() - size)
	}
	pack.Move(p, int(timedArity), place)
}

// placeFor finds the first field whose deadline is not before this one. A new deadline tends to be among the
// latest, so the search starts from the back, unless fields that have none are in the way, or all have this one.
func (h *Hash) placeFor(deadline int64) listpack.Pos {
	pack, place := &h.items.pack, listpack.End
	for p := pack.Last(); deadline != 0 && p != listpack.End; p = pack.Prev(place) {
		switch other, _ := pack.At(p).Int(); {
		case other == 0, place == listpack.End && other == deadline && h.Soonest() == deadline:
			place, _ = h.firstLive(deadline)
			return place
		case other < deadline:
			return place
		}
		place = pack.Prev(pack.Prev(p))
	}
	return place
}
