package object

import (
	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/listpack"
)

// A finder is [listpack.List.Lookup] for many keys.
type finder struct {
	pack  listpack.List
	arity int
	slots []uint32 // open addressing, at most half full: a position, or End; nil if it is not worth building
}

// finderRoom is how many slots a finder's user offers it on the stack.
const finderRoom = 64

// newFinder prepares for so many searches of a listpack.
func newFinder(pack listpack.List, arity, searches int, room *[finderRoom]uint32) finder {
	const fewest = 8
	f, n := finder{pack: pack, arity: arity}, pack.Len()/arity
	if searches < fewest || n < fewest {
		return f
	}
	if f.slots = room[:]; 2*n > finderRoom {
		f.slots = newTextIndex(n)
	}
	for p := pack.First(); p != listpack.End; {
		key, next := pack.Read(p)
		i := f.hash(key)
		for *f.slot(i) != 0 {
			i++
		}
		if *f.slot(i), p = uint32(p), next; arity > 1 {
			p = pack.Skip(p, arity-1)
		}
	}
	return f
}

func (f *finder) slot(i uint64) *uint32 { return &f.slots[i&uint64(len(f.slots)-1)] }

// hash looks at only a few bytes for a short list, where collisions cost no more than a plain search.
func (f *finder) hash(e listpack.Entry) uint64 {
	text, isText := e.View()
	switch n := len(text); {
	case !isText:
		number, _ := e.Int()
		return (uint64(number) ^ indexSeed) * 0x9e3779b97f4a7c15 >> 32
	case n >= 2 && len(f.slots) == finderRoom:
		return 3*uint64(text[n-1]) + 29*uint64(text[n-2]) + 7*uint64(text[0]) + 11*uint64(n)
	}
	return xxh3.HashStringSeed(text, indexSeed)
}

func (f *finder) find(key string) listpack.Pos {
	if f.slots == nil {
		return f.pack.Lookup(key, f.arity)
	}
	want := listpack.Of(key)
	for i := f.hash(want); ; i++ {
		if p := listpack.Pos(*f.slot(i)); p == listpack.End || f.pack.At(p) == want {
			return p
		}
	}
}
