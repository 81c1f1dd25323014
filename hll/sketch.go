package hll

import (
	"slices"

	"github.com/marrow/marrow/internal/mem"
)

// Sketch estimates how many distinct items were added to it. Copy one with [Sketch.Clone].
type Sketch struct {
	dense  *dense // nil while sparse
	sparse sparse
	cached int64 // kept when stale, because Redis's bytes keep it
	tally  tally
	fresh  bool
	high   bool // a register is above maxTallied, so the tally is of no use
}

// New returns an empty sketch.
func New() *Sketch { return new(Sketch) }

// Add records item. It reports whether a register changed, as PFADD does.
func (s *Sketch) Add(item string) bool { return s.AddBytes(mem.Bytes(item)) }

// AddBytes is [Sketch.Add] for an item held as bytes.
func (s *Sketch) AddBytes(item []byte) bool {
	index, value := split(murmur(item))
	if s.dense != nil && s.dense.get(index) >= value {
		return false // nearly every call on a large set, so it skips the call below
	}
	return s.raise(index, value)
}

// raise lifts a register to value, and reports whether it was lower.
func (s *Sketch) raise(index int, value uint8) bool {
	var after int
	var old uint8
	if s.dense != nil {
		old = s.dense.get(index)
	} else {
		after, old = s.sparse.find(index)
	}
	if old >= value {
		return false
	}
	s.note(old, value)
	s.fresh = false
	if s.dense == nil && value <= maxRunValue {
		r := run{uint16(index), 1, value}
		if old == 0 && s.sparse.fill(after, r) || old > 0 && s.sparse.cut(after-1, r) {
			return true
		}
	}
	s.promote()
	s.dense.set(index, value)
	return true
}

func (s *Sketch) note(old, value uint8) {
	s.tally += share(value) - share(old)
	s.high = s.high || value > maxTallied
}

func (s *Sketch) estimate() int64 {
	if s.high {
		return s.dense.histogram().estimate()
	}
	return s.tally.estimate()
}

// promote makes s dense.
func (s *Sketch) promote() {
	if s.dense != nil {
		return
	}
	s.dense = new(dense)
	for _, r := range s.sparse.runs {
		for index := int(r.start); index < r.end(); index++ {
			s.dense.set(index, r.value)
		}
	}
	s.sparse = sparse{}
}

// Count returns the estimated number of distinct items. Like PFCOUNT it is a write: it stores
// the result, which shows in [Sketch.Bytes]. Readers that share a lock call [Count].
func (s *Sketch) Count() int64 {
	if !s.fresh {
		s.cached, s.fresh = s.estimate(), true
	}
	return s.cached
}

// Count returns the estimated number of distinct items in all the sketches together, as
// PFCOUNT of several keys does. It changes none of them. A nil sketch is empty.
func Count(sketches ...*Sketch) int64 {
	if len(sketches) == 1 && sketches[0] != nil {
		return sketches[0].estimate()
	}
	var all Union
	all.absorb(sketches)
	return all.Count()
}

// Merge adds the items of the others to s, as PFMERGE does. The result is dense if any of them
// is. A nil sketch is empty.
func (s *Sketch) Merge(others ...*Sketch) {
	var all Union
	if all.absorb(others); all.anyDense {
		s.promote()
	}
	for index, value := range all.highest().raised() {
		s.raise(index, value)
	}
	s.fresh = false
}

// Clear empties s and frees its registers.
func (s *Sketch) Clear() { *s = Sketch{} }

// Clone returns an independent copy.
func (s *Sketch) Clone() *Sketch {
	clone := *s
	clone.sparse.runs = slices.Clone(s.sparse.runs)
	if s.dense != nil {
		clone.dense = new(*s.dense)
	}
	return &clone
}

// MemoryUsage returns the heap bytes that s occupies.
func (s *Sketch) MemoryUsage() int {
	payload := cap(s.sparse.runs) * mem.SizeOf[run]()
	if s.dense != nil {
		payload = denseSize
	}
	return mem.ScanSize(mem.SizeOf[Sketch]()) + mem.Size(payload)
}
