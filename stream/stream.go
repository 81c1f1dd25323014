package stream

import (
	"errors"
	"math"

	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/rax"
)

// The reasons for which a stream refuses an entry, or new counters. It is then unchanged.
var (
	ErrZeroID     = errors.New("stream: an entry's ID must be above 0-0")
	ErrIDTooSmall = errors.New("stream: ID is not above the stream's last")
	ErrExhausted  = errors.New("stream: the highest possible ID has been used")
	ErrNotPairs   = errors.New("stream: want one or more pairs of field and value")
	ErrTooLarge   = errors.New("stream: an entry's fields and values would pass 1 GiB")

	ErrBelowEntry   = errors.New("stream: last ID is below that of an entry")
	ErrBelowDeleted = errors.New("stream: last ID is below that of a deleted entry")
	ErrAddedTooFew  = errors.New("stream: the count of entries added is below the length")
)

// Limits say when a node is full. Zero is no limit.
type Limits struct {
	NodeMaxBytes, NodeMaxEntries int
}

// Stream is a log of entries. Make one with [New] or [FromSnapshot].
type Stream struct {
	// Limits may be changed at any time, and apply to the entries that are added after.
	Limits Limits

	nodes  index[*node]
	tail   *node // the last node, if there is one
	length int
	bytes  int // held by all that the trees of nodes and groups point to

	lastID, maxDeletedID ID
	added                int64

	groups *rax.Tree[*Group] // nil until there has been one
	ledger ledger
}

// New returns an empty stream with Redis's default limits and window.
func New() *Stream {
	return &Stream{Limits: Limits{NodeMaxBytes: 4096, NodeMaxEntries: 100}, ledger: ledger{window: WindowOf(100, 100)}}
}

// Len returns the number of entries.
func (s *Stream) Len() int { return s.length }

// LastID returns the ID that a new entry must be above. Deleting entries does not lower it.
func (s *Stream) LastID() ID { return s.lastID }

// EntriesAdded returns how many entries there have ever been.
func (s *Stream) EntriesAdded() int64 { return s.added }

// NextID returns the ID for an entry that is added now, which is above the last even if the clock has gone back.
// After the highest ID it returns that again, and [Stream.Add] refuses it.
func (s *Stream) NextID(now int64) ID {
	if id := (ID{Ms: uint64(max(now, 0))}); s.lastID.Less(id) {
		return id
	}
	if id, ok := s.lastID.Next(); ok {
		return id
	}
	return s.lastID
}

// NextSeq is [Stream.NextID] for an ID that must have the given Ms. If none is left, Add refuses the result.
func (s *Stream) NextSeq(ms uint64) ID {
	if ms == s.lastID.Ms && s.lastID.Seq < math.MaxUint64 {
		return ID{ms, s.lastID.Seq + 1}
	}
	if ms == 0 {
		return ID{0, 1}
	}
	return ID{ms, 0}
}

// Add appends an entry: field, value, field, value and so on. A field may repeat.
func (s *Stream) Add(id ID, values ...string) error {
	text, size := measure(values)
	switch {
	case len(values) == 0 || len(values)%2 != 0:
		return ErrNotPairs
	case id == ID{}:
		return ErrZeroID
	case s.lastID == MaxID():
		return ErrExhausted
	case !s.lastID.Less(id):
		return ErrIDTooSmall
	case size > listpack.MaxSize:
		return ErrTooLarge
	}
	if s.isFull(int(text), int(size)) {
		s.startNode(id, values)
	}
	before := s.tail.pack.MemoryUsage()
	s.tail.append(id, values)
	s.bytes += s.tail.pack.MemoryUsage() - before
	s.lastID = id
	s.length++
	s.added++
	return nil
}

// measure returns the bytes of an entry's strings, and the most that a node with just that entry could take.
func measure(values []string) (text, size int64) {
	const perElement, perEntry = 10, 96
	for _, v := range values {
		text += int64(len(v))
	}
	return text, text + perElement*int64(len(values)) + perEntry
}

// isFull reports whether an entry needs a new node.
func (s *Stream) isFull(text, size int) bool {
	n, limits := s.tail, s.Limits
	return n == nil || n.pack.Size() > listpack.MaxSize-size ||
		limits.NodeMaxBytes > 0 && n.pack.Size()+text >= limits.NodeMaxBytes ||
		limits.NodeMaxEntries > 0 && int(n.live+n.deleted) >= limits.NodeMaxEntries
}

// nextRoom is what a new node sets aside: a stream that has filled one node will likely fill another alike.
func (s *Stream) nextRoom() int {
	const most = 4096
	if s.tail == nil {
		return 0
	}
	return min(s.tail.pack.Size(), most)
}

func (s *Stream) startNode(base ID, values []string) {
	if full := s.tail; full != nil {
		s.bytes -= full.memoryUsage()
		full.pack.Shrink()
		s.bytes += full.memoryUsage()
	}
	s.attach(newNode(base, values, s.nextRoom()))
}

func (s *Stream) attach(n *node) {
	s.nodes.set(n.base, n)
	s.tail = n
	s.length += int(n.live)
	s.bytes += n.memoryUsage()
}

func (s *Stream) detach(n *node) {
	s.nodes.delete(n.base)
	if n == s.tail {
		s.tail = s.nodes.lower(n.base)
	}
	s.length -= int(n.live)
	s.bytes -= n.memoryUsage()
}
