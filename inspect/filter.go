package inspect

import (
	"fmt"
	"slices"

	"github.com/marrow/marrow/bloom"
)

const shownBlocks = 4

// Bloom draws the bits of a filter's first blocks.
func Bloom(f *bloom.Filter) Picture { return bloomPicture("Bloom filter", f.Excerpt(shownBlocks)) }

// CountingBloom draws the counters of a filter's first blocks.
func CountingBloom(c *bloom.Counting) Picture {
	return bloomPicture("counting Bloom filter", c.Excerpt(shownBlocks))
}

func bloomPicture(title string, l bloom.Layout) Picture {
	return Picture{
		Title:   title,
		Facts:   []Fact{fact("blocks", l.Blocks), fact("words in a block", l.Width), fact("blocks for a key", l.Rounds), tableSize(l)},
		Figures: []Figure{blocks("A row is a word; a key takes one place in each word of its block", l)},
	}
}

func tableSize(l bloom.Layout) Fact {
	return Fact{Name: "size", Value: number(int64(l.Blocks)*int64(l.Width*l.CellBits*8)) + " bytes"}
}

func blocks(caption string, l bloom.Layout) Grid {
	const darkest = 4
	grid, shown := Grid{Caption: caption}, l.Blocks
	if shown > shownBlocks {
		shown = shownBlocks / 2
	}
	for r := range shown * l.Width {
		row := GridRow{Label: fmt.Sprintf("block %d.%d", r/l.Width, r%l.Width), Dots: make([]Dot, rowDots)}
		if r > 0 && r%l.Width == 0 && l.Width > 1 {
			grid.Rows = append(grid.Rows, GridRow{})
		}
		for i := range row.Dots {
			at := (r*rowDots + i) * l.CellBits
			value := l.Words[at/64] >> (at % 64) & (1<<l.CellBits - 1)
			row.Dots[i].Shade = min(float64(value)/float64(min(l.CellBits, darkest)), 1)
		}
		grid.Rows = append(grid.Rows, row)
	}
	if shown < l.Blocks {
		grid.Rows = append(grid.Rows, GridRow{Label: gap(l.Blocks-shown).Text + " blocks"})
	}
	return grid
}

// ScalableBloom draws a filter's stages, and the first bits of the last, which takes new keys.
func ScalableBloom(s *bloom.Scalable) Picture {
	l := s.Excerpt(shownBlocks)
	p := Picture{Title: "scalable Bloom filter", Facts: []Fact{
		fact("keys", s.Len()), fact("capacity", s.Capacity()), fact("stages", s.Stages()), fact("expansion", l.Expansion),
	}}
	if len(l.Stages) > 0 {
		p.Figures = []Figure{
			stages(mapped(l.Stages, func(stage bloom.Layout) int { return stage.Blocks }), l.Skipped, "block"),
			blocks("The last stage; a key takes one bit in each word of its block", l.Stages[len(l.Stages)-1]),
		}
	}
	return p
}

func stages(sizes []int, skipped int, noun string) Bars {
	bars := make([]Bar, len(sizes))
	for i, n := range sizes {
		bars[i] = Bar{Cell{Text: "stage " + number(indexOf(i, len(sizes), skipped)), Note: count(n, noun), Tone: Data}, float64(n)}
	}
	return Bars{Bars: withGap(bars, skipped, Bar{Cell: Cell{Note: gap(skipped).Text, Tone: Gap}})}
}

// Cuckoo draws the fingerprints in a filter's first buckets.
func Cuckoo(c *bloom.Cuckoo) Picture {
	l := c.Excerpt(ends)
	buckets := mapped(l.Buckets, func(b [4]uint64) []uint64 { return b[:] })
	return Picture{
		Title:   "cuckoo filter",
		Facts:   []Fact{fact("keys", c.Len()), fact("buckets", l.Len), {Name: "fingerprint", Value: count(l.FingerprintBits, "bit")}},
		Figures: []Figure{fingerprints("A key's fingerprint is in one of its two buckets", buckets, l.Len, l.FingerprintBits)},
	}
}

// ScalableCuckoo draws a filter's stages, and the first buckets of the last.
func ScalableCuckoo(c *bloom.ScalableCuckoo) Picture {
	l := c.Excerpt(ends)
	p := Picture{Title: "scalable cuckoo filter", Facts: []Fact{fact("keys", c.Len()), fact("stages", c.Stages()), fact("bucket size", l.BucketSize)}}
	if last := len(l.Stages) - 1; last >= 0 {
		buckets := slices.Collect(slices.Chunk(l.Stages[last], l.BucketSize))
		p.Figures = []Figure{
			stages(l.Buckets, l.Skipped, "bucket"),
			fingerprints("The last stage; a key's fingerprint is in one of its two buckets", buckets, l.Buckets[last], 8),
		}
	}
	return p
}

func fingerprints[F byte | uint64](caption string, buckets [][]F, total, bits int) Slots {
	rows := make([]Group, len(buckets))
	for i, b := range buckets {
		rows[i] = Group{number(i), mapped(b[:min(len(b), bucketSlots)], func(mark F) Cell {
			if mark == 0 {
				return Cell{Tone: Spare}
			}
			return Cell{Text: fmt.Sprintf("%0*x", (bits+3)/4, mark), Tone: Data}
		})}
		if len(b) > bucketSlots {
			rows[i].Cells = append(rows[i].Cells, Cell{Text: "+" + number(len(b)-bucketSlots), Tone: Gap})
		}
	}
	return Slots{caption, append(rows, gapRow(total-len(rows))...)}
}
