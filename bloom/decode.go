package bloom

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// decode checks the frame, reads the body, and stores the result only if all was well.
func decode[T any](into *T, data []byte, want kind, body func(*decoder) T) error {
	end := len(data) - checksumSize
	switch {
	case end < prefixSize || string(data[:len(magic)]) != magic:
		return fmt.Errorf("%w: not a filter", ErrCorrupt)
	case data[len(magic)] != version:
		return fmt.Errorf("%w: unknown version %d", ErrCorrupt, data[len(magic)])
	case binary.LittleEndian.Uint32(data[end:]) != checksum(data[:end]):
		return fmt.Errorf("%w: wrong checksum", ErrCorrupt)
	case kind(data[prefixSize-1]) != want:
		return fmt.Errorf("%w: holds another kind of filter than %T", ErrCorrupt, into)
	}
	d := decoder{rest: data[prefixSize:end], outline: want >= kindScalableOutline}
	d.seed = d.word()
	value := body(&d)
	if d.require(len(d.rest) == 0, "bytes after the end") {
		*into = value
	}
	return d.err
}

// A decoder remembers its first error, and from then on reads zeros and allocates nothing.
type decoder struct {
	rest []byte
	seed uint64
	err  error

	outline bool // the tables are left out
}

// require reports whether ok, and everything before it, held.
func (d *decoder) require(ok bool, problem string) bool {
	if !ok && d.err == nil {
		d.err = fmt.Errorf("%w: %s", ErrCorrupt, problem)
	}
	return d.err == nil
}

func (d *decoder) word() uint64 {
	if !d.require(len(d.rest) >= 8, "cut short") {
		return 0
	}
	word := binary.LittleEndian.Uint64(d.rest)
	d.rest = d.rest[8:]
	return word
}

func (d *decoder) number(most int) int {
	if n := d.word(); d.require(n <= uint64(most), "a size is out of range") {
		return int(n)
	}
	return 0
}

func (d *decoder) table(words int) []uint64 {
	if !d.require(words <= len(d.rest)/8, "cut short") {
		return nil
	}
	table := make([]uint64, words)
	for i := range table {
		table[i] = d.word()
	}
	return table
}

func (d *decoder) shape(limit int) shape {
	s := shape{d.number(limit), d.number(lineWords), d.number(maxRounds)}
	valid := s.blocks > 0 && s.rounds > 0 && bits.OnesCount(uint(s.width)) == 1 && s.blocks <= limit/s.width
	d.require(valid || s == shape{}, "impossible block shape")
	return s
}

func (d *decoder) filter() Filter {
	s := d.shape(maxWords)
	return Filter{d.table(s.words()), s, d.seed}
}

func (d *decoder) counting() Counting {
	s := d.shape(maxWords / counterBits)
	return Counting{d.table(s.words() * counterBits), s, d.seed}
}

func (d *decoder) scalable() Scalable {
	s := Scalable{rate: math.Float64frombits(d.word()), seed: d.seed}
	s.first, s.length = d.number(math.MaxInt), d.number(math.MaxInt/2)
	for range d.number(maxStages) {
		stage := Filter{shape: d.shape(maxWords), seed: d.seed}
		if !d.outline {
			stage.table = d.table(stage.shape.words())
		}
		s.stages = append(s.stages, &stage)
	}
	if len(s.stages) == 0 {
		d.require(s.rate == 0 && s.first == 0 && s.length == 0, "no stages")
		return s
	}
	if s.expansion = defaultExpansion; len(d.rest) > 0 {
		s.expansion = d.number(MaxExpansion)
		d.require(s.expansion != defaultExpansion, "the usual expansion is spelled out")
	}
	d.require(validRate(s.rate) && s.first > 0 && (s.expansion > 0 || len(s.stages) == 1), "impossible rate or capacity")
	for _, stage := range s.stages {
		// A stage holds at most maxLoad keys a word. Without this check, a few bytes could claim
		// a capacity that makes the next stage huge.
		capacity, ok := s.nextCapacity()
		d.require(ok && uint64(capacity) <= uint64(stage.shape.words())*maxLoad, "a stage is too small for its capacity")
		s.last, s.room = capacity, s.room+capacity
	}
	return s
}

func (d *decoder) scalableCuckoo() ScalableCuckoo {
	c, buckets := ScalableCuckoo{seed: d.seed}, d.number(maxSlots)
	c.geometry = Geometry{d.number(MaxBucketSize), d.number(MaxKicks)}
	c.expansion, c.length, c.removed = d.number(MaxExpansion), d.number(math.MaxInt/2), d.number(math.MaxInt/2)
	stages := d.number(maxCuckooStages)
	if stages == 0 {
		d.require(buckets == 0 && c.geometry == Geometry{} && c.expansion+c.length+c.removed == 0, "no stages")
		return c
	}
	d.require(bits.OnesCount(uint(buckets)) == 1 && bits.OnesCount(uint(c.expansion)) <= 1 && c.geometry.valid(), "impossible bucket shape")
	for size := int64(buckets); len(c.stages) < stages; size *= int64(c.expansion) {
		slots := size * int64(c.geometry.BucketSize)
		if !d.require(slots > 0 && slots <= maxSlots, "impossible stage") || !d.require(d.outline || slots <= int64(len(d.rest)), "cut short") {
			break
		}
		stage := &cuckooStage{buckets: int(size), slots: c.geometry.BucketSize}
		if !d.outline {
			stage.marks, d.rest = slices.Clone(d.rest[:slots]), d.rest[slots:]
		}
		c.stages = append(c.stages, stage)
	}
	return c
}

func (d *decoder) cuckoo() Cuckoo {
	c := Cuckoo{seed: d.seed}
	// A bucket takes at least four bytes.
	c.buckets, c.printBits = d.number(len(d.rest)/4), d.number(maxPrintBits)
	if c.buckets == 0 && c.printBits == 0 {
		return c
	}
	d.require(c.buckets > 0 && c.buckets%2 == 0 && c.printBits >= minPrintBits, "impossible bucket shape")
	if c.table = d.table(c.words()); d.err != nil {
		return c
	}
	for slot := range c.slots() {
		c.length += int(min(c.at(slot), 1))
	}
	return c
}
