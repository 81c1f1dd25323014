package bloom

import "slices"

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
}

// CuckooLayout describes a [Cuckoo] filter, for drawing.
type CuckooLayout struct {
	FingerprintBits int
	Buckets         [][4]uint64 // 0 is a free slot
}

// Layout returns a copy of f's state.
func (f *Filter) Layout() Layout { return f.shape.layout(1, f.table) }

// Layout returns a copy of c's state.
func (c *Counting) Layout() Layout { return c.shape.layout(counterBits, c.table) }

func (s shape) layout(cellBits int, table []uint64) Layout {
	return Layout{s.blocks, s.width, s.rounds, cellBits, slices.Clone(table)}
}

// Layout returns a copy of s's state.
func (s *Scalable) Layout() ScalableLayout {
	layout := ScalableLayout{FirstCapacity: s.first, Expansion: s.Expansion()}
	for _, stage := range s.stages {
		layout.Stages = append(layout.Stages, stage.Layout())
	}
	return layout
}

// Layout returns a copy of c's state.
func (c *Cuckoo) Layout() CuckooLayout {
	layout := CuckooLayout{c.printBits, make([][bucketSlots]uint64, c.buckets)}
	for slot := range c.slots() {
		layout.Buckets[slot/bucketSlots][slot%bucketSlots] = c.at(slot)
	}
	return layout
}

// ScalableCuckooLayout is the state of a [ScalableCuckoo], for drawing.
type ScalableCuckooLayout struct {
	BucketSize int
	Stages     [][]byte // a fingerprint for each slot; 0 is a free one
}

// Layout returns a copy of c's state.
func (c *ScalableCuckoo) Layout() ScalableCuckooLayout {
	layout := ScalableCuckooLayout{BucketSize: c.geometry.BucketSize}
	for _, stage := range c.stages {
		layout.Stages = append(layout.Stages, slices.Clone(stage.marks))
	}
	return layout
}
