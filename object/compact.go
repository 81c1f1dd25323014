package object

import (
	"iter"

	"github.com/marrow/marrow/internal/mem"
)

// Compact gives back the room that removals have left in a value, and moves its small parts
// together, so that the allocator can free the memory that they were scattered over. Contents and
// encoding stay as they are, and so does order, but for that of a [Hashtable], which has none.
//
// It works as it is iterated, and yields about how many bytes each short step handled.
// The loop body may change the value. To do it all at once:
//
//	for range object.Compact(value) {
//	}
func Compact(v Value) iter.Seq[int] {
	if v, ok := v.(interface{ compaction() iter.Seq[int] }); ok {
		return v.compaction()
	}
	return oneStep(0, func() {})
}

func oneStep(bytes int, step func()) iter.Seq[int] {
	return func(yield func(int) bool) {
		step()
		yield(bytes)
	}
}

func (s *String) compaction() iter.Seq[int] {
	if s.form != formRaw || s.Len() > mem.MaxCopy {
		return Compact(nil)
	}
	return oneStep(s.Len(), func() { s.raw = s.raw.Clone() })
}

func (l *List) compaction() iter.Seq[int] {
	if l.quick != nil {
		return l.quick.Compact()
	}
	return oneStep(l.packed.Size(), l.packed.Shrink)
}

func (z *ZSet) compaction() iter.Seq[int] {
	if z.big != nil {
		return z.big.Compact()
	}
	return oneStep(z.small.Size(), z.small.Shrink)
}

func (s *Set) compaction() iter.Seq[int] {
	if s.isIntset() {
		return oneStep(s.ints.MemoryUsage(), func() { s.ints = s.ints.Clone() })
	}
	return s.items.compaction()
}

func (h *Hash) compaction() iter.Seq[int] { return h.items.compaction() }

func (s *Stream) compaction() iter.Seq[int] { return s.Compact() }

func (k *keyed) compaction() iter.Seq[int] {
	t := k.table
	if t == nil {
		return oneStep(k.pack.Size(), k.pack.Shrink)
	}
	return func(yield func(int) bool) {
		if t.depot = nil; t.queue != nil {
			t.queue.Compact()
		}
		t.items.Compact(t.move)(yield)
	}
}

func (t *itemTable) move(it *tableItem) (bytes int) {
	if it.p, bytes = it.p.Move(t.sizeOf(*it)); it.timed() {
		t.queue.At(it.place()).item = *it
	}
	return bytes
}
