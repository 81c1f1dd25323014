package object

import (
	"slices"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/quicklist"
	"github.com/marrow/marrow/sds"
	"github.com/marrow/marrow/zset"
)

// Layout describes the encoding that a value keeps to itself, for drawing. At most one field is set.
// A compact collection has none, since it lends its bytes; nor have streams and filters, which describe themselves.
type Layout struct {
	SDS       *sds.Layout
	Quicklist *quicklist.Layout
	Table     *TableLayout
	ZSet      *zset.Layout
}

// TableLayout describes a [Hashtable].
type TableLayout struct {
	dict.Layout
	Items map[dict.Slot]ItemLayout
}

// ItemLayout is a hash's field, or with only a key, a set's member.
type ItemLayout struct {
	Key, Value string
	Deadline   int64
}

// Excerpt returns the Excerpt of a value's encoding, in time that depends only on n.
func Excerpt(v Value, n int) (layout Layout) {
	switch v := v.(type) {
	case *String:
		if v.form == formRaw {
			layout.SDS = new(v.raw.Layout())
		}
	case *List:
		if v.quick != nil {
			layout.Quicklist = new(v.quick.Excerpt(n))
		}
	case *Hash:
		layout.Table = v.items.table.excerpt(n)
	case *Set:
		layout.Table = v.items.table.excerpt(n)
	case *ZSet:
		if v.big != nil {
			layout.ZSet = new(v.big.Excerpt(n))
		}
	}
	return layout
}

func (t *itemTable) excerpt(n int) *TableLayout {
	if t == nil {
		return nil
	}
	layout := &TableLayout{t.items.Excerpt(n), map[dict.Slot]ItemLayout{}}
	for _, e := range slices.Concat(slices.Concat(layout.Buckets, layout.Next)...) {
		it := *t.items.At(e.Slot)
		key, value := t.read(it)
		layout.Items[e.Slot] = ItemLayout{key, value, t.deadline(it)}
	}
	return layout
}
