package bloom

import (
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/internal/mem"
)

// Filter is a Bloom filter of fixed size. Past its capacity it still denies no key that it
// holds, but its false-positive rate climbs.
//
// The zero Filter has no bits, so it claims every key; it is there to be unmarshalled into.
type Filter struct {
	table []uint64
	shape shape
	seed  uint64
}

// New returns a filter whose false-positive rate stays within rate for up to capacity keys.
func New(capacity int, rate float64, options ...Option) (*Filter, error) {
	set, err := configure(capacity, rate, options)
	if err != nil {
		return nil, err
	}
	s, err := plan(capacity, rate, maxWords)
	if err != nil {
		return nil, err
	}
	return s.filter(set.seed), nil
}

func (s shape) filter(seed uint64) *Filter { return &Filter{make([]uint64, s.words()), s, seed} }

// Add records key. It reports whether the key was certainly new, as BF.ADD does.
func (f *Filter) Add(key string) bool { return f.add(xxh3.HashStringSeed(key, f.seed)) }

// AddBytes is [Filter.Add] for a key held as bytes.
func (f *Filter) AddBytes(key []byte) bool { return f.Add(mem.String(key)) }

// Contains reports whether key may have been added. False is certain.
func (f *Filter) Contains(key string) bool { return f.contains(xxh3.HashStringSeed(key, f.seed)) }

// ContainsBytes is [Filter.Contains] for a key held as bytes.
func (f *Filter) ContainsBytes(key []byte) bool { return f.Contains(mem.String(key)) }

func (f *Filter) add(hash uint64) bool {
	all := uint64(1)
	for range f.shape.rounds {
		var first int
		first, hash = f.shape.locate(hash)
		if f.shape.width == lineWords {
			b := (*[lineWords]uint64)(f.table[first:])
			all &= stamp(&b[0], hash) & stamp(&b[1], hash>>6) & stamp(&b[2], hash>>12) & stamp(&b[3], hash>>18) &
				stamp(&b[4], hash>>24) & stamp(&b[5], hash>>30) & stamp(&b[6], hash>>36) & stamp(&b[7], hash>>42)
			continue
		}
		for i := range f.shape.width {
			all &= stamp(&f.table[first+i], hash>>(6*i&63))
		}
	}
	return all == 0
}

// contains tests a whole block before it branches: leaving at the first clear bit
// would be a branch that no processor can predict.
func (f *Filter) contains(hash uint64) bool {
	all := uint64(1)
	for round := 0; round < f.shape.rounds && all != 0; round++ {
		var first int
		first, hash = f.shape.locate(hash)
		if f.shape.width == lineWords {
			b := (*[lineWords]uint64)(f.table[first:])
			all &= peek(b[0], hash) & peek(b[1], hash>>6) & peek(b[2], hash>>12) & peek(b[3], hash>>18) &
				peek(b[4], hash>>24) & peek(b[5], hash>>30) & peek(b[6], hash>>36) & peek(b[7], hash>>42)
			continue
		}
		for i := range f.shape.width {
			all &= peek(f.table[first+i], hash>>(6*i&63))
		}
	}
	return all != 0
}

// peek brings the bit that the low six bits of pick choose to the bottom of the word.
func peek(word, pick uint64) uint64 { return word >> (pick & 63) }

// stamp sets the chosen bit, and returns the peek from before.
func stamp(word *uint64, pick uint64) uint64 {
	old := *word
	*word = old | 1<<(pick&63)
	return peek(old, pick)
}

// Count estimates the number of distinct keys from the share of bits set. It reads the whole
// filter. When every bit is set, the result is only a lower bound.
func (f *Filter) Count() int {
	if len(f.table) == 0 {
		return 0
	}
	unset := 0.0
	for _, word := range f.table {
		unset += float64(bits.OnesCount64(^word))
	}
	total := 64 * float64(len(f.table))
	keys := total * math.Log(total/max(unset, 1)) / float64(f.shape.width*f.shape.rounds)
	return int(min(math.Round(keys), math.MaxInt>>1))
}

// Union adds every key of other to f. Both must have been made with the same capacity, rate
// and seed, or it returns [ErrIncompatible]. The rate holds while the union is within capacity.
func (f *Filter) Union(other *Filter) error {
	if other == nil || f.shape != other.shape || f.seed != other.seed {
		return ErrIncompatible
	}
	for i, word := range other.table {
		f.table[i] |= word
	}
	return nil
}

// Clear forgets every key.
func (f *Filter) Clear() { clear(f.table) }

// Clone returns an independent copy.
func (f *Filter) Clone() *Filter { return &Filter{slices.Clone(f.table), f.shape, f.seed} }

// MemoryUsage returns the heap bytes that f occupies.
func (f *Filter) MemoryUsage() int { return f.shape.footprint() }

// footprint returns the heap bytes of a Filter of this shape.
func (s shape) footprint() int { return footprint[Filter](nil) + mem.Size(8*s.words()) }

// footprint returns the heap bytes of a T and its table.
func footprint[T any](table []uint64) int {
	return mem.ScanSize(mem.SizeOf[T]()) + mem.Size(8*len(table))
}
