package stream

import (
	"math"

	"github.com/marrow/marrow/listpack"
)

// loadNode checks a node from outside, and returns a copy.
func loadNode(stored NodeSnapshot) (*node, error) {
	pack, err := listpack.FromBytes(stored.Listpack)
	if err != nil {
		return nil, corrupt("node %v: %w", stored.Base, err)
	}
	n := &node{pack: *pack, base: stored.Base}
	c := checker{pack: pack, at: pack.First(), left: int64(pack.Len())}
	live, deleted := c.count(), c.count()
	n.fields = int32(c.count())
	c.skip(int64(n.fields))
	c.within(0, 0)
	for n.front = int32(c.at); c.left > 0 && !c.failed; {
		n.loadEntry(&c)
	}
	if c.failed || live+deleted == 0 || live != int64(n.live) || deleted != int64(n.deleted) {
		return nil, corrupt("node %v does not hold entries in order", n.base)
	}
	n.recount()
	return n, nil
}

func (n *node) loadEntry(c *checker) {
	start := c.left
	flags := c.within(0, flagDeleted|flagSameFields)
	ms, seq := c.within(math.MinInt64, math.MaxInt64), c.within(math.MinInt64, math.MaxInt64)
	if flags&flagSameFields != 0 {
		c.skip(int64(n.fields))
	} else {
		c.skip(2 * c.count())
	}
	elements := start - c.left
	c.within(elements, elements)

	id := ID{n.base.Ms + uint64(ms), n.base.Seq + uint64(seq)}
	c.failed = c.failed || id.Less(n.base) || !n.last.Less(id)
	if n.last = id; flags&flagDeleted == 0 {
		n.live++
	} else {
		n.deleted++
	}
}

// checker walks a listpack that may not have a node's form.
type checker struct {
	pack   *listpack.List
	at     listpack.Pos
	left   int64 // elements
	failed bool
}

// within reads an integer that must lie between two others.
func (c *checker) within(low, high int64) int64 {
	e, next := c.pack.Read(c.at) // at the end, that is no integer
	c.at, c.left = next, max(c.left-1, 0)
	n, ok := e.Int()
	if !ok || n < low || n > high {
		c.failed = true
		return 0
	}
	return n
}

// count reads a number of things that are to follow.
func (c *checker) count() int64 { return c.within(0, c.left) }

func (c *checker) skip(n int64) {
	if n > c.left {
		c.failed, n = true, c.left
	}
	c.at, c.left = c.pack.Skip(c.at, int(n)), c.left-n
}
