package object

import (
	"math"
	"slices"

	"github.com/marrow/marrow/listpack"
)

// PushFront adds each item in turn before the first, so that they end up reversed (LPUSH).
func (l *List) PushFront(items ...string) {
	if l.expect(items...); l.quick != nil {
		for _, item := range items {
			l.quick.PushFront(item)
		}
		return
	}
	if len(items) > 1 {
		items = slices.Clone(items)
		slices.Reverse(items)
	}
	l.packed.Insert(l.packed.First(), items...)
}

// PushBack adds items after the last (RPUSH).
func (l *List) PushBack(items ...string) {
	if l.expect(items...); l.quick != nil {
		for _, item := range items {
			l.quick.PushBack(item)
		}
		return
	}
	l.packed.Append(items...)
}

// PopFront removes and returns the first item (LPOP).
func (l *List) PopFront() (string, bool) {
	item, ok := l.pop(true)
	l.repack()
	return item, ok
}

// PopBack removes and returns the last item (RPOP).
func (l *List) PopBack() (string, bool) {
	item, ok := l.pop(false)
	l.repack()
	return item, ok
}

func (l *List) pop(front bool) (string, bool) {
	switch {
	case l.quick != nil && front:
		return l.quick.PopFront()
	case l.quick != nil:
		return l.quick.PopBack()
	}
	p := l.packed.First()
	if !front {
		p = l.packed.Last()
	}
	item := l.packed.At(p).String()
	l.packed.Delete(p, 1)
	return item, p != listpack.End
}

// PopFrontN removes up to n items from the front, and returns them in the order of removal.
func (l *List) PopFrontN(n int) []string {
	return l.take(0, max(0, min(n, l.Len())))
}

// PopBackN is [List.PopFrontN] for the back.
func (l *List) PopBackN(n int) []string {
	n = max(0, min(n, l.Len()))
	items := l.take(l.Len()-n, n)
	slices.Reverse(items)
	return items
}

// take removes and returns n items, which exist, from an index on.
func (l *List) take(index, n int) []string {
	items := l.copyOut(index, n)
	l.delete(index, n)
	l.repack()
	return items
}

// Rotate pops an item from one end, pushes it on one end, and returns it (LMOVE within a key).
func (l *List) Rotate(fromFront, toFront bool) (string, bool) {
	item, ok := l.pop(fromFront)
	switch {
	case !ok:
		return "", false
	case toFront:
		l.PushFront(item)
	default:
		l.PushBack(item)
	}
	l.repack()
	return item, true
}

// Set replaces the item at an index (LSET). It reports false if there is none.
func (l *List) Set(index int, item string) bool {
	if n := l.Len(); index < -n || index >= n {
		return false
	}
	if l.expect(item); l.quick == nil {
		return l.packed.Replace(l.packed.Seek(index), item)
	}
	l.quick.Set(index, item)
	l.repack()
	return true
}

// InsertBefore adds item before the first one equal to pivot (LINSERT). It reports false if
// there is none. As in Redis, a listpack with no room for item converts even then.
func (l *List) InsertBefore(pivot, item string) bool { return l.insert(pivot, item, false) }

// InsertAfter is [List.InsertBefore] for the place after the pivot.
func (l *List) InsertAfter(pivot, item string) bool { return l.insert(pivot, item, true) }

func (l *List) insert(pivot, item string, after bool) bool {
	if l.expect(item); l.quick != nil {
		index, ok := l.quick.Index(pivot)
		if after {
			return ok && l.quick.InsertAfter(index, item)
		}
		return ok && l.quick.Insert(index, item)
	}
	p := l.packed.Find(l.packed.First(), pivot, 1)
	if p == listpack.End {
		return false
	}
	if after {
		p = l.packed.Next(p)
	}
	return l.packed.Insert(p, item)
}

// Remove deletes items equal to value, and returns how many (LREM): the first count
// of them, the last -count if count is negative, or all if it is zero.
func (l *List) Remove(value string, count int) (removed int) {
	if count == 0 || count == math.MinInt {
		count = math.MaxInt
	}
	switch {
	case l.quick == nil && count > 0:
		return l.packed.Remove(value, count)
	case l.quick == nil:
		return l.packed.RemoveLast(value, -count)
	case count > 0:
		removed = l.quick.Remove(value, count)
	default:
		removed = l.quick.RemoveLast(value, -count)
	}
	if removed > 0 {
		l.repack()
	}
	return removed
}

// Trim keeps only what [List.Range] would return (LTRIM).
func (l *List) Trim(start, stop int) {
	first, n := l.Span(start, stop)
	l.delete(first+n, l.Len()-first-n)
	l.delete(0, first)
	l.repack()
}

func (l *List) delete(index, n int) {
	switch {
	case n == 0:
	case l.quick != nil:
		l.quick.Delete(index, n)
	default:
		l.packed.Delete(l.packed.Seek(index), n)
	}
}
