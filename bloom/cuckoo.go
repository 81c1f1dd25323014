package bloom

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"
)

const (
	bucketSlots = 4
	cuckooLoad  = 0.93 // share of slots in use at capacity; inserts begin to fail near 0.96
	maxKicks    = 1000

	// Shorter fingerprints offer too few second buckets to fill a large table.
	minPrintBits = 8
	maxPrintBits = 40
)

// Cuckoo is a cuckoo filter: it keeps a short fingerprint of each key in one of two buckets
// of four slots. It removes keys in a quarter of the room of a [Counting] filter, but can be
// full. A key added twice must be removed twice, and one key fits at most eight times.
//
// The zero Cuckoo is empty and has no room; it is there to be unmarshalled into.
type Cuckoo struct {
	table     []uint64 // packed fingerprints, 0 for a free slot, then a spare word
	buckets   int      // even
	printBits int
	length    int
	seed      uint64
}

// NewCuckoo returns a filter with room for capacity distinct keys, whose false-positive rate
// stays within rate.
func NewCuckoo(capacity int, rate float64, options ...Option) (*Cuckoo, error) {
	set, err := configure(capacity, rate, options)
	if err != nil {
		return nil, err
	}
	// A stranger is compared with the slots of two buckets. Small tables fill unevenly,
	// hence the slack.
	printBits := max(minPrintBits, math.Ceil(math.Log2(2*bucketSlots/rate+1)))
	slots := float64(capacity)/cuckooLoad + 3*math.Sqrt(float64(capacity)) + 2*bucketSlots
	buckets := 2 * math.Ceil(slots/bucketSlots/2)
	if buckets*bucketSlots*printBits/64 > maxWords {
		return nil, errTooLarge(capacity)
	}
	c := &Cuckoo{buckets: int(buckets), printBits: int(printBits), seed: set.seed}
	c.table = make([]uint64, c.words())
	return c, nil
}

// Add records key. If there is no room it returns [ErrFull] and changes nothing.
func (c *Cuckoo) Add(key string) error {
	if c.buckets == 0 || !c.insert(c.locate(key)) {
		return ErrFull
	}
	return nil
}

// Contains reports whether key may be present. False is certain.
func (c *Cuckoo) Contains(key string) bool { return c.length > 0 && c.find(c.locate(key)) >= 0 }

// Remove undoes one Add of key, and reports whether the key may have been present.
// Remove only keys that were added: removing a false positive loses another key.
func (c *Cuckoo) Remove(key string) bool {
	if c.length == 0 {
		return false
	}
	slot := c.find(c.locate(key))
	if slot < 0 {
		return false
	}
	c.swap(slot, 0)
	c.length--
	return true
}

// Union adds every key of other to c. Both must have been made with the same capacity, rate
// and seed, or it returns [ErrIncompatible]. If they do not fit it returns [ErrFull] and
// changes nothing.
func (c *Cuckoo) Union(other *Cuckoo) error {
	if other == nil || c.buckets != other.buckets || c.printBits != other.printBits || c.seed != other.seed {
		return ErrIncompatible
	}
	union := c.Clone()
	for slot := range other.slots() {
		if mark := other.at(slot); mark != 0 && !union.insert(slot/bucketSlots, mark) {
			return ErrFull
		}
	}
	*c = *union
	return nil
}

// Len returns the number of fingerprints held.
func (c *Cuckoo) Len() int { return c.length }

// Clear forgets every key.
func (c *Cuckoo) Clear() {
	clear(c.table)
	c.length = 0
}

// Clone returns an independent copy.
func (c *Cuckoo) Clone() *Cuckoo {
	clone := *c
	clone.table = slices.Clone(c.table)
	return &clone
}

// MemoryUsage returns the heap bytes that c occupies.
func (c *Cuckoo) MemoryUsage() int { return footprint[Cuckoo](c.table) }

// locate returns key's first bucket and its fingerprint, which is never 0.
func (c *Cuckoo) locate(key string) (bucket int, mark uint64) {
	hash := xxh3.HashStringSeed(key, c.seed)
	return reduce(hash, c.buckets), max(remix(hash)&c.mask(), 1)
}

// partner returns the other bucket for a fingerprint. The two add up to an odd number drawn
// from the fingerprint, so each leads to the other and they are never the same.
func (c *Cuckoo) partner(bucket int, mark uint64) int {
	other := (reduce(remix(remix(mark)), c.buckets) | 1) - bucket
	if other < 0 {
		other += c.buckets
	}
	return other
}

// find returns a slot of either bucket that holds mark, or -1.
func (c *Cuckoo) find(bucket int, mark uint64) int {
	if slot := c.scan(bucket, mark); slot >= 0 {
		return slot
	}
	return c.scan(c.partner(bucket, mark), mark)
}

func (c *Cuckoo) scan(bucket int, mark uint64) int {
	for slot := bucket * bucketSlots; slot < (bucket+1)*bucketSlots; slot++ {
		if c.at(slot) == mark {
			return slot
		}
	}
	return -1
}

func (c *Cuckoo) insert(bucket int, mark uint64) bool {
	if c.place(bucket, mark) >= 0 || c.place(c.partner(bucket, mark), mark) >= 0 {
		return true
	}
	slot, _ := walkFrom(bucket, mark, bucketSlots).displace(c, bucket, mark, maxKicks)
	return slot >= 0
}

// place puts mark in a free slot of bucket, and returns that, or -1 if it has none.
func (c *Cuckoo) place(bucket int, mark uint64) int {
	slot := c.scan(bucket, 0)
	if slot >= 0 {
		c.swap(slot, mark)
		c.length++
	}
	return slot
}

func (c *Cuckoo) slots() int   { return c.buckets * bucketSlots }
func (c *Cuckoo) mask() uint64 { return 1<<c.printBits - 1 }

// words counts a spare word, so that every slot can be read as part of two.
func (c *Cuckoo) words() int {
	last, _ := c.position(c.slots())
	return last + 2
}

func (c *Cuckoo) position(slot int) (word int, shift uint64) {
	offset := uint64(slot) * uint64(c.printBits)
	return int(offset / 64), offset % 64
}

func (c *Cuckoo) at(slot int) uint64 {
	word, shift := c.position(slot)
	return (c.table[word]>>shift | c.table[word+1]<<(64-shift)) & c.mask()
}

// swap stores mark in slot and returns what was there.
func (c *Cuckoo) swap(slot int, mark uint64) uint64 {
	old := c.at(slot)
	word, shift := c.position(slot)
	c.table[word] ^= (old ^ mark) << shift
	c.table[word+1] ^= (old ^ mark) >> (64 - shift)
	return old
}
