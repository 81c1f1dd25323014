package object

import (
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/mem"
)

// itemTable is the hashtable encoding of [Hash] and [Set].
type itemTable struct {
	itemHeap
	items dict.Table[tableItem]
	seed  uint64
	queue *deadlineQueue // nil while no field has a deadline
}

// newItemTable returns a table with room for n items.
func newItemTable(a arity, n int) *itemTable {
	t := &itemTable{itemHeap: itemHeap{arity: a}, seed: rand.Uint64()}
	t.items = dict.NewTable(func(it *tableItem) uint64 { return t.hash(t.key(*it)) })
	t.items.Reserve(n)
	return t
}

func (t *itemTable) hash(key string) uint64 { return xxh3.HashStringSeed(key, t.seed) }

func (t *itemTable) memoryUsage() int {
	const hashClosure = 16
	return mem.ScanSize(mem.SizeOf[itemTable]()) + hashClosure + t.items.MemoryUsage() + t.bytes + t.queue.memoryUsage()
}

func (t *itemTable) locate(hash uint64, key string) (*tableItem, dict.Slot) {
	return t.items.Locate(hash, func(it *tableItem) bool { return t.key(*it) == key })
}

func (t *itemTable) lookup(key string) (value string, deadline int64, ok bool) {
	it, _ := t.locate(t.hash(key), key)
	if it == nil {
		return "", 0, false
	}
	_, value = t.read(*it)
	return value, t.deadline(*it), true
}

// put stores an item with no deadline, and reports whether its key is new.
func (t *itemTable) put(key, value string) bool {
	hash := t.hash(key)
	it, _ := t.locate(hash, key)
	if it == nil {
		t.items.Insert(hash, t.allocate(key, value))
		return true
	}
	if _, old := t.read(*it); old != value || it.timed() {
		t.discard(*it)
		*it = t.allocate(key, value)
	}
	t.items.Rehash()
	return false
}

// insert is put for a key that is known to be absent.
func (t *itemTable) insert(key, value string) { t.items.Insert(t.hash(key), t.allocate(key, value)) }

func (t *itemTable) remove(key string) bool {
	it, slot := t.locate(t.hash(key), key)
	if it != nil {
		t.discard(*it)
		t.items.DeleteAt(slot)
	}
	return it != nil
}

// clone copies the items too, so that each table's memory is its own.
func (t *itemTable) clone() *itemTable {
	c := newItemTable(t.arity, t.items.Len())
	c.usual = t.usual
	for it := range t.items.All() {
		key, value := t.read(*it)
		c.insertUntil(key, value, t.deadline(*it))
	}
	return c
}

// scan yields about count items from the cursor on, and returns the next cursor,
// or 0 at the end or when yield stops it. It passes over those that expired before now.
// Yield may change the table.
func (t *itemTable) scan(cursor uint64, count int, now int64, yield func(key, value string) bool) uint64 {
	batch := make([]tableItem, 0, 32)
	for {
		batch = batch[:0]
		cursor = t.items.Scan(cursor, func(it *tableItem) {
			if count = max(count, 1) - 1; t.queue == nil || !overdue(t.deadline(*it), now) {
				batch = append(batch, *it)
			}
		})
		for _, it := range batch {
			if !yield(t.handOut(it)) {
				return 0
			}
		}
		if cursor == 0 || count <= 0 {
			return cursor
		}
	}
}
