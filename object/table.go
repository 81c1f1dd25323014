package object

import (
	"bytes"
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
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
	t.items = dict.NewTable(t.hashOf)
	t.items.Reserve(n)
	return t
}

func (t *itemTable) hash(key string) uint64 { return xxh3.HashStringSeed(key, t.seed) }

func (t *itemTable) hashOf(it *tableItem) uint64 { return t.hash(t.key(*it)) }

const hashClosureSize = 16

var itemTableSize = mem.ScanSize(mem.SizeOf[itemTable]()) + hashClosureSize

func (t *itemTable) memoryUsage() int {
	bytes := itemTableSize + t.items.MemoryUsage() + t.bytes + t.depot.MemoryUsage()
	if t.queue != nil {
		bytes += t.queue.memoryUsage()
	}
	return bytes
}

func (t *itemTable) locate(hash uint64, key string) (*tableItem, dict.Slot) {
	if it, slot := t.items.Guess(hash); it == nil || t.key(*it) == key {
		return it, slot
	}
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

// put stores an item, and reports whether its key is new. Without keep, it loses any deadline.
func (t *itemTable) put(key, value string, keep bool) bool {
	hash := t.hash(key)
	it, _ := t.locate(hash, key)
	t.putAt(it, hash, key, value, keep)
	return it == nil
}

// putAt is put, given the result of looking the key up.
func (t *itemTable) putAt(it *tableItem, hash uint64, key, value string, keep bool) {
	if it == nil {
		t.items.Insert(hash, t.allocate(hash, key, value))
		return
	}
	switch _, old := t.read(*it); {
	case it.timed() && keep:
		t.rewrite(it, hash, key, value)
	case it.timed() || old != value:
		t.discard(*it)
		*it = t.allocate(hash, key, value)
	}
	t.items.Rehash()
}

// updateInt is [Hash.UpdateInt].
func (t *itemTable) updateInt(key string, update func(int64) (int64, bool)) bool {
	hash, value := t.hash(key), "0"
	it, _ := t.locate(hash, key)
	if it != nil {
		_, value = t.read(*it)
	}
	n, isInt := num.ParseInt(value)
	if !isInt {
		return false
	}
	if n, ok := update(n); ok && len(key) <= MaxStringLen {
		t.putAt(it, hash, key, mem.String(new(digits).format(n)), true)
	}
	return true
}

// insert is put for a key that is known to be absent.
func (t *itemTable) insert(key, value string) { t.insertUntil(key, value, 0) }

func (t *itemTable) remove(key string) bool {
	it, slot := t.locate(t.hash(key), key)
	if it != nil {
		t.removeAt(it, slot)
	}
	return it != nil
}

func (t *itemTable) removeAt(it *tableItem, slot dict.Slot) {
	t.discard(*it)
	t.items.DeleteAt(slot)
}

// clone shares the items that never change, which each table counts as its own.
func (t *itemTable) clone() *itemTable {
	c := new(*t)
	c.depot = nil
	if c.items = t.items.Clone(c.hashOf); t.queue == nil {
		return c
	}
	c.queue = new(deadlineQueue)
	for it := range c.items.All() {
		if it.timed() {
			deadline := t.deadline(*it)
			it.p = mem.Base(bytes.Clone(it.p.Bytes(c.sizeOf(*it))))
			c.queue.push(queued{deadline, *it})
		}
	}
	return c
}

// each yields the items by a scan, so yield may change the table.
func (t *itemTable) each(yield func(key, value string) bool) {
	batch := make([]tableItem, 0, batchLen)
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		batch, cursor = t.step(batch[:0], cursor)
		for _, it := range batch {
			if !yield(t.handOut(it)) {
				return
			}
		}
	}
}

// step appends the items of one step of a scan, and returns the next cursor.
func (t *itemTable) step(batch []tableItem, cursor uint64) ([]tableItem, uint64) {
	cursor = t.items.Scan(cursor, func(it *tableItem) { batch = append(batch, *it) })
	return batch, cursor
}

// add is insertUntil for a key that ought to be absent.
func (t *itemTable) add(key, value string, deadline int64) error {
	hash := t.hash(key)
	if it, _ := t.locate(hash, key); it != nil {
		return errRepeat
	}
	t.items.Insert(hash, t.allocateUntil(hash, key, value, deadline))
	return nil
}
