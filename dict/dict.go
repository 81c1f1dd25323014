package dict

import (
	"iter"
	"math/rand/v2"

	"github.com/marrow/marrow/internal/mem"
)

// Dict maps keys to values, which it keeps as given. A key must equal itself,
// which rules out NaN. The zero Dict is empty and ready to use.
type Dict[K comparable, V any] struct {
	table Table[pair[K, V]]
	hash  func(K) uint64
}

type pair[K comparable, V any] struct {
	value V // first, because a zero-size last field is padded
	key   K
}

// New returns an empty dictionary with a random seed, so that nobody can choose keys that collide.
func New[K comparable, V any]() *Dict[K, V] { return NewSeeded[K, V](rand.Uint64()) }

// NewSeeded is [New] with a given seed. With keys of type string, int, int64 or
// uint64, the same calls then give the same layout and order in every run.
func NewSeeded[K comparable, V any](seed uint64) *Dict[K, V] {
	hash := Hasher[K](seed)
	return &Dict[K, V]{hash: hash, table: NewTable(func(p *pair[K, V]) uint64 { return hash(p.key) })}
}

// Len returns the number of keys.
func (d *Dict[K, V]) Len() int { return d.table.Len() }

// MemoryUsage returns the heap bytes held, apart from what keys and values point to.
func (d *Dict[K, V]) MemoryUsage() int {
	return mem.Size(mem.SizeOf[Dict[K, V]]()) + d.table.MemoryUsage()
}

func (d *Dict[K, V]) find(hash uint64, key K) *pair[K, V] {
	if p, _ := d.table.Guess(hash); p == nil || p.key == key {
		return p
	}
	return d.table.Find(hash, func(p *pair[K, V]) bool { return p.key == key })
}

// Get returns the value of a key.
func (d *Dict[K, V]) Get(key K) (value V, ok bool) {
	if d.Len() == 0 {
		return value, false
	}
	if p := d.find(d.hash(key), key); p != nil {
		return p.value, true
	}
	return value, false
}

// Set stores a value, and reports whether the key is new.
func (d *Dict[K, V]) Set(key K, value V) bool {
	if d.hash == nil {
		*d = *New[K, V]()
	}
	hash := d.hash(key)
	if p := d.find(hash, key); p != nil {
		p.value = value
		d.table.Rehash()
		return false
	}
	d.table.Insert(hash, pair[K, V]{value, key})
	return true
}

// Delete removes a key, and reports whether it was there.
func (d *Dict[K, V]) Delete(key K) bool {
	if d.Len() == 0 {
		return false
	}
	_, ok := d.table.Delete(d.hash(key), func(p *pair[K, V]) bool { return p.key == key })
	return ok
}

// Scan is [Table.Scan] for keys and values. The visit function may change the
// dictionary; the few pairs of one call are collected before the first is visited.
func (d *Dict[K, V]) Scan(cursor uint64, visit func(key K, value V)) uint64 {
	batch := make([]pair[K, V], 0, chunkBuckets*bucketSize)
	next := d.table.Scan(cursor, func(p *pair[K, V]) { batch = append(batch, *p) })
	for _, p := range batch {
		visit(p.key, p.value)
	}
	return next
}

// All yields the pairs as [Dict.Scan] does, about a hundred at a time, so the loop body may change the dictionary.
func (d *Dict[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		const width = 4 * chunkBuckets // fewer jumps, and fewer keys to hash at a chunk's edges
		batch := make([]pair[K, V], 0, width*bucketSize)
		collect := func(p *pair[K, V]) { batch = append(batch, *p) }
		for cursor, more := uint64(0), true; more; batch, more = batch[:0], cursor != 0 {
			cursor = d.table.scan(cursor, width, collect)
			for i := range batch {
				if !yield(batch[i].key, batch[i].value) {
					return
				}
			}
		}
	}
}

// Random returns one pair, all being equally likely. A nil rng means the global source.
func (d *Dict[K, V]) Random(rng *rand.Rand) (key K, value V, ok bool) {
	if p, _ := d.table.Random(rng); p != nil {
		return p.key, p.value, true
	}
	return key, value, false
}
