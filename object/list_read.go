package object

import (
	"iter"

	"github.com/marrow/marrow/listpack"
)

// Get returns the item at an index (LINDEX).
func (l *List) Get(index int) (string, bool) {
	if l.quick != nil {
		return l.quick.Get(index)
	}
	e, ok := l.packed.Get(index)
	return e.String(), ok
}

// Indexes yields the index of each item equal to value among the first limit items, or if
// backward is set, among the last limit and from last to first (LPOS).
// The list must not change meanwhile.
func (l *List) Indexes(value string, limit int, backward bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		if l.quick != nil {
			l.quick.Indexes(value, limit, backward)(yield)
		} else {
			l.packed.Indexes(value, limit, backward)(yield)
		}
	}
}

// Range returns the items from start to stop, both included (LRANGE).
// Indexes beyond an end stand for that end.
func (l *List) Range(start, stop int) []string {
	first, n := l.Span(start, stop)
	return l.copyOut(first, n)
}

// All yields the items from first to last. The list must not change meanwhile.
func (l *List) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		if l.quick != nil {
			l.quick.All()(yield)
		} else {
			l.packed.All()(func(e listpack.Entry) bool { return yield(e.String()) })
		}
	}
}

// Backward yields the items from last to first. The list must not change meanwhile.
func (l *List) Backward() iter.Seq[string] {
	return func(yield func(string) bool) {
		if l.quick != nil {
			l.quick.Backward()(yield)
		} else {
			l.packed.Backward()(func(e listpack.Entry) bool { return yield(e.String()) })
		}
	}
}

// Span returns the first index and the length of what [List.Range] would return, for reading that in pages.
func (l *List) Span(start, stop int) (first, n int) {
	length := l.Len()
	if start < 0 {
		start = max(start+length, 0)
	}
	if stop < 0 {
		stop += length
	}
	if stop = min(stop, length-1); start > stop {
		return 0, 0
	}
	return start, stop - start + 1
}

// copyOut returns n items, which exist, from an index on.
func (l *List) copyOut(index, n int) []string {
	items := make([]string, 0, n)
	if l.quick != nil {
		return l.quick.AppendRange(items, index, n)
	}
	from, to := l.packed.SeekRange(index, n)
	return l.packed.AppendStrings(items, from, to, 1, 1)
}
