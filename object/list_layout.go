package object

import "github.com/marrow/marrow/quicklist"

// Nodes describes a list that is a quicklist. One that is a listpack has none.
func (l *List) Nodes() quicklist.Layout {
	if l.quick == nil {
		return quicklist.Layout{}
	}
	return l.quick.Layout()
}
