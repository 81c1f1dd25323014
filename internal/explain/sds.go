package explain

import (
	"strings"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/sds"
)

func teachSDS(l *Lesson) error {
	text := sds.New("bone")
	draw := func() inspect.Picture { return inspect.SDS(text) }

	s := l.step("The first append buys spare room")
	old := text.Layout()
	s.watch(draw, func() { text.Append(" marrow") })
	grown := text.Layout()
	s.Notice = english.Sprintf("A new string has a %d-byte header and no room to grow. An append moves it to a block with room for %d bytes "+
		"where it needs %d, under a %d-byte header that holds both numbers.", len(old.Header), grown.Cap, grown.Len, len(grown.Header))
	s.compare("Before", cost("Length", whole, old.Len), cost("Bytes held", whole, old.Allocated))
	s.compare("After", cost("Length", whole, grown.Len), cost("Bytes held", whole, grown.Allocated))

	s = l.step("The next append copies nothing")
	var moved copies
	s.watch(draw, func() { moved.watch(&text, func() { text.Append(" soup") }) })
	s.Notice = english.Sprintf("The header says where the string ends, so %d more bytes go straight into the spare room. "+
		"A C string would have to be searched for its closing zero, and then reallocated.", text.Len()-grown.Len)
	s.measure(cost("Allocations", whole, moved.blocks), cost("Bytes copied", whole, moved.bytes))

	sdsGrowth(l.step("Doubling makes appends cheap"))
	sdsHeaders(l.step("The header is the smallest that fits"))
	l.Redis = "The headers are Redis's, and so is the doubling. A very long string grows by a share of its length " +
		"where Redis adds a fixed amount, because Go must copy a block to grow it."
	return nil
}

// copies counts the times that a string has moved to a new block, and the bytes that went with it.
type copies struct{ blocks, bytes int }

func (c *copies) watch(s *sds.String, act func()) {
	old := s.Bytes()
	if act(); len(old) == 0 || &old[0] != &s.Bytes()[0] {
		c.blocks, c.bytes = c.blocks+1, c.bytes+len(old)
	}
}

func sdsGrowth(s *Step) {
	const appends, piece = 500, "0123456789abcdef"
	var roomy, tight sds.String
	var moves, tightMoves copies
	growth := inspect.Bars{Caption: "Capacity after each append that had to allocate"}
	for i := range appends {
		if moves.watch(&roomy, func() { roomy.Append(piece) }); moves.blocks > len(growth.Bars) {
			growth.Bars = append(growth.Bars, bar(english.Sprintf("append %d", i+1), float64(roomy.Cap()), whole))
		}
		tightMoves.watch(&tight, func() { tight.Append(piece) })
		tightMoves.watch(&tight, tight.Shrink)
	}
	s.show(picture("", growth))
	column := func(name string, c copies, text sds.String) {
		s.compare(name, cost("Allocations", whole, c.blocks), cost("Bytes copied", whole, c.bytes), cost("Bytes held", whole, text.MemoryUsage()))
	}
	column("Spare room kept", moves, roomy)
	column("Shrunk each time", tightMoves, tight)
	s.Notice = english.Sprintf("Of %d appends of %d bytes, %d allocate. Giving the spare room back after each one copies %.0f times as much.",
		appends, len(piece), moves.blocks, ratio(tightMoves.bytes, moves.bytes))
}

func sdsHeaders(s *Step) {
	for _, n := range []int{10, 100, 1000, 100_000} {
		layout := sds.New(strings.Repeat("x", n)).Layout()
		s.compare(layout.Kind.String(), cost("Length", whole, n), cost("Header bytes", whole, len(layout.Header)), cost("Bytes held", whole, layout.Allocated))
	}
	s.Notice = "Most strings are short, so the header's numbers are only as wide as the string needs. " +
		"The rest of what is held is the closing zero and the allocator's rounding."
}
