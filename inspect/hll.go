package inspect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/marrow/marrow/hll"
	"github.com/marrow/marrow/internal/excerpt"
)

const (
	hllHeader = 16
	rowDots   = 64
)

// HLL draws a sketch's bytes in Redis's format, its registers, and how many hold each value.
func HLL(s *hll.Sketch) Picture { return hllPicture(s, s.Bytes()) }

func hllPicture(s *hll.Sketch, b hll.Packed) Picture {
	l := s.Layout()
	form, body, fold := "sparse", opcodes(b), rowDots
	caption := "All 16,384 registers; a dot is the highest of 64"
	if l.Dense {
		form, body, fold = "dense", denseGroups(b, l.Registers), 1
		caption = "The first 256 of 16,384 registers"
	}
	cached := "count " + strconv.FormatInt(l.Cached, 10)
	if l.Stale {
		cached = "count is stale"
	}
	header := group("header",
		Cell{Text: hex(b[:4]), Note: `"HYLL"`, Tone: Meta}, Cell{Text: hex(b[4:5]), Note: form, Tone: Meta},
		Cell{Text: hex(b[5:8]), Note: "unused", Tone: Spare}, Cell{Text: hex(b[8:hllHeader]), Note: cached, Tone: Meta})
	p := Picture{
		Title:   "HyperLogLog",
		Facts:   []Fact{{Name: "form", Value: form}, {Name: "estimate", Value: number(hll.Count(s))}, sizeFact("size", len(b))},
		Figures: []Figure{Strip{Groups: append([]Group{header}, body...)}, registerGrid(caption, l.Registers, fold)},
	}
	if bars := tally(l.Registers); len(bars.Bars) > 0 {
		p.Figures = append(p.Figures, bars)
	}
	return p
}

func opcodes(b hll.Packed) (groups []Group) {
	total := 0
	for range b.Ops() {
		total++
	}
	skipped := excerpt.Skipped(total, ends)
	i, at, register := 0, hllHeader, 0
	for op := range b.Ops() {
		if i < ends || i >= ends+skipped {
			c := Cell{Text: hex(b[at:][:op.Size]), Note: number(op.Registers) + " × " + number(int(op.Value)), Tone: Data}
			if op.Value == 0 {
				c.Tone = Plain
			}
			groups = append(groups, group("r"+strconv.Itoa(register), c))
		}
		i, at, register = i+1, at+op.Size, register+op.Registers
	}
	return withGap(groups, skipped, group("", gap(skipped)))
}

// denseGroups shows the first registers, of which three bytes hold four.
func denseGroups(b hll.Packed, registers []uint8) (groups []Group) {
	const shown = 6
	for i := range shown {
		values := strings.Join(mapped(registers[4*i:][:4], func(r uint8) string { return number(int(r)) }), " ")
		groups = append(groups, group("r"+strconv.Itoa(4*i), Cell{Text: hex(b[hllHeader+3*i:][:3]), Note: values, Tone: Data}))
	}
	return append(groups, group("", gap(len(registers)-4*shown)))
}

func registerGrid(caption string, registers []uint8, fold int) Grid {
	const rows, darkest = 4, 6
	grid := Grid{Caption: caption}
	for r := range rows {
		row := GridRow{Label: "r" + strconv.Itoa(r*rowDots*fold)}
		for some := range slices.Chunk(registers[r*rowDots*fold:][:rowDots*fold], fold) {
			row.Dots = append(row.Dots, Dot{Shade: min(float64(slices.Max(some))/darkest, 1)})
		}
		grid.Rows = append(grid.Rows, row)
	}
	return grid
}

func tally(registers []uint8) Bars {
	var counts [256]int
	for _, r := range registers {
		counts[r]++
	}
	bars := Bars{Caption: "Registers above zero, by value: one more than the longest run of zero bits seen"}
	for value, n := range counts {
		if value > 0 && n > 0 {
			bars.Bars = append(bars.Bars, Bar{Cell{Text: number(value), Note: number(n), Tone: Data}, float64(n)})
		}
	}
	return bars
}
