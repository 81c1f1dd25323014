package bloom

import (
	"errors"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/internal/mem"
)

const (
	// Each stage has this share of the rate of the one before, so that all of them
	// together stay within the asked rate.
	tightening = 0.8

	// So many stages of one size would tighten the rate below anything that a hash can deliver.
	leastRate = 1e-15
	maxStages = 1024

	defaultCapacity  = 1024
	defaultRate      = 0.01
	defaultExpansion = 2
)

// Scalable is a Bloom filter for when the number of keys is unknown. It is a chain of up to 1024
// stages: when one is full it adds another of twice the capacity (see [WithExpansion]) and a lower
// rate. A lookup asks each stage, so a good first guess makes it faster. It has no Union, because
// joined stages would be overfull.
//
// The zero Scalable is empty, with a first capacity of 1024 and a rate of 1%.
type Scalable struct {
	stages      []*Filter
	first, last int // capacities of the first stage and the last
	room        int // of all stages together
	expansion   int
	rate        float64
	length      int
	seed        uint64
}

// NewScalable returns a filter with room for capacity keys at first. Its false-positive rate
// stays within rate for as long as it can grow.
func NewScalable(capacity int, rate float64, options ...Option) (*Scalable, error) {
	set, err := configure(capacity, rate, options)
	if err != nil {
		return nil, err
	}
	s := &Scalable{first: capacity, rate: rate, seed: set.seed, expansion: set.expansion}
	if err := s.grow(set.gate); err != nil {
		return nil, err
	}
	return s, nil
}

// Add records key. It reports whether the key was certainly new.
func (s *Scalable) Add(key string) bool {
	hash := xxh3.HashStringSeed(key, s.seed)
	if s.contains(hash) {
		return false
	}
	if s.length == s.room {
		_ = s.grow(nil) // if it cannot, overfilling the last stage loses no key
	}
	s.length++
	return s.stages[len(s.stages)-1].add(hash)
}

// AddAll is [Scalable.Add] for several keys, and appends its results to added. Rather than
// overfill a filter that cannot grow, it stops at that key with [ErrFull]. The gate may return
// ErrFull to the same effect; after any other error from it, s is unchanged.
func (s *Scalable) AddAll(added []bool, keys []string, gate Gate) ([]bool, error) {
	grown := *s
	if len(keys) > s.room-s.length {
		if err := grown.growFor(keys, gate); err != nil {
			return added, err
		}
	}
	for _, key := range keys {
		hash := xxh3.HashStringSeed(key, s.seed)
		isNew := !s.contains(hash)
		if isNew {
			if s.length >= s.room && !s.advance(&grown) {
				return added, ErrFull
			}
			s.length++
			s.stages[len(s.stages)-1].add(hash)
		}
		added = append(added, isNew)
	}
	return added, nil
}

// growFor adds as many of the stages that the keys may need as it can.
func (s *Scalable) growFor(keys []string, gate Gate) error {
	length := s.length
	for _, key := range keys {
		if !s.Contains(key) {
			length++
		}
	}
	for s.stages = slices.Clip(s.stages); length > max(s.room, s.length); {
		if err := s.grow(gate); errors.Is(err, ErrFull) || errors.Is(err, ErrCapacity) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// advance takes one more stage from a copy of s that has grown, if it has one.
func (s *Scalable) advance(grown *Scalable) bool {
	if len(grown.stages) == len(s.stages) {
		return false
	}
	s.first, s.rate, s.expansion = grown.first, grown.rate, grown.expansion
	s.push(grown.stages[len(s.stages)])
	return true
}

// Contains reports whether key may have been added. False is certain.
func (s *Scalable) Contains(key string) bool { return s.contains(xxh3.HashStringSeed(key, s.seed)) }

// contains starts with the last stage, which is the largest.
func (s *Scalable) contains(hash uint64) bool {
	for _, stage := range slices.Backward(s.stages) {
		if stage.contains(hash) {
			return true
		}
	}
	return false
}

// nextCapacity returns that of a further stage, and false if there can be none.
func (s *Scalable) nextCapacity() (int, bool) {
	if s.last == 0 {
		return s.first, true
	}
	return s.last * s.expansion, s.expansion > 0 && s.last <= (math.MaxInt-s.room)/s.expansion
}

func (s *Scalable) grow(gate Gate) error {
	if s.first == 0 {
		s.first, s.rate, s.expansion = defaultCapacity, defaultRate, defaultExpansion
	}
	capacity, ok := s.nextCapacity()
	if !ok || len(s.stages) == maxStages {
		return ErrFull
	}
	rate := s.rate
	if s.expansion > 0 {
		rate = max(rate*(1-tightening)*math.Pow(tightening, float64(len(s.stages))), leastRate)
	}
	shape, err := plan(capacity, rate, maxWords)
	if err == nil {
		err = gate.ask(shape.footprint())
	}
	if err == nil {
		s.push(shape.filter(s.seed))
	}
	return err
}

func (s *Scalable) push(stage *Filter) {
	s.last, _ = s.nextCapacity()
	s.stages, s.room = append(s.stages, stage), s.room+s.last
}

// Capacity returns how many keys the present stages are for.
func (s *Scalable) Capacity() int { return s.room }

// Stages returns the number of stages.
func (s *Scalable) Stages() int { return len(s.stages) }

// Expansion returns the factor of [WithExpansion].
func (s *Scalable) Expansion() int {
	if s.first == 0 {
		return defaultExpansion
	}
	return s.expansion
}

// Len returns the number of calls to Add that returned true.
func (s *Scalable) Len() int { return s.length }

// Clear forgets every key and frees all stages but the first.
func (s *Scalable) Clear() {
	if len(s.stages) > 0 {
		s.stages, s.length, s.last, s.room = []*Filter{s.stages[0]}, 0, s.first, s.first
		s.stages[0].Clear()
	}
}

// Clone returns an independent copy.
func (s *Scalable) Clone() *Scalable {
	clone := *s
	clone.stages = make([]*Filter, len(s.stages))
	for i, stage := range s.stages {
		clone.stages[i] = stage.Clone()
	}
	return &clone
}

// MemoryUsage returns the heap bytes that s occupies.
func (s *Scalable) MemoryUsage() int {
	total := footprint[Scalable](nil) + mem.ScanSize(cap(s.stages)*mem.SizeOf[*Filter]())
	for _, stage := range s.stages {
		total += stage.MemoryUsage()
	}
	return total
}
