package zset

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/skiplist"
)

// The reasons to refuse a member.
var (
	ErrNaN     = skiplist.ErrNaN
	ErrTooLong = skiplist.ErrTooLong
)

// Options shape a set's skip list. Their Seed also seeds its hash.
type Options = skiplist.Options

// Set is a sorted set. Make one with [New] or [NewWith].
type Set struct {
	table dict.Table[skiplist.Entry]
	list  *skiplist.List
	opts  Options
}

// New returns an empty set with the default options.
func New() *Set {
	s, _ := NewWith(Options{}) // the defaults are valid
	return s
}

// NewWith returns an empty set, or an error if an option is out of range.
func NewWith(opts Options) (*Set, error) {
	opts.Seed = cmp.Or(opts.Seed, rand.Uint64())
	list, err := skiplist.NewWith(opts)
	if err != nil {
		return nil, err
	}
	s := &Set{list: list, opts: opts}
	s.table = dict.NewTable(func(e *skiplist.Entry) uint64 { return s.hash(e.Member()) })
	return s, nil
}

func (s *Set) hash(member string) uint64 { return xxh3.HashStringSeed(member, s.opts.Seed) }

func (s *Set) find(member string) *skiplist.Entry {
	e, _ := s.locate(s.hash(member), member)
	return e
}

func (s *Set) locate(hash uint64, member string) (*skiplist.Entry, dict.Slot) {
	if e, slot := s.table.Guess(hash); e == nil || e.Member() == member {
		return e, slot
	}
	return s.table.Locate(hash, func(e *skiplist.Entry) bool { return e.Member() == member })
}

// Len returns the number of members.
func (s *Set) Len() int { return s.table.Len() }

// MemoryUsage returns the heap bytes that the set holds, members included.
func (s *Set) MemoryUsage() int {
	const hashClosure = 16
	return setSize + hashClosure + s.table.MemoryUsage() + s.list.MemoryUsage()
}

var setSize = mem.ScanSize(mem.SizeOf[Set]())

// Reserve sizes the hash table for n members, which makes adding that many faster.
// It is a hint: a table for more than 16 million is reached by growing.
func (s *Set) Reserve(n int) {
	const most = 1 << 24 // so that a stray number cannot exhaust memory
	s.table.Reserve(min(n, most))
}

// Shrink gives back the room that [Set.Reserve] set aside for members that never came.
func (s *Set) Shrink() { s.table.Shrink() }

// Add sets a member's score, and reports whether the member is new.
// It fails with [ErrNaN] or [ErrTooLong], and then changes nothing.
func (s *Set) Add(member string, score float64) (added bool, err error) {
	hash := s.hash(member)
	if e, _ := s.locate(hash, member); e != nil {
		return false, s.move(*e, score)
	}
	err = s.insert(hash, member, score)
	return err == nil, err
}

// Update sets a member's score to what decide returns, unless it returns false, with one lookup.
// decide is given the present score, or 0 and false, and must not change the set.
// Update fails as [Set.Add] does.
func (s *Set) Update(member string, decide func(old float64, found bool) (float64, bool)) error {
	hash := s.hash(member)
	if e, _ := s.locate(hash, member); e != nil {
		if score, ok := decide(e.Score(), true); ok {
			return s.move(*e, score)
		}
	} else if score, ok := decide(0, false); ok {
		return s.insert(hash, member, score)
	}
	return nil
}

// Incr adds delta to a member's score, which starts at 0, and returns the sum.
// It fails as [Set.Add] does: the sum of opposite infinities is NaN.
func (s *Set) Incr(member string, delta float64) (score float64, err error) {
	err = s.Update(member, func(old float64, _ bool) (float64, bool) {
		score = old + delta
		return score, true
	})
	return score, err
}

func (s *Set) insert(hash uint64, member string, score float64) error {
	e, err := s.list.Insert(member, score)
	if err != nil {
		return err
	}
	s.growEarly()
	s.table.Insert(hash, e)
	return nil
}

// growEarly enlarges a full table by half, where it would otherwise grow by a
// quarter. Moving an entry means loading it, and this way each moves 3 times rather than 5.
func (s *Set) growEarly() {
	if n := s.table.Len(); n == s.table.Cap() {
		s.table.Reserve(n + n/4)
	}
}

func (s *Set) move(e skiplist.Entry, score float64) error {
	if math.IsNaN(score) {
		return ErrNaN
	}
	if score != e.Score() {
		s.list.SetScore(e, score)
	}
	return nil
}

// Score returns a member's score.
func (s *Set) Score(member string) (float64, bool) {
	if e := s.find(member); e != nil {
		return e.Score(), true
	}
	return 0, false
}

// Contains reports whether member is in the set.
func (s *Set) Contains(member string) bool { return s.find(member) != nil }

// Rank returns the number of members that sort before member.
func (s *Set) Rank(member string) (int, bool) {
	if e := s.find(member); e != nil {
		return s.list.Rank(*e)
	}
	return 0, false
}

// At returns the member at a rank, from 0 to Len()-1.
func (s *Set) At(rank int) (member string, score float64, ok bool) { return unpack(s.list.At(rank)) }

func unpack(e skiplist.Entry, ok bool) (string, float64, bool) {
	if !ok {
		return "", 0, false
	}
	return e.Member(), e.Score(), true
}

// Random returns a member, each as likely as any other. A nil rng means the global source.
func (s *Set) Random(rng *rand.Rand) (member string, score float64, ok bool) {
	if e, _ := s.table.Random(rng); e != nil {
		return unpack(*e, true)
	}
	return "", 0, false
}

// Clone returns a copy that shares nothing with s.
func (s *Set) Clone() *Set {
	c, _ := NewWith(s.opts) // they were valid for s
	entries := make([]skiplist.Entry, 0, s.Len())
	for member, score := range s.All() {
		e, _ := skiplist.NewEntry(member, score) // and so were these
		entries = append(entries, e)
	}
	c.fill(entries, false)
	return c
}
