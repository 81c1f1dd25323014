package rax

import (
	"iter"

	"github.com/marrow/marrow/internal/mem"
)

// keyRoom is the longest key that an iterator holds on its stack.
const keyRoom = 64

// All yields the keys and values in order. Each step of an iterator seeks
// the key after its last, so the loop body may change the tree.
func (t *Tree[V]) All() iter.Seq2[string, V] { return t.From("") }

// From is [Tree.All] for the keys that are not below the given one.
func (t *Tree[V]) From(start string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		key, value, ok := t.Ceiling(make([]byte, 0, keyRoom), start)
		for ok && yield(string(key), value) {
			key, value, ok = t.Higher(key, mem.String(key))
		}
	}
}

// Values is [Tree.All] without the cost of copying the keys.
func (t *Tree[V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		key, value, ok := t.First(make([]byte, 0, keyRoom))
		for ok && yield(value) {
			key, value, ok = t.Higher(key, mem.String(key))
		}
	}
}

// Backward is [Tree.All] from the highest key down.
func (t *Tree[V]) Backward() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		key, value, ok := t.Last(make([]byte, 0, keyRoom))
		for ok && yield(string(key), value) {
			key, value, ok = t.Lower(key, mem.String(key))
		}
	}
}
