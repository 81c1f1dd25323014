// Package tidy has a map for entries that come and go.
package tidy

import (
	"iter"
	"maps"
)

// mostKept is how many entries a map may have held, and still keep its memory when it is empty.
const mostKept = 64

// Map is a Go map that gives back the memory of a burst once it empties, which Go's own never do.
// The zero Map is ready to use. Callers synchronize access.
type Map[K comparable, V any] struct {
	entries map[K]*V
	grown   bool
}

// Len returns the number of entries.
func (m *Map[K, V]) Len() int { return len(m.entries) }

// Get returns nil for a missing key.
func (m *Map[K, V]) Get(key K) *V { return m.entries[key] }

// Put adds or replaces an entry.
func (m *Map[K, V]) Put(key K, value *V) {
	if m.entries == nil {
		m.entries = map[K]*V{}
	}
	m.entries[key] = value
	m.grown = m.grown || len(m.entries) > mostKept
}

// Delete removes a key, if it is there.
func (m *Map[K, V]) Delete(key K) {
	if delete(m.entries, key); m.grown && len(m.entries) == 0 {
		m.Clear()
	}
}

// Clear removes everything.
func (m *Map[K, V]) Clear() { *m = Map[K, V]{} }

// All yields the entries, which may be deleted meanwhile.
func (m *Map[K, V]) All() iter.Seq2[K, *V] { return maps.All(m.entries) }
