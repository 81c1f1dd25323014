package stream

import (
	"slices"

	"github.com/marrow/marrow/internal/mem"
)

// pendingList holds pending entries in order of ID, in a chain of sorted blocks. Entries mostly come
// at the end and leave near the start, and those two blocks are found without the tree.
// It must not be copied once in use.
type pendingList struct {
	first  block
	last   *block         // nil until there is a second
	later  *index[*block] // all but the first by base, or nil if there are none
	length int
	bytes  int
}

// A block holds the IDs from its base up to that of the next. Only the last can be empty.
type block struct {
	slots      []slot
	base       ID
	prev, next *block
}

type slot struct {
	id ID // here, so that a search follows no pointers
	*pending
}

const (
	blockSlots = 42 // which fill 1 KiB
	mergeAt    = blockSlots * 3 / 4
)

func slotsSize(n int) int { return mem.ScanSize(n * mem.SizeOf[slot]()) }

var blockSize = sizeOf[block]("") + slotsSize(blockSlots)

func (l *pendingList) Len() int { return l.length }

func (l *pendingList) MemoryUsage() int {
	if l.later == nil {
		return l.bytes
	}
	return l.bytes + treeSize(&l.later.Tree)
}

// seek returns the place of an ID: its block, and the first slot there that is not below it.
func (l *pendingList) seek(id ID) (b *block, i int, found bool) {
	switch b = &l.first; {
	case b.next == nil || id.Less(b.next.base):
	case !id.Less(l.last.base):
		b = l.last
	default:
		b = l.later.floor(id)
	}
	slots := b.slots
	if n := len(slots); n == 0 || slots[n-1].id.Less(id) {
		return b, n, false
	}
	for end := len(slots) - 1; i < end; {
		if middle := (i + end) / 2; slots[middle].id.Less(id) {
			i = middle + 1
		} else {
			end = middle
		}
	}
	return b, i, slots[i].id == id
}

func (l *pendingList) get(id ID) *pending {
	if b, i, found := l.seek(id); found {
		return b.slots[i].pending
	}
	return nil
}

// highest returns the last entry of a list that has any.
func (l *pendingList) highest() *pending {
	b, i, found := l.seek(MaxID())
	if found {
		i++
	} else if i == 0 {
		b, i = b.prev, len(b.prev.slots)
	}
	return b.slots[i-1].pending
}

// from visits the entries that are not below start, until visit returns false. Visit may change the list.
func (l *pendingList) from(start ID, visit func(*pending) bool) {
	for b, i, _ := l.seek(start); b != nil; {
		if i == len(b.slots) {
			b, i = b.next, 0
			continue
		}
		s := b.slots[i]
		if !visit(s.pending) {
			return
		}
		stays := i < len(b.slots) && b.slots[i].id == s.id
		if !stays {
			b, i, stays = l.seek(s.id)
		}
		if stays {
			i++
		}
	}
}

func (l *pendingList) all(visit func(*pending) bool) { l.from(ID{}, visit) }

// add inserts an entry whose ID is not there.
func (l *pendingList) add(p *pending) {
	b, i, _ := l.seek(p.id)
	switch n := len(b.slots); {
	case n < cap(b.slots):
	case n < blockSlots:
		l.resizeFirst(min(max(2*n, 2), blockSlots))
	case i == n && b.next == nil: // rising IDs fill their blocks
		b, i = l.split(b, n, p.id), 0
	default:
		if right := l.split(b, n/2, b.slots[n/2].id); i > n/2 {
			b, i = right, i-n/2
		}
	}
	b.slots = b.slots[:len(b.slots)+1]
	copy(b.slots[i+1:], b.slots[i:])
	b.slots[i] = slot{p.id, p}
	l.length++
}

// remove deletes and returns an entry, or nil. It never takes more memory.
func (l *pendingList) remove(id ID) *pending {
	b, i, found := l.seek(id)
	if !found {
		return nil
	}
	p := b.slots[i].pending
	b.slots = slices.Delete(b.slots, i, i+1)
	l.length--
	switch n := len(b.slots); {
	case b.prev != nil && len(b.prev.slots)+n <= mergeAt:
		l.absorbNext(b.prev)
	case b.next != nil && (n == 0 || n+len(b.next.slots) <= mergeAt):
		l.absorbNext(b)
	}
	if room := cap(l.first.slots); l.later == nil && l.length < room/8 {
		l.resizeFirst(max(2*l.length, 2))
	}
	return p
}

// resizeFirst is for a list of one block. In a longer one, each has room for blockSlots.
func (l *pendingList) resizeFirst(room int) {
	l.first.slots, l.bytes = append(make([]slot, 0, room), l.first.slots...), slotsSize(room)
}

// split moves b's slots from i on to a new block.
func (l *pendingList) split(b *block, i int, base ID) *block {
	right := &block{append(make([]slot, 0, blockSlots), b.slots[i:]...), base, b, b.next}
	b.slots, b.next = slices.Delete(b.slots, i, len(b.slots)), right
	l.setPrev(right.next, right)
	if l.later == nil {
		l.later = new(index[*block])
	}
	l.later.set(base, right)
	l.bytes += blockSize
	return right
}

func (l *pendingList) absorbNext(b *block) {
	gone := b.next
	b.slots, b.next, gone.slots = append(b.slots, gone.slots...), gone.next, nil
	l.setPrev(b.next, b)
	if l.later.delete(gone.base); l.later.Len() == 0 {
		l.later = nil
	}
	l.bytes -= blockSize
}

// setPrev records that prev comes before b, where nil is the end of the list.
func (l *pendingList) setPrev(b, prev *block) {
	if b == nil {
		l.last = prev
	} else {
		b.prev = prev
	}
}
