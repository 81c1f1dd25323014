package store

import (
	"github.com/marrow/marrow/internal/lcs"
	"github.com/marrow/marrow/internal/mem"
)

// ErrLCSTooLarge means that the lengths of two strings, each plus one, multiply to more than 2^27.
// That is Redis's limit: about 11,500 bytes each. It wraps [ErrInvalidArgument].
var ErrLCSTooLarge = invalid("the strings are too long for LCS")

// LCSQuery names two strings, and what to say of their longest common subsequence. A missing key is an empty string.
type LCSQuery struct {
	Key1, Key2 string

	// At most one of these two. With neither, the result has the subsequence itself.
	Len bool // only its length
	Idx bool // where its unbroken stretches lie

	MinMatchLen int64 // with Idx, leave out shorter stretches
}

// LCSMatch is the result of [DB.LCS].
type LCSMatch struct {
	MatchString string
	Matches     []LCSMatchedPosition // last first
	Len         int64
}

// LCSMatchedPosition is a stretch that two strings share.
type LCSMatchedPosition struct {
	Key1, Key2 LCSPosition
	MatchLen   int64
}

// LCSPosition is the offsets of a first and a last byte.
type LCSPosition struct{ Start, End int64 }

// LCS finds the longest common subsequence of two strings, and of several, the same as Redis.
// It takes a bit of memory, and a 64th of a step, for each pair of their bytes: see [ErrLCSTooLarge].
func (c *commands) LCS(q LCSQuery) (match LCSMatch, err error) {
	if q.Len && q.Idx {
		return match, invalid("Len and Idx exclude each other")
	}
	hashes := []uint64{c.engine.hash(q.Key1), c.engine.hash(q.Key2)}
	err = c.transactHashed([]string{q.Key1, q.Key2}, hashes, shared, func(c *commands) error {
		a, err := c.heldBytes(hashes[0], q.Key1)
		if err != nil {
			return err
		}
		b, err := c.heldBytes(hashes[1], q.Key2)
		if err != nil {
			return err
		}
		if !lcs.Fits(len(a), len(b)) {
			return ErrLCSTooLarge
		}
		match = q.answer(a, b)
		return nil
	})
	return match, err
}

func (q *LCSQuery) answer(a, b []byte) LCSMatch {
	if q.Len {
		return LCSMatch{Len: int64(lcs.Len(a, b))}
	}
	table := lcs.Solve(a, b)
	match := LCSMatch{Len: int64(table.Len())}
	if !q.Idx {
		match.MatchString = mem.String(table.Bytes())
		return match
	}
	for run := range table.Backward() {
		if a, b, n := int64(run.A), int64(run.B), int64(run.Len); n >= q.MinMatchLen {
			match.Matches = append(match.Matches, LCSMatchedPosition{LCSPosition{a, a + n - 1}, LCSPosition{b, b + n - 1}, n})
		}
	}
	return match
}
