package stream

import (
	"github.com/marrow/marrow/listpack"
)

// An entry's flags.
const (
	flagDeleted    = 1
	flagSameFields = 2
)

// oneByte is the highest number that a listpack stores as its own first byte, which its length then follows.
const oneByte = 1<<7 - 1

// node is one listpack of entries. All else in it could be read from the bytes.
type node struct {
	pack       listpack.List
	base, last ID // last may be deleted

	live, deleted, fields int32

	// Offsets of entries. Those before front are all deleted. Finger is where the last
	// change left off: consumers go through a node in order, so the next seek starts there.
	front, finger int32
}

// row is a decoded entry, still in its node.
type row struct {
	node           *node
	id             ID
	flags          int64
	pairs          int
	at, body, next listpack.Pos
}

func (r *row) isLive() bool { return r.flags&flagDeleted == 0 }

// end is the position after the last entry. Unlike listpack.End, it compares as such.
func (n *node) end() listpack.Pos { return listpack.Pos(n.pack.Size() - 1) }

func (n *node) int(p listpack.Pos) (int64, listpack.Pos) {
	if first := n.pack.Bytes()[p]; first <= oneByte {
		return int64(first), p + 2
	}
	e, next := n.pack.Read(p)
	value, _ := e.Int()
	return value, next
}

// names returns the position of the node's first field name.
func (n *node) names() listpack.Pos { return n.pack.Skip(n.pack.First(), 3) }

// read decodes the entry at p.
func (n *node) read(r *row, p listpack.Pos) {
	var ms, seq int64
	r.node, r.at, r.flags = n, p, int64(n.pack.Bytes()[p])
	ms, p = n.int(p + 2)
	seq, p = n.int(p)
	r.id = ID{n.base.Ms + uint64(ms), n.base.Seq + uint64(seq)}
	r.pairs = int(n.fields)
	elements := r.pairs
	if r.flags&flagSameFields == 0 {
		var pairs int64
		pairs, p = n.int(p)
		r.pairs, elements = int(pairs), 2*int(pairs)
	}
	r.body = p
	if r.next = n.pack.Skip(p, elements+1); r.next == listpack.End {
		r.next = n.end()
	}
}

// before returns the position of the entry that ends at p.
func (n *node) before(p listpack.Pos) listpack.Pos {
	p = n.pack.Prev(p)
	for elements, _ := n.int(p); elements > 0; elements-- {
		p = n.pack.Prev(p)
	}
	return p
}

// seek returns the position of the first entry from the front on that is not below id, or the end.
// It scans from the nearest of the front, the finger and the end, as far as IDs can tell, and decodes into r.
func (n *node) seek(r *row, id ID) listpack.Pos {
	low, high := listpack.Pos(n.front), n.end()
	if !n.base.Less(id) || low == high {
		return low
	}
	if n.last.Less(id) {
		return high
	}
	lowID, highID := n.base, n.last
	if n.read(r, listpack.Pos(max(n.front, n.finger))); r.id == id {
		return r.at
	} else if r.id.Less(id) {
		low, lowID = r.next, r.id
	} else {
		high, highID = r.at, r.id
	}
	if distance(id, highID).Less(distance(lowID, id)) {
		for ; low < high; high = r.at {
			if n.read(r, n.before(high)); r.id == id {
				return r.at
			} else if r.id.Less(id) {
				break
			}
		}
		return high
	}
	for ; low < high; low = r.next {
		if n.read(r, low); !r.id.Less(id) {
			break
		}
	}
	return low
}

// distance is a rough measure of the entries between two IDs.
func distance(from, to ID) ID {
	if from.Ms == to.Ms {
		return ID{0, to.Seq - from.Seq}
	}
	return ID{to.Ms - from.Ms, to.Seq}
}

// newNode returns a node for an entry that is about to be appended, with room for so many bytes in all.
func newNode(base ID, values []string, room int) *node {
	n := &node{base: base, fields: int32(len(values) / 2)}
	header := append(make([]listpack.Entry, 0, 16), listpack.OfInt(0), listpack.OfInt(0), listpack.OfInt(int64(n.fields)))
	for i := 0; i < len(values); i += 2 {
		header = append(header, listpack.Of(values[i]))
	}
	n.pack.Grow(room - listpack.EmptySize)
	n.pack.Splice(listpack.End, 0, append(header, listpack.OfInt(0))...)
	n.front = int32(n.end())
	return n
}

func (n *node) hasFields(values []string) bool {
	if len(values) != 2*int(n.fields) {
		return false
	}
	for i, p := 0, n.names(); i < len(values); i += 2 {
		var name listpack.Entry
		if name, p = n.pack.Read(p); name != listpack.Of(values[i]) {
			return false
		}
	}
	return true
}

func (n *node) append(id ID, values []string) {
	elements := append(make([]listpack.Entry, 0, 16), listpack.OfInt(flagSameFields),
		listpack.OfInt(int64(id.Ms-n.base.Ms)), listpack.OfInt(int64(id.Seq-n.base.Seq)))
	first, step := 1, 2
	if !n.hasFields(values) {
		elements[0], first, step = listpack.OfInt(0), 0, 1
		elements = append(elements, listpack.OfInt(int64(len(values)/2)))
	}
	for i := first; i < len(values); i += step {
		elements = append(elements, listpack.Of(values[i]))
	}
	n.pack.Splice(listpack.End, 0, append(elements, listpack.OfInt(int64(len(elements))))...)
	n.last = id
	n.live++
	n.recount()
}

// strike marks an entry deleted. [node.recount] must follow.
func (n *node) strike(r *row) {
	n.pack.Bytes()[r.at] |= flagDeleted // so small a number is its own first byte
	n.live--
	n.deleted++
}

// recount writes the counts to the header, and moves the front past deleted entries.
func (n *node) recount() {
	b, at := n.pack.Bytes(), n.pack.First()
	if max(n.live, n.deleted, int32(b[at]), int32(b[at+2])) <= oneByte {
		b[at], b[at+2] = byte(n.live), byte(n.deleted)
	} else {
		n.pack.Splice(at, 2, listpack.OfInt(int64(n.live)), listpack.OfInt(int64(n.deleted)))
		moved := int32(n.pack.Size() - len(b))
		n.front, n.finger, b = n.front+moved, n.finger+moved, n.pack.Bytes()
	}
	for r := (row{}); int(n.front) < len(b)-1 && b[n.front]&flagDeleted != 0; n.front = int32(r.next) {
		n.read(&r, listpack.Pos(n.front))
	}
}

func (n *node) memoryUsage() int { return sizeOf[node]("") + n.pack.MemoryUsage() }
