// Package expiry finds keys whose deadline has passed, without a queue or a timer for each.
// Deadlines are Unix milliseconds.
package expiry

import (
	"math"
	"math/bits"
)

// Never is later than any deadline that will pass.
const Never = math.MaxInt64

const (
	keysPerRegion = 32   // at most; a quarter of that at least
	walkLimit     = 2048 // regions that one call to Next looks at
)

// Index divides a dict.Table's hash positions into regions, and knows for each
// a time before which none of its keys expires. It points at no key, costs under
// a byte for each, and need not be told of deletions. The zero Index is empty.
type Index struct {
	// Regions are numbered in reversed bits, so that a sweep thins the table evenly, as dict.Table.Scan does.
	regions []int64
	soonest int64 // a lower bound over all regions

	cursor int   // the next region of this pass
	passed int64 // a lower bound over the regions before it
}

// Soonest returns a time before which nothing expires.
func (x *Index) Soonest() int64 {
	if x.regions == nil {
		return Never
	}
	return x.soonest
}

// MemoryUsage returns the heap bytes held.
func (x *Index) MemoryUsage() int { return 8 * len(x.regions) }

// Note records the deadline of the key with this hash.
func (x *Index) Note(hash uint64, deadline int64) {
	if x.regions == nil {
		*x = Index{regions: []int64{Never}, soonest: Never, passed: Never}
	}
	if r := &x.regions[bits.Reverse64(hash)&uint64(len(x.regions)-1)]; deadline < *r {
		*r = deadline
		x.soonest, x.passed = min(x.soonest, deadline), min(x.passed, deadline)
	}
}

// Fit keeps the regions in proportion to the number of keys in the table.
func (x *Index) Fit(keys int) {
	if len(x.regions) > 0 { // all that can be inlined
		x.fit(keys)
	}
}

func (x *Index) fit(keys int) {
	if n := len(x.regions); keys > n*keysPerRegion || n > 1 && keys < n*keysPerRegion/4 {
		x.resize(keys)
	}
}

func (x *Index) resize(keys int) {
	n, old := 1, len(x.regions)
	for n*keysPerRegion < keys {
		n *= 2
	}
	regions := make([]int64, n)
	for i := range regions {
		regions[i] = Never
	}
	// Both counts are powers of two, so regions nest.
	for i := range max(n, old) {
		regions[i&(n-1)] = min(regions[i&(n-1)], x.regions[i&(old-1)])
	}
	x.regions, x.cursor, x.passed = regions, 0, Never
}

// Search offers visit the positions of each region that may hold a deadline, going round from
// a place that the seed picks, until it wants no more. A region found to hold none is forgotten.
func (x *Index) Search(seed uint64, visit func(from, to uint64) (holds, more bool)) {
	n := len(x.regions)
	for i, more := 0, true; i < n && more; i++ {
		if region := (i + int(seed)) & (n - 1); x.regions[region] != Never {
			var holds bool
			if holds, more = visit(x.span(region)); !holds {
				x.regions[region] = Never
			}
		}
	}
}

func (x *Index) span(region int) (from, to uint64) {
	from = uint64(bits.Reverse32(uint32(region)))
	return from, from + 1<<32/uint64(len(x.regions))
}

// Next does a bounded part of a pass over the regions, and returns the positions
// [from, to) of one that may hold expired keys, or an empty range. It forgets
// that region: the caller removes what has expired there and notes the rest again.
// Call it until [Index.Soonest] is no longer before now.
func (x *Index) Next(now int64) (from, to uint64) {
	n := len(x.regions)
	for end := min(x.cursor+walkLimit, n); x.cursor < end && from == to; x.cursor++ {
		if r := &x.regions[x.cursor]; *r < now {
			*r = Never
			from, to = x.span(x.cursor)
		} else {
			x.passed = min(x.passed, *r)
		}
	}
	if x.cursor == n {
		x.soonest, x.cursor, x.passed = x.passed, 0, Never
	}
	return from, to
}
