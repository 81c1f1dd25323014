package object

import (
	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/listpack"
)

func (k *keyed) sample(a arity, l lottery, yield func(key, value string) bool) {
	size := k.len(a)
	switch {
	case size == 0 || l.n <= 0:
	case k.table != nil:
		k.table.sample(l, yield)
	case l.n >= size/2 && l.n > 1: // one copy of the listpack serves them all
		texts := k.texts(make([]string, 0, batchLen), a)
		l.indexes(size, func(i int) bool { return yield(itemAt(texts, a, i)) })
	default:
		k.sampleFew(a, l, size, yield)
	}
}

// sampleFew copies only what it draws from a listpack of size items.
func (k *keyed) sampleFew(a arity, l lottery, size int, yield func(key, value string) bool) {
	const seeksPerWalk = 4
	texts := textBatch{chunk: k.pack.Size() / size * l.n}
	if l.n <= seeksPerWalk {
		l.indexes(size, func(i int) bool { return yield(k.copyItem(a, k.pack.Seek(i*int(a)), &texts)) })
		return
	}
	starts := make([]listpack.Pos, 0, size)
	for p := k.pack.First(); p != listpack.End; p = k.pack.Skip(p, int(a)) {
		starts = append(starts, p)
	}
	l.indexes(size, func(i int) bool { return yield(k.copyItem(a, starts[i], &texts)) })
}

func (t *itemTable) sample(l lottery, yield func(key, value string) bool) {
	size := t.items.Len()
	if l.crowded(size) {
		all := make([]tableItem, 0, size)
		for it := range t.items.All() {
			all = append(all, *it)
		}
		l.indexes(size, func(i int) bool { return yield(t.handOut(all[i])) })
		return
	}
	var copies map[int]string // of long fields, which must not be made again for each draw
	l.blind(size, func() int {
		_, slot := t.items.Random(l.rng)
		return int(slot)
	}, func(slot int) bool {
		const longKey = 64
		it := *t.items.At(dict.Slot(slot))
		key, value := t.read(it)
		if len(key) <= longKey || len(value) <= len(key) || !l.repeats {
			return yield(t.handOut(it))
		}
		if copies == nil {
			copies = map[int]string{}
		}
		if copies[slot] == "" {
			copies[slot], _ = t.handOut(it)
		}
		return yield(copies[slot], value)
	})
}
