package object

import (
	"math/rand/v2"
	"slices"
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
	var drawn history[int]
	for left := l.n; left > 0 && size > 0; {
		if i := draw(); l.repeats || drawn.add(i) {
			if left--; !yield(i) {
				return
			}
		}
	}
}

// history is a set, which needs no map while they are few.
type history[T comparable] struct {
	first [16]T
	n     int
	rest  map[T]bool
}

// add reports whether i is new.
func (h *history[T]) add(i T) bool {
	switch {
	case slices.Contains(h.first[:h.n], i) || h.rest[i]:
		return false
	case h.n < len(h.first):
		h.first[h.n] = i
		h.n++
	case h.rest == nil:
		h.rest = map[T]bool{i: true}
	default:
		h.rest[i] = true
	}
	return true
}
