// Package excerpt picks the ends of a long sequence, for the encodings' Excerpt methods.
package excerpt

import (
	"iter"
	"math"
	"slices"
	"strings"
)

// Whole is the n that leaves nothing out.
const Whole = math.MaxInt

// Skipped returns how many of total items are left out between the first n and the last n.
func Skipped(total, n int) int { return max(max(total-max(n, 0), 0)-max(n, 0), 0) }

// Walk yields the items that are not [Skipped], in order, and visits no others.
func Walk[T any](total, n int, first, last T, next, prev func(T) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		head, tail := total, 0
		if Skipped(total, n) > 0 {
			head, tail = n, n
		}
		back := run(last, tail, prev)
		slices.Reverse(back)
		for _, item := range append(run(first, head, next), back...) {
			if !yield(item) {
				return
			}
		}
	}
}

func run[T any](from T, n int, step func(T) T) (items []T) {
	for i := range n {
		if i > 0 {
			from = step(from)
		}
		items = append(items, from)
	}
	return items
}

// Indexes is [Walk] for the numbers below total.
func Indexes(total, n int) iter.Seq[int] {
	return Walk(total, n, 0, total-1, func(i int) int { return i + 1 }, func(i int) int { return i - 1 })
}

// Text returns a copy of s, cut to 64 bytes unless n is [Whole].
func Text(s string, n int) string {
	if n != Whole {
		s = s[:min(len(s), 64)]
	}
	return strings.Clone(s)
}
