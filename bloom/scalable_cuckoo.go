package bloom

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/internal/mem"
)

// The limits of a [Geometry].
const (
	MaxBucketSize = 255
	MaxKicks      = 65535
)

const (
	maxCuckooStages = 32
	maxSlots        = min(maxWords*8, math.MaxInt32)
)

// Geometry is how a [ScalableCuckoo] trades room against speed and its false-positive rate.
type Geometry struct {
	BucketSize int // slots; more of them fill a stage better
	MaxKicks   int // fingerprints that one Add may move before it takes the stage for full
}

func (g Geometry) valid() bool {
	return g.BucketSize >= 1 && g.BucketSize <= MaxBucketSize && g.MaxKicks >= 1 && g.MaxKicks <= MaxKicks
}

// ScalableCuckoo is a cuckoo filter with fingerprints of one byte, which adds a stage when a key
// finds no room, up to 32 in all. Each full stage claims 2*BucketSize/255 of all strangers.
//
// Stages have a power of two of buckets. Two keys that collide in one stage therefore collide in
// every earlier one too, so removing either from the latest stage that has it loses neither.
//
// The zero ScalableCuckoo is empty and has no room; it is there to be unmarshalled into.
type ScalableCuckoo struct {
	stages          []*cuckooStage
	geometry        Geometry
	expansion       int
	length, removed int
	seed            uint64
}

// NewScalableCuckoo returns a filter with about capacity slots at first: the number of buckets
// and the expansion are rounded up to powers of two.
func NewScalableCuckoo(capacity int, g Geometry, options ...Option) (*ScalableCuckoo, error) {
	set, err := configure(capacity, defaultRate, options)
	switch {
	case err != nil:
		return nil, err
	case !g.valid():
		return nil, fmt.Errorf("%w: %+v", ErrCapacity, g)
	case capacity > maxSlots/2:
		return nil, errTooLarge(capacity)
	}
	c := &ScalableCuckoo{geometry: g, expansion: powerOfTwo(set.expansion), seed: set.seed}
	if err := c.grow(powerOfTwo(max(capacity/g.BucketSize, 1)), set.gate); err != nil {
		return nil, err
	}
	return c, nil
}

// powerOfTwo rounds up, and leaves 0 as it is.
func powerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

// Outcome is what became of a key that was to be added. The numbers are those of CF.INSERTNX.
type Outcome int8

// The outcomes.
const (
	NoRoom  Outcome = -1
	Present Outcome = 0
	Added   Outcome = 1
)

// Add records key, again if it is there already. If there is no room it returns [ErrFull].
func (c *ScalableCuckoo) Add(key string) error {
	_, err := c.insert(c.hash(key), nil)
	return err
}

// AddAll adds keys, or with onlyNew, those that are certainly absent, and appends an outcome for
// each. A gate that returns [ErrFull] leaves that key with no room. After any other error from it,
// c is exactly as it was.
func (c *ScalableCuckoo) AddAll(outcomes []Outcome, keys []string, onlyNew bool, gate Gate) ([]Outcome, error) {
	before, homes := c.stages, make([]landing, 0, 8)
	for _, key := range keys {
		var home landing
		hash, outcome := c.hash(key), Present
		if !onlyNew || !c.contains(hash) {
			var err error
			switch home, err = c.insert(hash, gate); {
			case err == nil:
				outcome = Added
			case errors.Is(err, ErrFull):
				outcome = NoRoom
			default:
				c.undo(keys, homes)
				c.stages = before
				return outcomes[:len(outcomes)-len(homes)], err
			}
		}
		outcomes, homes = append(outcomes, outcome), append(homes, home)
	}
	return outcomes, nil
}

// A landing is the free slot that an insertion filled, and the kicks that led there.
type landing struct {
	stage       *cuckooStage // nil if there was none
	slot, kicks int
}

// undo takes back the insertions of keys, the last first.
func (c *ScalableCuckoo) undo(keys []string, homes []landing) {
	for i, home := range slices.Backward(homes) {
		if s := home.stage; s != nil {
			bucket, mark := s.locate(c.hash(keys[i]))
			walkFrom(bucket, mark, s.slots).retrace(s, home.slot/s.slots, s.swap(home.slot, 0), home.kicks)
			c.length--
		}
	}
}

