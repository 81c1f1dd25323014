package object

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
)

// Set stores a value with no deadline, and reports whether it added a field. It stores
// nothing if the field or the value is longer than [MaxStringLen].
func (h *Hash) Set(field, value string) bool { return h.set(field, value, false) }

// SetKeepingDeadline is [Hash.Set] that leaves the field's deadline as it is.
func (h *Hash) SetKeepingDeadline(field, value string) bool { return h.set(field, value, true) }

// Add is [Hash.Set] that leaves a field that exists as it is.
func (h *Hash) Add(field, value string) bool {
	if h.items.table != nil {
		return max(len(field), len(value)) <= MaxStringLen && h.items.table.add(field, value, 0) == nil
	}
	return !h.Contains(field) && h.insert(field, value)
}

// UpdateInt stores what update makes of the integer in a field, or of 0 if that is missing, unless update returns false.
// The field keeps its deadline. If it holds any other text, UpdateInt reports false and does not call update.
func (h *Hash) UpdateInt(field string, update func(int64) (int64, bool)) bool {
	if t := h.items.table; t != nil {
		return t.updateInt(field, update)
	}
	pack, value := &h.items.pack, listpack.OfInt(0)
	p := pack.Lookup(field, int(h.arity()))
	if p != listpack.End {
		value = pack.At(pack.Next(p))
	}
	n, isInt := value.Int()
	if !isInt {
		return false
	}
	if n, ok := update(n); ok {
		h.setAt(p, field, mem.String(new(digits).format(n)), true)
	}
	return true
}

func (h *Hash) set(field, value string, keep bool) bool {
	if h.items.table != nil {
		return max(len(field), len(value)) <= MaxStringLen && h.items.table.put(field, value, keep)
	}
	return h.setAt(h.items.pack.Lookup(field, int(h.arity())), field, value, keep)
}

// setAt is set for a listpack, given the result of looking the field up.
func (h *Hash) setAt(p listpack.Pos, field, value string, keep bool) bool {
	switch pack := &h.items.pack; {
	case p == listpack.End:
		return h.insert(field, value)
	case len(value) > MaxStringLen:
	case !h.packs(field, value) || !pack.Replace(pack.Next(p), value):
		h.convert(h.Len() + 1)
		h.set(field, value, keep)
	case h.timed && !keep && h.deadlineAt(p) != 0:
		h.reschedule(p, 0)
	}
	return false
}

// packs reports whether a field and its value are short enough for a listpack.
func (h *Hash) packs(field, value string) bool {
	return max(len(field), len(value)) <= h.cfg.orDefault().HashMaxListpackValue
}

// insert is [Hash.Set] for a field that is known to be absent.
func (h *Hash) insert(field, value string) bool {
	if max(len(field), len(value)) > MaxStringLen {
		return false
	}
	if h.items.table == nil {
		// Unlike Append, Splice lets a caller keep the strings on its stack.
		entries := [...]listpack.Entry{listpack.Of(field), listpack.Of(value), listpack.OfInt(0)}
		if h.packs(field, value) && h.Len() < h.cfg.orDefault().HashMaxListpackEntries && h.items.pack.Splice(listpack.End, 0, entries[:h.arity()]...) {
			return true
		}
		h.convert(h.Len() + 1)
	}
	h.items.table.insert(field, value)
	return true
}

// convert makes h a [Hashtable] with room for at least n fields.
func (h *Hash) convert(n int) {
	if !h.timed {
		h.items.convert(hashArity, n)
		return
	}
	table, p := newItemTable(hashArity, max(n, h.Len())), h.items.pack.First()
	for field, value := range h.All() {
		table.insertUntil(field, value, h.deadlineAt(p))
		p = h.items.pack.Skip(p, int(timedArity))
	}
	h.items, h.timed = keyed{table: table}, false
}

// SetAll is [Hash.Set] for alternating fields and values, and returns how many fields it
// added. A last field without a value is ignored. As in HSET, more pairs than a listpack
// may hold make h a [Hashtable] at once, even if their fields repeat.
func (h *Hash) SetAll(pairs ...string) (added int) { return h.setAll(pairs, false) }

// SetAllKeepingDeadlines is [Hash.SetAll] that leaves deadlines as they are.
func (h *Hash) SetAllKeepingDeadlines(pairs ...string) (added int) { return h.setAll(pairs, true) }

func (h *Hash) setAll(pairs []string, keep bool) (added int) {
	switch n := len(pairs) / 2; {
	case h.items.table != nil:
	case n > h.cfg.orDefault().HashMaxListpackEntries:
		h.convert(n)
	case n > 1 && h.Len() == 0:
		h.items.presize(pairs, h.cfg.orDefault().HashMaxListpackValue)
	}
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		if h.set(pairs[0], pairs[1], keep) {
			added++
		}
	}
	h.items.shrink()
	return added
}

// Delete removes a field, and reports whether it existed.
func (h *Hash) Delete(field string) bool { return h.items.remove(h.arity(), field) }

// Take is [Hash.Delete] that returns the value.
func (h *Hash) Take(field string) (value string, ok bool) {
	if t := h.items.table; t != nil {
		it, slot := t.locate(t.hash(field), field)
		if ok = it != nil; ok {
			_, value = t.read(*it)
			t.removeAt(it, slot)
		}
		return value, ok
	}
	pack := &h.items.pack
	p := pack.Lookup(field, int(h.arity()))
	if ok = p != listpack.End; ok {
		value = pack.At(pack.Next(p)).String()
		pack.Delete(p, int(h.arity()))
	}
	return value, ok
}
