package inspect

import (
	"fmt"
	"slices"

	"github.com/marrow/marrow/dict"
)

const bucketSlots = 8

// Dict draws a dictionary's buckets, and during a resize both arrays where it has got to.
// Keys and values are formatted as by [fmt.Sprint].
func Dict[K comparable, V any](d *dict.Dict[K, V]) Picture {
	return tablePicture(d.Excerpt(ends), func(slot dict.Slot) Cell {
		key, value, _ := d.At(slot)
		return Cell{Text: show(key, mostKey), Note: show(value, mostText)}
	})
}

// DictTable is [Dict] for a table. The function gives the key of an entry.
func DictTable[E any](t *dict.Table[E], key func(*E) string) Picture {
	return tablePicture(t.Excerpt(ends), func(slot dict.Slot) Cell { return Cell{Text: bare(key(t.At(slot)), mostKey)} })
}

func show[T any](v T, most int) string {
	switch v := any(v).(type) {
	case string:
		return bare(v, most)
	case []byte:
		return bare(string(v[:min(len(v), most+1)]), most)
	case struct{}:
		return ""
	}
	return bare(fmt.Sprint(v), most)
}

func tablePicture(l dict.Layout, entry func(dict.Slot) Cell) Picture {
	const legend = ": keys, with their tags below; ↑ spilled from a full bucket"
	p := Picture{Title: "dict", Facts: []Fact{fact("entries", l.Len), fact("buckets", l.Array.Len)}}
	if l.Array.Len == 0 {
		return p
	}
	if l.NextArray.Len == 0 {
		p.Facts = append(p.Facts, Fact{Name: "full", Value: percent(l.Len, l.Array.Len*bucketSlots)})
		if len(l.Buckets) < l.Array.Len {
			p.Figures = []Figure{Grid{loadsCaption(l), []GridRow{loads("buckets", l.Array)}}}
		}
		p.Figures = append(p.Figures, bucketRows("Buckets"+legend, l.Array, l.Buckets, 0, entry))
		return p
	}
	p.Facts[1].Value += " → " + number(l.NextArray.Len)
	p.Facts = append(p.Facts, Fact{Name: "rehashing", Value: count(l.Moved, "bucket") + " moved, " + percent(l.Moved, l.Array.Len)})
	// Two arrays share the room of one, so each loses the half that is further from the frontier.
	old, next := l.Buckets[:min(len(l.Buckets), ends/2+1)], l.Next
	if cut := len(next) - (ends/2 + 1); cut > 0 && len(next[cut]) > 0 {
		next, l.NextArray.First = next[cut:], l.NextArray.First+cut
	}
	p.Figures = []Figure{
		Grid{loadsCaption(l), []GridRow{loads("old", l.Array), loads("new", l.NextArray)}},
		bucketRows("Old array"+legend, l.Array, old, l.Moved, entry),
		bucketRows("New array", l.NextArray, next[:min(len(next), ends/2+1)], 0, entry),
	}
	return p
}

func loadsCaption(l dict.Layout) string {
	if max(l.Array.Len, l.NextArray.Len) > rowDots {
		return "How full the buckets are, at up to 64 evenly spaced places"
	}
	return "How full each bucket is"
}

func loads(label string, a dict.ArrayLayout) GridRow {
	return GridRow{label, mapped(a.Loads, func(n int) Dot { return Dot{Shade: float64(n) / bucketSlots} })}
}

func bucketRows(caption string, a dict.ArrayLayout, buckets []dict.BucketLayout, moved int, entry func(dict.Slot) Cell) Slots {
	rows := make([]Group, len(buckets))
	for i, b := range buckets {
		index := a.First + i
		rows[i] = Group{number(index), slices.Repeat([]Cell{{Tone: Spare}}, bucketSlots)}
		if index < moved {
			rows[i].Cells = []Cell{{Text: "moved", Tone: Spare}}
		}
		for k, e := range b {
			c, tag := entry(e.Slot), hex([]byte{e.Tag})
			if c.Tone = Data; e.Home != index {
				c.Tone, tag = Special, tag+"↑"
			}
			c.Note = Cell{Text: tag, Note: c.Note}.inline()
			rows[i].Cells[k] = c
		}
	}
	return Slots{caption, slices.Concat(gapRow(a.First), rows, gapRow(a.Len-a.First-len(rows)))}
}

func gapRow(n int) []Group {
	if n == 0 {
		return nil
	}
	return []Group{group("", gap(n))}
}
