package stream

import "github.com/marrow/marrow/rax"

// index is a radix tree keyed by ID. Absence is the zero value.
type index[V any] struct{ rax.Tree[V] }

func (x *index[V]) set(id ID, value V) { x.Set(new(key).of(id), value) }

func (x *index[V]) delete(id ID) { x.Delete(new(key).of(id)) }

func (x *index[V]) ceiling(id ID) V {
	var k key
	_, value, _ := x.Ceiling(k[:], k.of(id))
	return value
}

func (x *index[V]) higher(id ID) V {
	var k key
	_, value, _ := x.Higher(k[:], k.of(id))
	return value
}

func (x *index[V]) floor(id ID) V {
	var k key
	_, value, _ := x.Floor(k[:], k.of(id))
	return value
}

func (x *index[V]) lower(id ID) V {
	var k key
	_, value, _ := x.Lower(k[:], k.of(id))
	return value
}
