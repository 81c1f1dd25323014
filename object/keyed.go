package object

import (
	"slices"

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
	if t := k.table; t != nil {
		it, _ := t.locate(t.hash(key), key)
		return it != nil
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
	k.each(a, func(key, value string) bool {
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

// each is [itemTable.each] for either encoding. A listpack is yielded from a copy.
func (k *keyed) each(a arity, yield func(key, value string) bool) {
	if k.table != nil {
		k.table.each(yield)
		return
	}
	texts := k.texts(make([]string, 0, batchLen), a)
	for i := range k.len(a) {
		if !yield(itemAt(texts, a, i)) {
			return
		}
	}
}

// texts appends the strings of a listpack's items, for [itemAt].
func (k *keyed) texts(dst []string, a arity) []string {
	width := int(min(a, hashArity))
	return k.pack.AppendStrings(slices.Grow(dst, k.len(a)*width), k.pack.First(), listpack.End, width, int(a))
}

func itemAt(texts []string, a arity, i int) (key, value string) {
	if a == setArity {
		return texts[i], ""
	}
	return texts[2*i], texts[2*i+1]
}

// copyItem returns the strings of the item at p in a listpack.
func (k *keyed) copyItem(a arity, p listpack.Pos, texts *textBatch) (key, value string) {
	first, p := k.pack.Read(p)
	if key = texts.copy(first); a != setArity {
		value = texts.copy(k.pack.At(p))
	}
	return key, value
}

// shrink follows a bulk add, which sizes a new table as if no argument were a repeat.
func (k *keyed) shrink() {
	if k.table != nil {
		k.table.items.Shrink()
	}
}

// appendPacked appends parts of a listpack's items, from p on.
func (k *keyed) appendPacked(dst []string, a arity, p listpack.Pos, parts Parts) []string {
	if parts == Values {
		p = k.pack.Skip(p, 1)
	}
	return k.pack.AppendStrings(dst, p, listpack.End, parts.len(), int(a))
}
