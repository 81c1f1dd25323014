package dict

import (
	"iter"
	"slices"

	"github.com/marrow/marrow/internal/mem"
)

// Compact gives back the buckets that deletions have left spare, and then passes each entry to move,
// which may copy what the entry points to and returns the bytes that it copied.
// It works as it is iterated, and yields about how many bytes each short step handled.
// The loop body may change the table.
func (t *Table[E]) Compact(move func(*E) int) iter.Seq[int] {
	return func(yield func(int) bool) {
		if !t.resizeInSteps(yield) {
			return
		}
		if t.len == 0 {
			t.main = array[E]{}
		} else if homesFor[E](t.len) < t.main.homes-t.main.homes/8 {
			t.resize(t.len)
		}
		if !t.resizeInSteps(yield) {
			return
		}
		work := t.main.moveLastPage()
		visit := func(e *E) { work += entryWork + move(e) }
		for cursor := t.Scan(0, visit); yield(work) && cursor != 0; cursor = t.Scan(cursor, visit) {
			work = 0
		}
	}
}

// entryWork stands for the cache miss of reaching an entry's key.
const entryWork = 64

func (t *Table[E]) resizeInSteps(yield func(int) bool) bool {
	for t.Rehashing() {
		if t.step(); !yield(rehashStep * bucketSize / 2 * entryWork) {
			return false
		}
	}
	return true
}

// moveLastPage copies the one page that may share its span with other objects, and returns its bytes.
func (a *array[E]) moveLastPage() int {
	last := len(a.pages) - 1
	if last < 0 || !mem.SharesSpan(pageBytes[E](len(a.pages[last]))) {
		return 0
	}
	a.pages[last] = slices.Clone(a.pages[last])
	return pageBytes[E](len(a.pages[last]))
}
