package object

import (
	"math"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/quicklist"
)

// List is a sequence of strings. It is one listpack until it outgrows
// [Config.ListMaxListpackSize], then a quicklist until it is down to one node of half that.
// Wherever a method takes an index, a negative one counts from the end: -1 is the last item.
// The zero List is empty, and follows [DefaultConfig].
type List struct {
	cfg    *Config
	packed listpack.List
	quick  *quicklist.List // nil while the items are in packed
}

var listSize = mem.ScanSize(mem.SizeOf[List]())

// NewList returns an empty list.
func NewList(cfg Config) *List { return &List{cfg: &cfg} }

// Wrap makes l a view of the result of [List.Packed], without copying or checking it. Nil gives an
// empty list. Changes use the spare capacity of packed, and leave it when it is too small or
// half unused.
func (l *List) Wrap(cfg *Config, packed []byte) {
	l.cfg, l.packed, l.quick = cfg, listpack.Wrap(packed), nil
}

// Type returns [TypeList].
func (l *List) Type() Type { return TypeList }

// Encoding returns [Listpack] or [Quicklist].
func (l *List) Encoding() Encoding {
	if l.quick != nil {
		return Quicklist
	}
	return Listpack
}

// Len returns the number of items.
func (l *List) Len() int {
	if l.quick != nil {
		return l.quick.Len()
	}
	return l.packed.Len()
}

// MemoryUsage returns the heap bytes that the list holds, apart from its Config.
func (l *List) MemoryUsage() int {
	if l.quick != nil {
		return listSize + l.quick.MemoryUsage()
	}
	return listSize + l.packed.MemoryUsage()
}

// Packed lends the listpack until the next change. It is nil for a quicklist.
func (l *List) Packed() []byte {
	if l.quick != nil {
		return nil
	}
	return l.packed.Bytes()
}

// Clone returns an independent copy in the same encoding.
func (l *List) Clone() *List {
	if l.quick != nil {
		return &List{cfg: l.cfg, quick: l.quick.Clone()}
	}
	return &List{cfg: l.cfg, packed: l.packed.Clone()}
}

func (l *List) fill() quicklist.Fill { return quicklist.Fill(l.cfg.orDefault().ListMaxListpackSize) }

// expect converts to a quicklist unless the listpack can take items. Like Redis, it counts
// only their text, so a listpack can pass its bound by their tags and backlens.
func (l *List) expect(items ...string) {
	if l.quick != nil {
		return
	}
	size := l.packed.Size()
	for _, item := range items {
		size += min(len(item), math.MaxInt-size)
	}
	// Empty items have no text to count, so their number needs a bound of its own.
	if n := l.packed.Len() + len(items); n >= math.MaxUint16 || !l.fill().Allows(n, size) {
		l.quick = quicklist.FromListpack(&l.packed, l.fill(), l.cfg.orDefault().ListCompressDepth)
		l.packed = listpack.List{}
	}
}

// repack converts back to a listpack. Waiting for half the bound keeps
// a list that hovers around the bound from converting on every change.
func (l *List) repack() {
	if l.quick == nil || l.quick.NodeCount() > 1 {
		return
	}
	items, ok := l.quick.Listpack()
	fill := l.fill()
	if ok && items.Len() <= fill.MaxLen()/2 && (fill >= 0 || items.Size() <= fill.MaxSize()/2) {
		l.packed, l.quick = items.Clone(), nil
	}
}
