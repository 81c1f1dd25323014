package bloom

import (
	"errors"
	"fmt"
	"math"
)

// MinRate is the lowest false-positive rate on offer. Below it, collisions of the
// 64-bit hash would outweigh the rate in a large filter.
const MinRate = 1e-9

// maxWords bounds one table.
const maxWords = min(16<<30, math.MaxInt/2) / 8

// Errors, for use with [errors.Is].
var (
	ErrCapacity     = errors.New("bloom: capacity out of range")
	ErrRate         = errors.New("bloom: false-positive rate out of range")
	ErrIncompatible = errors.New("bloom: filters differ in size or seed")
	ErrFull         = errors.New("bloom: no room for the key")
	ErrCorrupt      = errors.New("bloom: invalid encoding")
	ErrRange        = errors.New("bloom: bytes lie outside the tables")
)

// An Option changes how a filter is made.
type Option func(*settings)

type settings struct {
	seed      uint64
	expansion int
	gate      Gate
}

// MaxExpansion is the most times larger that a stage can be than the one before.
const MaxExpansion = 32768

// WithExpansion makes each stage of a [Scalable] or a [ScalableCuckoo] so many times larger than the
// one before; the default is 2. With 0 there is only ever one stage.
func WithExpansion(factor int) Option { return func(s *settings) { s.expansion = factor } }

// A Gate is asked before a [Scalable] or a [ScalableCuckoo] allocates so many more bytes, and
// forbids it by returning an error. The nil Gate allows everything.
type Gate func(bytes int) error

func (g Gate) ask(bytes int) error {
	if g == nil {
		return nil
	}
	return g(bytes)
}

// WithGate has a [Scalable] or a [ScalableCuckoo] ask before it allocates its first stage. The gate is not kept.
func WithGate(gate Gate) Option { return func(s *settings) { s.gate = gate } }

// WithSeed sets the hash seed. The default is 0, so that filters made apart can be joined.
// Use a secret seed when others choose the keys.
func WithSeed(seed uint64) Option { return func(s *settings) { s.seed = seed } }

// configure checks the arguments that every constructor takes.
func configure(capacity int, rate float64, options []Option) (settings, error) {
	s := settings{expansion: defaultExpansion}
	if capacity < 1 {
		return s, fmt.Errorf("%w: %d is below 1", ErrCapacity, capacity)
	}
	if !validRate(rate) {
		return s, fmt.Errorf("%w: %g is not in [%g, 1)", ErrRate, rate, MinRate)
	}
	for _, apply := range options {
		apply(&s)
	}
	if s.expansion < 0 || s.expansion > MaxExpansion {
		return s, fmt.Errorf("%w: an expansion of %d is not in [0, %d]", ErrCapacity, s.expansion, MaxExpansion)
	}
	return s, nil
}

func validRate(rate float64) bool { return rate >= MinRate && rate < 1 }

func errTooLarge(capacity int) error {
	return fmt.Errorf("%w: %d keys need more than %d MiB", ErrCapacity, capacity, maxWords>>17)
}
