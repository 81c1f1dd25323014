package dict

import "github.com/marrow/marrow/internal/excerpt"

// Layout describes a table's arrays, for drawing.
type Layout struct {
	// Buckets is the only array, or the old one during a resize.
	Buckets []BucketLayout
	// Next is the new array during a resize, and otherwise nil.
	Next []BucketLayout
	// Moved counts the leading Buckets that have been emptied into Next.
	Moved int
	// Len counts the entries of both.
	Len int
	// Array and NextArray sum up the two arrays.
	Array, NextArray ArrayLayout
}

// ArrayLayout sums up an array of buckets.
type ArrayLayout struct {
	Len   int   // buckets
	First int   // the bucket at which an excerpt starts
	Loads []int // the entries in each bucket, or if there are over 64, in 64 evenly spaced ones
}

// BucketLayout has an element for each entry of a bucket.
type BucketLayout []EntryLayout

// EntryLayout describes one entry.
type EntryLayout struct {
	Slot Slot // for [Table.At] or [Dict.At]
	Tag  byte
	Home int // the bucket where a search for it starts
}

// Layout describes the table as it is now, in O(n).
func (t *Table[E]) Layout() Layout { return t.Excerpt(excerpt.Whole) }

// Excerpt is [Table.Layout] for only n buckets of each array: the first, or those where a resize has got to.
func (t *Table[E]) Excerpt(n int) Layout {
	layout := Layout{Moved: t.moved, Len: t.len}
	layout.Array, layout.Buckets = t.layout(&t.main, t.moved-n/4, n)
	layout.NextArray, layout.Next = t.layout(&t.next, t.next.extent+n/4-n, n)
	return layout
}

func (t *Table[E]) layout(a *array[E], first, n int) (sum ArrayLayout, buckets []BucketLayout) {
	sum.Len = max(a.homes, a.extent)
	n = min(max(n, 0), sum.Len)
	sum.First = min(max(first, 0), sum.Len-n)
	for i := range n {
		buckets = append(buckets, t.bucketLayout(a, sum.First+i))
	}
	sum.Loads = make([]int, min(sum.Len, 64))
	for i := range sum.Loads {
		if b := a.at(int(int64(i) * int64(sum.Len) / int64(len(sum.Loads)))); b != nil {
			sum.Loads[i] = b.tags.len()
		}
	}
	return sum, buckets
}

func (t *Table[E]) bucketLayout(a *array[E], i int) (entries BucketLayout) {
	b := a.at(i)
	for k := 0; b != nil && k < b.tags.len(); k++ {
		home := a.home(position(t.hash(&b.entries[k])))
		entries = append(entries, EntryLayout{Slot: t.slotIn(a, SlotOf(i, k)), Tag: byte(b.tags.get(k)), Home: home})
	}
	return entries
}

// Layout describes the dictionary's table as it is now, in O(n).
func (d *Dict[K, V]) Layout() Layout { return d.table.Layout() }

// Excerpt is [Table.Excerpt] for the dictionary's table.
func (d *Dict[K, V]) Excerpt(n int) Layout { return d.table.Excerpt(n) }

// At returns the pair in a slot that a [Layout] names, until the next change.
func (d *Dict[K, V]) At(s Slot) (key K, value V, ok bool) {
	if p := d.table.At(s); p != nil {
		return p.key, p.value, true
	}
	return key, value, false
}
