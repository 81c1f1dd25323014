package hll

// Layout describes a [Sketch], for drawing.
type Layout struct {
	Dense     bool
	Size      int     // length of Bytes
	Cached    int64   // the last count taken
	Stale     bool    // whether the sketch was written since
	Registers []uint8 // all 16384
	Runs      []Run   // the non-zero runs of a sparse sketch
}

// Run is a stretch of equal registers that takes one byte of the sparse format.
type Run struct{ Start, Length, Value int }

// Layout returns a copy of s's state.
func (s *Sketch) Layout() Layout {
	var all Union
	all.absorb([]*Sketch{s})
	layout := Layout{Dense: s.dense != nil, Size: s.sparse.size(), Cached: s.cached, Stale: !s.fresh, Registers: all.highest().unpack()}
	if layout.Dense {
		layout.Size = headerSize + denseSize
	}
	for _, r := range s.sparse.runs {
		layout.Runs = append(layout.Runs, Run{int(r.start), int(r.length), int(r.value)})
	}
	return layout
}
