package object

import (
	"math/rand/v2"
	"slices"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/listpack"
)

// A lottery draws n items, each being equally likely, in random order.
type lottery struct {
	rng     *rand.Rand // nil means the global source
	n       int
	repeats bool // if false, it ends early when every item has been drawn
}

func (l lottery) intN(n int) int {
	if l.rng == nil {
		return rand.IntN(n)
	}
	return l.rng.IntN(n)
}

// crowded reports whether so many of size items are wanted that blind draws would often repeat.
func (l lottery) crowded(size int) bool { return !l.repeats && l.n > max(size/8, 1) }

// indexes draws from the numbers below size.
func (l lottery) indexes(size int, yield func(int) bool) {
	if !l.crowded(size) {
		l.blind(size, func() int { return l.intN(size) }, yield)
		return
	}
	// A shuffle that stops early. Slot i holds the number i+moved[i], so zeros are the starting order.
	moved := append(make([]int, 0, batchLen), make([]int, size)...)
	for i := range min(l.n, size) {
		j := i + l.intN(size-i)
		if !yield(j + moved[j]) {
			return
		}
		moved[j] = i + moved[i] - j
	}
}

// blind calls draw, which names one of size items, until it has enough.
func (l lottery) blind(size int, draw func() int, yield func(int) bool) {
	var drawn history
	for left := l.n; left > 0 && size > 0; {
		if i := draw(); l.repeats || drawn.add(i) {
			if left--; !yield(i) {
				return
			}
		}
	}
}

// history is a set of numbers, which needs no map while they are few.
type history struct {
	first [16]int
	n     int
	rest  map[int]bool
}

// add reports whether i is new.
func (h *history) add(i int) bool {
	switch {
	case slices.Contains(h.first[:h.n], i) || h.rest[i]:
		return false
	case h.n < len(h.first):
		h.first[h.n] = i
		h.n++
	case h.rest == nil:
		h.rest = map[int]bool{i: true}
	default:
		h.rest[i] = true
	}
	return true
}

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
