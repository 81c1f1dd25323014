package stream

import (
	"iter"
	"math"
)

type direction bool

const (
	forward  direction = false
	backward direction = true
)

// Contains reports whether there is an entry with the ID.
func (s *Stream) Contains(id ID) bool { return s.find(new(row), id) != nil }

// Get returns the entry with the ID.
func (s *Stream) Get(id ID) (Entry, bool) { return only(s.Range(id, id, 1)) }

// First returns the entry with the lowest ID.
func (s *Stream) First() (Entry, bool) { return only(s.Range(ID{}, MaxID(), 1)) }

// Last returns the entry with the highest ID.
func (s *Stream) Last() (Entry, bool) { return only(s.RevRange(MaxID(), ID{}, 1)) }

func only(entries []Entry) (Entry, bool) {
	if len(entries) == 0 {
		return Entry{}, false
	}
	return entries[0], true
}

// Range returns up to count entries from start to end, both included. Count 0 is no limit, as everywhere in this package.
func (s *Stream) Range(start, end ID, count int) []Entry {
	var c collector
	s.collect(&c, start, end, orAll(count), forward)
	return c.entries
}

// RevRange is [Stream.Range] from the highest ID down.
func (s *Stream) RevRange(end, start ID, count int) []Entry {
	var c collector
	s.collect(&c, start, end, orAll(count), backward)
	return c.entries
}

func orAll(count int) int {
	if count <= 0 {
		return math.MaxInt
	}
	return count
}

// collect adds entries until c has count in all.
func (s *Stream) collect(c *collector, start, end ID, count int, dir direction) {
	if end.Less(start) {
		return
	}
	var n *node
	if dir == forward {
		n = s.nodeFrom(start)
	} else {
		n = s.nodeAt(end)
	}
	for ; n != nil && !end.Less(n.base) && !n.last.Less(start); n = s.step(n, dir) {
		from, to := n.seek(new(row), start), n.end()
		if end.Less(n.last) {
			after, _ := end.Next()
			to = n.seek(new(row), after)
		}
		if c.addSpan(n, from, to, count, dir); len(c.entries) >= count {
			return
		}
	}
}

// pageSize is how many entries an iterator copies out at a time.
const pageSize = 100

// All yields the entries in order. The loop body may change the stream, but may still be given entries that it has deleted.
func (s *Stream) All() iter.Seq[Entry] {
	return pages(ID{}, ID.Next, func(from ID) []Entry { return s.Range(from, MaxID(), pageSize) })
}

// Backward is [Stream.All] from the highest ID down.
func (s *Stream) Backward() iter.Seq[Entry] {
	return pages(MaxID(), ID.Prev, func(from ID) []Entry { return s.RevRange(from, ID{}, pageSize) })
}

func pages(first ID, beyond func(ID) (ID, bool), fetch func(from ID) []Entry) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for from, more := first, true; more; {
			page := fetch(from)
			for _, e := range page {
				if !yield(e) {
					return
				}
			}
			if len(page) == 0 {
				return
			}
			from, more = beyond(page[len(page)-1].ID)
		}
	}
}
