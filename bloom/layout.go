package bloom

import (
	"slices"

	"github.com/marrow/marrow/internal/excerpt"
)

// Layout describes a [Filter] or a [Counting] filter, for drawing.
type Layout struct {
	Blocks   int      // blocks in the table
	Width    int      // words of 64 cells in a block; a key uses one cell of each
	Rounds   int      // blocks that a key uses
	CellBits int      // 1, or 4 for counters
	Words    []uint64 // a copy of the cells, lowest bits first
}

// ScalableLayout describes a [Scalable] filter, for drawing.
type ScalableLayout struct {
	FirstCapacity int
	Expansion     int // each later stage has so many times the capacity of the one before
	Stages        []Layout
	Skipped       int // stages that an excerpt leaves out of the middle
}

// CuckooLayout describes a [Cuckoo] filter, for drawing.
type CuckooLayout struct {
	FingerprintBits int
	Buckets         [][4]uint64 // 0 is a free slot
	Len             int         // buckets in the table
}

// ScalableCuckooLayout describes a [ScalableCuckoo], for drawing.
type ScalableCuckooLayout struct {
	BucketSize int
	Stages     [][]byte // a fingerprint for each slot; 0 is a free one
	Buckets    []int    // in each of Stages
	Skipped    int      // stages that an excerpt leaves out of the middle
}

// Layout returns a copy of f's state.
func (f *Filter) Layout() Layout { return f.Excerpt(excerpt.Whole) }

// Excerpt is [Filter.Layout] with the words of only the first n blocks.
func (f *Filter) Excerpt(n int) Layout { return f.shape.layout(1, f.table, n) }

// Layout returns a copy of c's state.
func (c *Counting) Layout() Layout { return c.Excerpt(excerpt.Whole) }

// Excerpt is [Counting.Layout] with the words of only the first n blocks.
func (c *Counting) Excerpt(n int) Layout { return c.shape.layout(counterBits, c.table, n) }

func (s shape) layout(cellBits int, table []uint64, n int) Layout {
	return Layout{s.blocks, s.width, s.rounds, cellBits, slices.Clone(table[:upTo(n, s.blocks)*s.width*cellBits])}
}

func upTo(n, most int) int { return min(max(n, 0), most) }

// Layout returns a copy of s's state.
func (s *Scalable) Layout() ScalableLayout { return s.Excerpt(excerpt.Whole) }

// Excerpt is [Scalable.Layout] for only the first and last n stages, and n blocks of each.
func (s *Scalable) Excerpt(n int) ScalableLayout {
	layout := ScalableLayout{FirstCapacity: s.first, Expansion: s.Expansion(), Skipped: excerpt.Skipped(len(s.stages), n)}
	for i := range excerpt.Indexes(len(s.stages), n) {
		layout.Stages = append(layout.Stages, s.stages[i].Excerpt(n))
	}
	return layout
}

// Layout returns a copy of c's state.
func (c *Cuckoo) Layout() CuckooLayout { return c.Excerpt(excerpt.Whole) }

// Excerpt is [Cuckoo.Layout] for only the first n buckets.
func (c *Cuckoo) Excerpt(n int) CuckooLayout {
	layout := CuckooLayout{c.printBits, make([][bucketSlots]uint64, upTo(n, c.buckets)), c.buckets}
	for slot := range len(layout.Buckets) * bucketSlots {
		layout.Buckets[slot/bucketSlots][slot%bucketSlots] = c.at(slot)
	}
	return layout
}

// Layout returns a copy of c's state.
func (c *ScalableCuckoo) Layout() ScalableCuckooLayout { return c.Excerpt(excerpt.Whole) }

// Excerpt is [ScalableCuckoo.Layout] for only the first and last n stages, and n buckets of each.
func (c *ScalableCuckoo) Excerpt(n int) ScalableCuckooLayout {
	layout := ScalableCuckooLayout{BucketSize: c.geometry.BucketSize, Skipped: excerpt.Skipped(len(c.stages), n)}
	for i := range excerpt.Indexes(len(c.stages), n) {
		stage := c.stages[i]
		layout.Stages = append(layout.Stages, slices.Clone(stage.marks[:upTo(n, stage.buckets)*stage.slots]))
		layout.Buckets = append(layout.Buckets, stage.buckets)
	}
	return layout
}
