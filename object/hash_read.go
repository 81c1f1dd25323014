package object

import (
	"iter"
	"math/rand/v2"
	"slices"
)

// Parts says what is wanted of each field of a [Hash].
type Parts uint8

// The parts. With both, each field is followed by its value.
const (
	Fields Parts = 1 << iota
	Values
)

// len returns the number of strings for each field.
func (p Parts) len() int { return int(p&Fields + p&Values/Values) }

// All yields the fields and their values. The loop body may change h: a field that exists
// throughout is yielded exactly once, with a value that it had at some time during the loop.
func (h *Hash) All() iter.Seq2[string, string] {
	return func(yield func(field, value string) bool) { h.items.each(h.arity(), yield) }
}

// AppendTo appends parts of the fields to dst, and passes over those whose deadline is before now.
func (h *Hash) AppendTo(dst []string, parts Parts, now int64) []string {
	if dst = slices.Grow(dst, h.Len()*parts.len()); h.items.table != nil {
		return h.items.table.appendAll(dst, parts, now)
	}
	p, _ := h.firstLive(now)
	return h.items.appendPacked(dst, h.arity(), p, parts)
}

// Scan is [Hash.AppendTo] for about count fields, and returns the cursor for the next call. A scan
// starts with cursor 0 and is over when 0 comes back; it gives the guarantee of [Hash.All].
// A [Listpack] comes whole, whatever the cursor and the count.
func (h *Hash) Scan(dst []string, cursor uint64, count int, parts Parts, now int64) (page []string, next uint64) {
	if h.items.table != nil {
		return h.items.table.appendPage(dst, cursor, count, parts, now)
	}
	return h.AppendTo(dst, parts, now), 0
}

// Sample yields n different fields in random order, or all if there are fewer. Each is equally
// likely. A nil rng means the global source. The loop body must not change h.
func (h *Hash) Sample(n int, rng *rand.Rand) iter.Seq2[string, string] {
	return func(yield func(field, value string) bool) { h.items.sample(h.arity(), lottery{rng, n, false}, yield) }
}

// SampleWithRepeats is [Hash.Sample] with n independent draws. It yields nothing if h is empty.
func (h *Hash) SampleWithRepeats(n int, rng *rand.Rand) iter.Seq2[string, string] {
	return func(yield func(field, value string) bool) { h.items.sample(h.arity(), lottery{rng, n, true}, yield) }
}
