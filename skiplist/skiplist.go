package skiplist

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/paged"
)

// MaxBlockSize is the most entries that a node can hold, and the default.
const MaxBlockSize = 64

// The reasons to refuse an entry.
var (
	ErrNaN     = errors.New("score is not a number")
	ErrTooLong = errors.New("member is longer than 1 GiB")
)

// Options shape a list. The zero value is the default.
type Options struct {
	BlockSize int    // entries in a node, from 1 to MaxBlockSize; 0 means MaxBlockSize
	Seed      uint64 // fixes the heights of the nodes; 0 picks a seed at random
}

// List is a skip list. Make one with [New] or [NewWith], and do not copy it.
type List struct {
	top       *link // of the head's tower
	tail      *node // the head, if the list is empty
	nodes     paged.Slice[*node]
	length    int
	levels    int
	blockSize int
	bytes     int // in entries, nodes and links
	random    rand.PCG
	head      node
}

// New returns an empty list with the default options.
func New() *List { return newList(Options{}) }

// NewWith returns an empty list, or an error if an option is out of range.
func NewWith(opts Options) (*List, error) {
	if opts.BlockSize < 0 || opts.BlockSize > MaxBlockSize {
		return nil, fmt.Errorf("skiplist: BlockSize is %d, outside 0 to %d", opts.BlockSize, MaxBlockSize)
	}
	return newList(opts), nil
}

func newList(opts Options) *List {
	l := &List{levels: 1, blockSize: cmp.Or(opts.BlockSize, MaxBlockSize)}
	l.random.Seed(cmp.Or(opts.Seed, rand.Uint64()), 0)
	l.top, l.tail, l.head.base.node = &l.head.base, &l.head, &l.head
	return l
}

// Len returns the number of entries.
func (l *List) Len() int { return l.length }

// MemoryUsage returns the heap bytes that the list holds, members included.
func (l *List) MemoryUsage() int {
	return listSize + l.nodes.MemoryUsage() + l.bytes
}

// Insert adds an entry, whether or not its member is already there, and returns its handle.
// It fails with [ErrNaN] or [ErrTooLong].
func (l *List) Insert(member string, score float64) (Entry, error) {
	e, err := NewEntry(member, score)
	if err != nil {
		return e, err
	}
	l.bytes += mem.Size(entrySize(len(member)))
	l.place(e, member, score)
	l.verify()
	return e, nil
}

// Find returns the entry that has this member and this score.
func (l *List) Find(member string, score float64) (Entry, bool) {
	n, i := l.seek(member, score)
	if i == len(n.entries) {
		n, i = n.next(), 0
	}
	if n == nil || n.entries[i].Score() != score || n.entries[i].Member() != member {
		return Entry{}, false
	}
	return n.entries[i], true
}

// SetScore moves e to a new score. It reports false, and changes nothing,
// if the score is NaN or e is not in the list.
func (l *List) SetScore(e Entry, score float64) bool {
	n, i, ok := l.locate(e)
	if !ok || math.IsNaN(score) {
		return false
	}
	if n.base.score < score && (n.base.next == nil || score < n.base.next.score) {
		n.slide(i, score)
	} else {
		l.cut(n, i, i+1)
		e.setScore(score)
		l.place(e, e.Member(), score)
	}
	l.verify()
	return true
}

// Delete removes e, and reports whether it was in the list.
func (l *List) Delete(e Entry) bool {
	n, i, ok := l.locate(e)
	if ok {
		l.pop(n, i)
	}
	return ok
}

// Rank returns the number of entries before e, and false if e is not in the list.
func (l *List) Rank(e Entry) (int, bool) {
	n, i, ok := l.locate(e)
	if !ok {
		return 0, false
	}
	return n.rank() + i, true
}

// At returns the entry at a rank, from 0 to Len()-1.
func (l *List) At(rank int) (Entry, bool) {
	if rank < 0 || rank >= l.length {
		return Entry{}, false
	}
	n, i := l.position(rank)
	return n.entries[i], true
}

// PopMin removes and returns the first entry.
func (l *List) PopMin() (Entry, bool) { return l.pop(l.head.next(), 0) }

// PopMax removes and returns the last entry.
func (l *List) PopMax() (Entry, bool) { return l.pop(l.tail, len(l.tail.entries)-1) }

// pop removes the entry at a position, unless the list is empty.
func (l *List) pop(n *node, i int) (Entry, bool) {
	if l.length == 0 {
		return Entry{}, false
	}
	e := n.entries[i]
	l.bytes -= e.memoryUsage()
	l.cut(n, i, i+1)
	l.verify()
	return e, true
}

// Ranks returns the ranks, from lo up to but not including hi, that r selects.
func (l *List) Ranks(r Range) (lo, hi int) { return r.Resolve(l.length, l.countBelow) }

// Count returns the number of entries in r.
func (l *List) Count(r Range) int {
	lo, hi := l.Ranks(r)
	return hi - lo
}

// DeleteRange removes the entries in r and returns how many there were.
// Unless it is nil, removed sees each one, lowest first, and must not use the list.
func (l *List) DeleteRange(r Range, removed func(Entry)) int {
	lo, hi := l.Ranks(r)
	l.DeleteRanks(lo, hi, removed)
	return hi - lo
}

// DeleteRanks is [List.DeleteRange] for the ranks from lo up to but not including hi, as far as they exist.
func (l *List) DeleteRanks(lo, hi int, removed func(Entry)) {
	lo = max(lo, 0)
	for left := min(max(hi, 0), l.length) - lo; left > 0; {
		n, i := l.position(lo)
		doomed := n.entries[i:min(i+left, len(n.entries))]
		for _, e := range doomed {
			l.bytes -= e.memoryUsage()
			if removed != nil {
				removed(e)
			}
		}
		l.cut(n, i, i+len(doomed))
		left -= len(doomed)
	}
	l.verify()
}
