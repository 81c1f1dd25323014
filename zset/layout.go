package zset

import (
	"slices"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/excerpt"
	"github.com/marrow/marrow/skiplist"
)

// Layout describes both sides of a set, for drawing.
type Layout struct {
	Table   dict.Layout
	Members map[dict.Slot]string // the member in each of Table's slots
	List    skiplist.Layout
}

// Layout returns the set's present shape. It takes O(n) time.
func (s *Set) Layout() Layout { return s.Excerpt(excerpt.Whole) }

// Excerpt is [Set.Layout] with [dict.Table.Excerpt] and [skiplist.List.Excerpt].
func (s *Set) Excerpt(n int) Layout {
	layout := Layout{Table: s.table.Excerpt(n), Members: map[dict.Slot]string{}, List: s.list.Excerpt(n)}
	for _, e := range slices.Concat(slices.Concat(layout.Table.Buckets, layout.Table.Next)...) {
		layout.Members[e.Slot] = s.table.At(e.Slot).Member()
	}
	return layout
}
