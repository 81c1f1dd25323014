package object

import (
	"encoding/binary"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/paged"
)

// queueFanout children fill one cache line, and halve the depth of a binary heap.
const queueFanout = 4

// deadlineQueue is a heap of the fields of an [itemTable] that have deadlines, soonest first.
// Each item knows its place, so a deadline is read in O(1), and changed without hashing any other field.
type deadlineQueue struct{ paged.Slice[queued] }

type queued struct {
	deadline int64
	item     tableItem
}

func (it tableItem) place() int {
	return int(binary.LittleEndian.Uint32(it.p.Bytes(timedHeadSize)[1:]))
}

func (q *deadlineQueue) put(i int, e queued) {
	*q.At(i) = e
	binary.LittleEndian.PutUint32(e.item.p.Bytes(timedHeadSize)[1:], uint32(i))
}

func (q *deadlineQueue) soonest() int64 {
	if q == nil {
		return 0
	}
	return q.At(0).deadline
}

func (q *deadlineQueue) memoryUsage() int {
	return mem.ScanSize(mem.SizeOf[deadlineQueue]()) + q.MemoryUsage()
}

// overdue counts the deadlines before now, at place i and below it.
func (q *deadlineQueue) overdue(i int, now int64) int {
	if q == nil || i >= q.Len() || q.At(i).deadline >= now {
		return 0
	}
	n := 1
	for child := range queueFanout {
		n += q.overdue(i*queueFanout+1+child, now)
	}
	return n
}

// settle puts e in the vacant place i, or as far above or below it as its deadline belongs.
func (q *deadlineQueue) settle(i int, e queued) {
	for parent := (i - 1) / queueFanout; i > 0 && e.deadline < q.At(parent).deadline; parent = (i - 1) / queueFanout {
		q.put(i, *q.At(parent))
		i = parent
	}
	for first := i*queueFanout + 1; first < q.Len(); first = i*queueFanout + 1 {
		least := first
		for child := first + 1; child < min(first+queueFanout, q.Len()); child++ {
			if q.At(child).deadline < q.At(least).deadline {
				least = child
			}
		}
		if q.At(least).deadline >= e.deadline {
			break
		}
		q.put(i, *q.At(least))
		i = least
	}
	q.put(i, e)
}

func (q *deadlineQueue) push(e queued) {
	q.Push(e)
	q.settle(q.Len()-1, e)
}

func (q *deadlineQueue) remove(i int) {
	if last := q.Pop(); i < q.Len() {
		q.settle(i, last)
	}
}

func (t *itemTable) deadline(it tableItem) int64 {
	if t.queue == nil || !it.timed() {
		return 0
	}
	return t.queue.At(it.place()).deadline
}

// allocateUntil is allocate with a deadline, or 0 for none.
func (t *itemTable) allocateUntil(hash uint64, key, value string, deadline int64) tableItem {
	if deadline == 0 {
		return t.allocate(hash, key, value)
	}
	if t.queue == nil {
		t.queue = new(deadlineQueue)
	}
	it := t.allocateTimed(hash, key, value)
	t.queue.push(queued{deadline, it})
	return it
}

// insertUntil is insert with a deadline, or 0 for none.
func (t *itemTable) insertUntil(key, value string, deadline int64) {
	hash := t.hash(key)
	t.items.Insert(hash, t.allocateUntil(hash, key, value, deadline))
}

// discard is release that also forgets the item's deadline.
func (t *itemTable) discard(it tableItem) {
	if t.release(it); !it.timed() {
		return
	}
	if t.queue.remove(it.place()); t.queue.Len() == 0 {
		t.queue = nil
	}
}

// setDeadline returns the key's old deadline, and whether the key exists.
func (t *itemTable) setDeadline(key string, deadline int64) (old int64, ok bool) {
	hash := t.hash(key)
	it, _ := t.locate(hash, key)
	if it == nil {
		return 0, false
	}
	switch old = t.deadline(*it); {
	case old != 0 && deadline != 0:
		t.queue.settle(it.place(), queued{deadline, *it})
	case old != 0 || deadline != 0:
		_, value := t.read(*it)
		t.discard(*it)
		*it = t.allocateUntil(hash, key, value, deadline)
	}
	return old, true
}

// rewrite changes the value of an item that has a deadline, which it keeps.
func (t *itemTable) rewrite(it *tableItem, hash uint64, key, value string) {
	place, deadline := it.place(), t.deadline(*it)
	t.release(*it)
	*it = t.allocateTimed(hash, key, value)
	t.queue.put(place, queued{deadline, *it})
}
