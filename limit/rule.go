package limit

import (
	"cmp"
	"fmt"
	"math/bits"
	"time"
)

// Algorithm is a way to count. The numbers are stable.
type Algorithm uint8

const (
	// TokenBucket gives each key a bucket of Burst tokens, full at first, that gains Limit
	// tokens every Per, evenly.
	TokenBucket Algorithm = iota

	// FixedWindow admits Limit in a window of length Per, which opens at a key's first
	// admission after the last one closed. Twice the limit can pass around a window's end.
	FixedWindow

	// SlidingWindow admits at most Limit in any span of length Per. It remembers each
	// admission for that long.
	SlidingWindow
)

// String returns the algorithm's name.
func (a Algorithm) String() string {
	if a > SlidingWindow {
		return fmt.Sprintf("Algorithm(%d)", uint8(a))
	}
	return [...]string{"TokenBucket", "FixedWindow", "SlidingWindow"}[a]
}

// MaxPeriod is the longest Per, and the longest that an empty bucket may take to fill: about a century.
const MaxPeriod = 100 * 365 * 24 * time.Hour

// Rule is what a [Backend] enforces. The fields are those of [Options].
type Rule struct {
	Name      string
	Algorithm Algorithm
	Limit     int
	Per       time.Duration
	Burst     int
}

// Capacity returns the largest cost that can pass at once.
func (r Rule) Capacity() int { return cmp.Or(r.Burst, r.Limit) }

func (r Rule) check() error {
	switch {
	case r.Algorithm > SlidingWindow:
		return fmt.Errorf("limit: Algorithm %d is unknown", r.Algorithm)
	case r.Limit < 1:
		return fmt.Errorf("limit: Limit is %d, and must be at least 1", r.Limit)
	case r.Per <= 0 || r.Per > MaxPeriod:
		return fmt.Errorf("limit: Per is %v, and must be above 0 and at most 100 years", r.Per)
	case r.Burst < 0:
		return fmt.Errorf("limit: Burst is %d, and must not be negative", r.Burst)
	case r.Algorithm != TokenBucket && r.Capacity() != r.Limit:
		return fmt.Errorf("limit: Burst is for a TokenBucket, not a %v", r.Algorithm)
	case r.fillsTooSlowly():
		return fmt.Errorf("limit: a Burst of %d takes over 100 years to fill at %d per %v", r.Burst, r.Limit, r.Per)
	}
	return nil
}

func (r Rule) fillsTooSlowly() bool {
	hi, lo := bits.Mul64(uint64(r.Capacity()), uint64(r.Per))
	maxHi, maxLo := bits.Mul64(uint64(r.Limit), uint64(MaxPeriod))
	return hi > maxHi || hi == maxHi && lo > maxLo
}
