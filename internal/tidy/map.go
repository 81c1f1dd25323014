// Package tidy has a map for entries that come and go.
package tidy

import "iter"

// mostKept is how many entries a map may have held, and still keep its memory when it is empty.
const mostKept = 64

// Map is a Go map that gives back the memory of a burst once it empties, which Go's own never do.
// One entry lies outside it, so a Map that holds no more than one at a time hashes nothing.
// The zero Map is ready to use. Callers synchronize access.
type Map[K comparable, V any] struct {
	loneKey K
	lone    *V // nil if that place is free
	entries map[K]*V
	grown   bool
}

// Len returns the number of entries.
func (m *Map[K, V]) Len() int {
	if m.lone != nil {
		return len(m.entries) + 1
	}
	return len(m.entries)
}

// Get returns nil for a missing key.
func (m *Map[K, V]) Get(key K) *V {
	if m.lone != nil && m.loneKey == key {
		return m.lone
	}
	return m.entries[key]
}

// Add adds an entry, whose key is missing and whose value is not nil.
func (m *Map[K, V]) Add(key K, value *V) {
	if m.lone == nil {
		m.loneKey, m.lone = key, value
		return
	}
	if m.entries == nil {
		m.entries = map[K]*V{}
	}
	m.entries[key] = value
	m.grown = m.grown || len(m.entries) > mostKept
}

// Delete removes a key, if it is there.
func (m *Map[K, V]) Delete(key K) {
	if m.lone != nil && m.loneKey == key {
		m.loneKey, m.lone = *new(K), nil
	} else if delete(m.entries, key); m.grown && len(m.entries) == 0 {
		m.entries, m.grown = nil, false
	}
}

// Clear removes everything.
func (m *Map[K, V]) Clear() { *m = Map[K, V]{} }

// All yields the entries, which may be deleted meanwhile.
func (m *Map[K, V]) All() iter.Seq2[K, *V] {
	return func(yield func(K, *V) bool) {
		if m.lone != nil && !yield(m.loneKey, m.lone) {
			return
		}
		for key, value := range m.entries {
			if !yield(key, value) {
				return
			}
		}
	}
}
