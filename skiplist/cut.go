package skiplist

import "math"

// Cut is a place between two entries, at which a [Range] begins or ends.
// It is for applying a range to a sorted sequence of your own: see [Range.Resolve].
type Cut struct {
	member     string
	score      float64
	edge       edge
	byScore    bool
	byMember   bool
	afterEqual bool // entries equal to the bound lie below the cut
}

// CutAt returns the place just before an entry with this member and score.
func CutAt(member string, score float64) Cut {
	return Cut{member: member, score: score, edge: inclusive, byScore: true, byMember: true}
}

// Above reports whether c lies above an entry. It asks only for the parts of the entry that it needs.
func (c *Cut) Above(member func() string, score func() float64) bool {
	// This must stay small enough to inline, or the two functions would escape.
	if c.byScore {
		if s := score(); s != c.score {
			return s < c.score
		}
	}
	if c.byMember {
		m := member()
		return m < c.member || c.afterEqual && m == c.member
	}
	return c.afterEqual
}

// rank returns the number of entries below c, or open if c is no bound at all.
func (c *Cut) rank(open, n int, countBelow func(Cut) int) int {
	switch c.edge {
	case unbounded:
		return open
	case lowest:
		return 0
	case highest:
		return n
	}
	switch {
	case c.byMember:
	case c.afterEqual && c.score > math.MaxFloat64:
		return n
	case !c.afterEqual && c.score < -math.MaxFloat64:
		return 0
	}
	return countBelow(*c)
}