func (c *ScalableCuckoo) insert(hash uint64, gate Gate) (landing, error) {
	if len(c.stages) == 0 {
		return landing{}, ErrFull
	}
	for _, stage := range slices.Backward(c.stages) {
		if slot := stage.add(hash); slot >= 0 {
			c.length++
			return landing{stage, slot, 0}, nil
		}
	}
	last := c.stages[len(c.stages)-1]
	bucket, mark := last.locate(hash)
	slot, kicks := walkFrom(bucket, mark, last.slots).displace(last, bucket, mark, c.geometry.MaxKicks)
	if slot < 0 {
		if c.expansion == 0 || len(c.stages) == maxCuckooStages || len(last.marks) > maxSlots/c.expansion {
			return landing{}, ErrFull
		}
		if err := c.grow(last.buckets*c.expansion, gate); err != nil {
			return landing{}, err
		}
		last = c.stages[len(c.stages)-1]
		slot = last.add(hash)
	}
	c.length++
	return landing{last, slot, kicks}, nil
}

func (c *ScalableCuckoo) grow(buckets int, gate Gate) error {
	stage := &cuckooStage{buckets: buckets, slots: c.geometry.BucketSize}
	err := gate.ask(stage.footprint())
	if err == nil {
		stage.allocate()
		c.stages = append(slices.Clip(c.stages), stage) // a new array, which AddAll can drop
	}
	return err
}

func (c *ScalableCuckoo) hash(key string) uint64 { return xxh3.HashStringSeed(key, c.seed) }

// Contains reports whether key may be present. False is certain.
func (c *ScalableCuckoo) Contains(key string) bool { return c.contains(c.hash(key)) }

func (c *ScalableCuckoo) contains(hash uint64) bool {
	return slices.ContainsFunc(c.stages, func(stage *cuckooStage) bool { return stage.count(hash) > 0 })
}

// Count returns a number that is no less than the times that key is present.
func (c *ScalableCuckoo) Count(key string) (n int) {
	hash := c.hash(key)
	for _, stage := range c.stages {
		n += stage.count(hash)
	}
	return n
}

// Remove undoes one Add of key, and reports whether the key may have been present.
// Remove only keys that were added: removing a false positive loses another key.
func (c *ScalableCuckoo) Remove(key string) bool {
	hash := c.hash(key)
	for _, stage := range slices.Backward(c.stages) {
		if stage.remove(hash) {
			c.length, c.removed = max(c.length-1, 0), c.removed+1
			return true
		}
	}
	return false
}

// Len returns the number of fingerprints held.
func (c *ScalableCuckoo) Len() int { return c.length }

// Removed returns the number of calls to Remove that returned true.
func (c *ScalableCuckoo) Removed() int { return c.removed }

// Stages returns the number of stages.
func (c *ScalableCuckoo) Stages() int { return len(c.stages) }

// Buckets returns the number of buckets in the first stage.
func (c *ScalableCuckoo) Buckets() int {
	if len(c.stages) == 0 {
		return 0
	}
	return c.stages[0].buckets
}

// Geometry returns what c was made with.
func (c *ScalableCuckoo) Geometry() Geometry { return c.geometry }

// Expansion returns the factor of [WithExpansion], after rounding.
func (c *ScalableCuckoo) Expansion() int { return c.expansion }

// Clone returns an independent copy.
func (c *ScalableCuckoo) Clone() *ScalableCuckoo {
	clone := *c
	clone.stages = slices.Clone(c.stages)
	for i, stage := range c.stages {
		clone.stages[i] = &cuckooStage{slices.Clone(stage.marks), stage.buckets, stage.slots}
	}
	return &clone
}

// MemoryUsage returns the heap bytes that c occupies.
func (c *ScalableCuckoo) MemoryUsage() int {
	total := footprint[ScalableCuckoo](nil) + mem.ScanSize(cap(c.stages)*mem.SizeOf[*cuckooStage]())
	for _, stage := range c.stages {
		total += stage.footprint()
	}
	return total
}
