package bloom

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
)

// Outline returns all of s but its tables, which [Scalable.ReadAt] gives.
func (s *Scalable) Outline() []byte { return s.marshal(kindScalableOutline) }

// Outline returns all of c but its tables, which [ScalableCuckoo.ReadAt] gives.
func (c *ScalableCuckoo) Outline() []byte { return c.marshal(kindCuckooOutline) }

// LoadOutline makes s the filter that was outlined, with blank tables for [Scalable.WriteAt] to fill.
// A few bytes can describe gigabytes, so it asks the gate first. After an error s is unchanged.
func (s *Scalable) LoadOutline(data []byte, gate Gate) error {
	var outline Scalable
	if err := decode(&outline, data, kindScalableOutline, (*decoder).scalable); err != nil {
		return err
	}
	if err := askFor(gate, outline.stages, (*Filter).MemoryUsage); err != nil {
		return err
	}
	for _, stage := range outline.stages {
		stage.table = make([]uint64, stage.shape.words())
	}
	*s = outline
	return nil
}

// LoadOutline is [Scalable.LoadOutline] for a cuckoo filter.
func (c *ScalableCuckoo) LoadOutline(data []byte, gate Gate) error {
	var outline ScalableCuckoo
	if err := decode(&outline, data, kindCuckooOutline, (*decoder).scalableCuckoo); err != nil {
		return err
	}
	if err := askFor(gate, outline.stages, (*cuckooStage).footprint); err != nil {
		return err
	}
	for _, stage := range outline.stages {
		stage.allocate()
	}
	*c = outline
	return nil
}

func askFor[S any](gate Gate, stages []S, footprint func(S) int) error {
	total := 0
	for _, stage := range stages {
		if footprint(stage) > math.MaxInt-total {
			return fmt.Errorf("%w: larger than this machine can address", ErrCorrupt)
		}
		total += footprint(stage)
	}
	return gate.ask(total)
}

// TableBytes returns the length of the tables, end to end, as ReadAt and WriteAt see them.
func (s *Scalable) TableBytes() int64 { return totalBytes(s.stages) }

// ReadAt implements [io.ReaderAt] for the tables.
func (s *Scalable) ReadAt(p []byte, offset int64) (int, error) { return readAt(s.stages, p, offset) }

// WriteAt implements [io.WriterAt] for the tables. Unless all of p fits, it writes nothing.
func (s *Scalable) WriteAt(p []byte, offset int64) (int, error) { return writeAt(s.stages, p, offset) }

// TableBytes returns the length of the tables, end to end, as ReadAt and WriteAt see them.
func (c *ScalableCuckoo) TableBytes() int64 { return totalBytes(c.stages) }

// ReadAt implements [io.ReaderAt] for the tables.
func (c *ScalableCuckoo) ReadAt(p []byte, offset int64) (int, error) {
	return readAt(c.stages, p, offset)
}

// WriteAt implements [io.WriterAt] for the tables. Unless all of p fits, it writes nothing.
func (c *ScalableCuckoo) WriteAt(p []byte, offset int64) (int, error) {
	return writeAt(c.stages, p, offset)
}

// A table is a stage seen as bytes. Read and write are given a range that lies inside it.
type table interface {
	size() int
	read(p []byte, at int)
	write(p []byte, at int)
}

func totalBytes[T table](tables []T) (total int64) {
	for _, t := range tables {
		total += int64(t.size())
	}
	return total
}

func readAt[T table](tables []T, p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, ErrRange
	}
	if n = span(tables, p, offset, T.read); n < len(p) {
		err = io.EOF
	}
	return n, err
}

func writeAt[T table](tables []T, p []byte, offset int64) (int, error) {
	if offset < 0 || offset > totalBytes(tables)-int64(len(p)) {
		return 0, ErrRange
	}
	return span(tables, p, offset, T.write), nil
}

// span hands each table its part of p, and returns how many bytes lay in any.
func span[T table](tables []T, p []byte, offset int64, move func(t T, p []byte, at int)) (n int) {
	for _, t := range tables {
		if size := int64(t.size()); offset >= size {
			offset -= size
			continue
		}
		part := p[n:][:min(len(p)-n, t.size()-int(offset))]
		move(t, part, int(offset))
		n, offset = n+len(part), 0
	}
	return n
}

func (s *cuckooStage) size() int              { return len(s.marks) }
func (s *cuckooStage) read(p []byte, at int)  { copy(p, s.marks[at:]) }
func (s *cuckooStage) write(p []byte, at int) { copy(s.marks[at:], p) }

func (f *Filter) size() int { return 8 * len(f.table) }

func (f *Filter) read(p []byte, at int) {
	for word := make([]byte, 8); len(p) > 0; {
		binary.LittleEndian.PutUint64(word, f.table[at/8])
		n := copy(p, word[at%8:])
		p, at = p[n:], at+n
	}
}

func (f *Filter) write(p []byte, at int) {
	for word := make([]byte, 8); len(p) > 0; {
		binary.LittleEndian.PutUint64(word, f.table[at/8])
		n := copy(word[at%8:], p)
		f.table[at/8] = binary.LittleEndian.Uint64(word)
		p, at = p[n:], at+n
	}
}
