package object

import (
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
)

// keyed is what [Hash] and [Set] share: items with unique keys, in a listpack or, once there is one, a table.
type keyed struct {
	pack  listpack.List
	table *itemTable
}

func (k *keyed) encoding() Encoding {
	if k.table != nil {
		return Hashtable
	}
	return Listpack
}

func (k *keyed) len(a arity) int {
	if k.table != nil {
		return k.table.items.Len()
	}
	if a == timedArity {
		return k.pack.Len() / int(timedArity)
	}
	return k.pack.Len() >> (a - 1)
}

func (k *keyed) memoryUsage() int {
	if k.table != nil {
		return k.table.memoryUsage()
	}
	return k.pack.MemoryUsage()
}

func (k *keyed) packed() []byte {
	if k.table != nil {
		return nil
	}
	return k.pack.Bytes()
}

func (k *keyed) clone() keyed {
	if k.table != nil {
		return keyed{table: k.table.clone()}
	}
	return keyed{pack: k.pack.Clone()}
}

func (k *keyed) contains(a arity, key string) bool {
	if k.table != nil {
		_, _, ok := k.table.lookup(key)
		return ok
	}
	return k.pack.Lookup(key, int(a)) != listpack.End
}

func (k *keyed) remove(a arity, key string) bool {
	if k.table != nil {
		return k.table.remove(key)
	}
	p := k.pack.Lookup(key, int(a))
	k.pack.Delete(p, int(a))
	return p != listpack.End
}

// convert moves the items from the listpack to a table with room for at least n.
func (k *keyed) convert(a arity, n int) {
	table := newItemTable(a, max(n, k.len(a)))
	k.scan(a, 0, 0, func(key, value string) bool {
		table.insert(key, value)
		return true
	})
	*k = keyed{table: table}
}

// presize makes room in the listpack for texts, unless one is too long to go there.
func (k *keyed) presize(texts []string, longest int) {
	size := 0
	for _, text := range texts {
		if size += listpack.Of(text).Size(); len(text) > longest || size > listpack.MaxSize {
			return
		}
	}
	k.pack.Grow(size)
}

// scan is [itemTable.scan] for either encoding. A listpack is yielded whole, from a copy.
func (k *keyed) scan(a arity, cursor uint64, count int, yield func(key, value string) bool) uint64 {
	if k.table != nil {
		return k.table.scan(cursor, count, longAgo, yield)
	}
	k.walk(a, k.pack.First(), yield)
	return 0
}

// walk yields a listpack's items from p on.
func (k *keyed) walk(a arity, p listpack.Pos, yield func(key, value string) bool) {
	r := newPackReader(&k.pack, a, k.len(a))
	for p != listpack.End {
		var key, value string
		if key, value, p = r.read(p); !yield(key, value) {
			break
		}
	}
}

// packReader reads a listpack's items as strings that never change.
type packReader struct {
	pack  listpack.List
	arity arity
	own   bool // pack is a private copy, so its text can be lent
	texts textBatch
}

// newPackReader prepares to read n items. If that is as many as there are, one copy serves them all.
func newPackReader(pack *listpack.List, a arity, n int) packReader {
	entries := pack.Len()
	if n >= entries/int(a) {
		return packReader{pack.Clone(), a, true, textBatch{chunk: min(pack.Size(), 4*entries)}}
	}
	return packReader{*pack, a, false, textBatch{chunk: pack.Size() / entries * n * int(a)}}
}

func (r *packReader) read(p listpack.Pos) (key, value string, next listpack.Pos) {
	key, next = r.text(p)
	if r.arity >= hashArity {
		value, next = r.text(next)
	}
	if r.arity == timedArity {
		next = r.pack.Next(next)
	}
	return key, value, next
}

func (r *packReader) text(p listpack.Pos) (string, listpack.Pos) {
	e, next := r.pack.Read(p)
	if text, ok := e.View(); ok && r.own {
		return text, next
	}
	return r.texts.copy(e), next
}

// textBatch makes many short strings out of few allocations.
type textBatch struct {
	free  []byte
	chunk int // the size of the next allocation
}

func (t *textBatch) copy(e listpack.Entry) string {
	const maxChunk = 16 << 10
	text, isText := e.View()
	if n, _ := e.Int(); !isText {
		text = mem.String(new(digits).format(n))
	}
	if len(text) > len(t.free) {
		t.free = make([]byte, max(len(text), min(t.chunk, maxChunk)))
		t.chunk = 2 * len(t.free)
	}
	b := t.free[:copy(t.free, text)]
	t.free = t.free[len(b):]
	return mem.String(b)
}

// shrink follows a bulk add, which sizes a new table as if no argument were a repeat.
func (k *keyed) shrink() {
	if k.table != nil {
		k.table.items.Shrink()
	}
}
