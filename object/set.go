package object

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/intset"
	"github.com/marrow/marrow/listpack"
)

// Set holds unique strings. It is an [Intset], in numeric order, while it has few
// members and each is the canonical text of an int64. It is a [Listpack] while they
// are few and short, and a [Hashtable] from then on.
// The zero Set is empty, and follows [DefaultConfig].
type Set struct {
	cfg   *Config
	ints  intset.Set // in use until items is
	items keyed
}

// NewSet returns an empty set.
func NewSet(cfg Config) *Set { return &Set{cfg: &cfg} }

// Adopt makes s a view of the result of [Set.Packed], or with nil an empty set, without copying
// or checking it. Ints says that it is an [Intset]. Changes use its spare capacity.
func (s *Set) Adopt(cfg *Config, packed []byte, ints bool) {
	var numbers []byte
	if ints {
		numbers, packed = packed, nil
	}
	s.cfg, s.ints, s.items.pack, s.items.table = cfg, intset.Wrap(numbers), listpack.Wrap(packed), nil
}

func (s *Set) isIntset() bool { return s.items.table == nil && s.items.pack.MemoryUsage() == 0 }

// Packed lends the intset or the listpack until the next change. It is nil for a [Hashtable].
func (s *Set) Packed() []byte {
	if s.isIntset() {
		return s.ints.Bytes()
	}
	return s.items.packed()
}

// Type returns [TypeSet].
func (s *Set) Type() Type { return TypeSet }

// Encoding returns [Intset], [Listpack] or [Hashtable].
func (s *Set) Encoding() Encoding {
	if s.isIntset() {
		return Intset
	}
	return s.items.encoding()
}

// Len returns the number of members.
func (s *Set) Len() int { return s.ints.Len() + s.items.len(setArity) }

// MemoryUsage returns the heap bytes that s holds, apart from its [Config].
func (s *Set) MemoryUsage() int {
	return mem.ScanSize(mem.SizeOf[Set]()) + s.ints.MemoryUsage() + s.items.memoryUsage()
}

// Clone returns a deep copy in the same encoding.
func (s *Set) Clone() *Set { return &Set{s.cfg, s.ints.Clone(), s.items.clone()} }

// Contains reports whether member is in s.
func (s *Set) Contains(member string) bool {
	if s.isIntset() {
		n, isInt := num.ParseInt(member)
		return isInt && s.ints.Contains(n)
	}
	return s.items.contains(setArity, member)
}

// Add inserts member. It reports false if s has it already, or it is longer than [MaxStringLen].
func (s *Set) Add(member string) bool {
	if len(member) > MaxStringLen {
		return false
	}
	if s.isIntset() {
		n, isInt := num.ParseInt(member)
		if isInt && s.ints.Len() < min(s.cfg.orDefault().SetMaxIntsetEntries, intset.MaxLen) {
			return s.ints.Add(n)
		}
		if isInt && s.ints.Contains(n) {
			return false
		}
		// Redis turns an intset into a listpack for the sake of a word, but not when it is full.
		s.leaveIntset(s.Len()+1, (!isInt || s.Len() == 0) && s.intsFitListpack())
	}
	if s.items.table == nil {
		if s.items.contains(setArity, member) {
			return false
		}
		cfg := s.cfg.orDefault()
		if s.Len() < cfg.SetMaxListpackEntries && len(member) <= cfg.SetMaxListpackValue && s.items.pack.Append(member) {
			return true
		}
		s.items.convert(setArity, s.Len()+1)
	}
	return s.items.table.put(member, "")
}

// AddAll is [Set.Add] for each member, and returns how many it added. As in SADD, more
// members than the encoding may hold make s leave it at once, even if they repeat.
func (s *Set) AddAll(members ...string) (added int) {
	if len(members) > 1 && s.items.table == nil {
		s.prepare(members)
	}
	for _, member := range members {
		if s.Add(member) {
			added++
		}
	}
	s.items.shrink()
	return added
}

// prepare picks the encoding that members are about to be added to.
func (s *Set) prepare(members []string) {
	n, empty := len(members), s.Len() == 0
	if s.isIntset() {
		_, isInt := num.ParseInt(members[0])
		if n <= s.cfg.orDefault().SetMaxIntsetEntries && (isInt || !empty) {
			return
		}
		s.leaveIntset(n, empty)
	}
	switch {
	case s.items.table != nil:
	case n > s.cfg.orDefault().SetMaxListpackEntries:
		s.items.convert(setArity, n)
	case empty:
		s.items.presize(members, s.cfg.orDefault().SetMaxListpackValue)
	}
}

func (s *Set) intsFitListpack() bool {
	lowest, _ := s.ints.Get(0)
	highest, _ := s.ints.Get(-1)
	longest := max(listpack.OfInt(lowest).Len(), listpack.OfInt(highest).Len())
	cfg := s.cfg.orDefault()
	return s.Len() < cfg.SetMaxListpackEntries && (s.Len() == 0 || longest <= cfg.SetMaxListpackValue)
}

// leaveIntset moves the integers to a listpack, or else to a table with room for at least n.
func (s *Set) leaveIntset(n int, toListpack bool) {
	if toListpack {
		s.items.pack.Grow(s.ints.Len() * s.ints.Width())
		for v := range s.ints.All() {
			s.items.pack.Splice(listpack.End, 0, listpack.OfInt(v))
		}
	} else {
		s.items.table = newItemTable(setArity, max(n, s.ints.Len()))
		for v := range s.ints.All() {
			s.items.table.insert(mem.String(new(digits).format(v)), "")
		}
	}
	s.ints = intset.Set{}
}

// Remove deletes member, and reports whether s had it.
func (s *Set) Remove(member string) bool {
	if s.isIntset() {
		n, isInt := num.ParseInt(member)
		return isInt && s.ints.Remove(n)
	}
	return s.items.remove(setArity, member)
}

// Random returns one member, all being equally likely. A nil rng means the global source.
func (s *Set) Random(rng *rand.Rand) (member string, ok bool) {
	s.sample(lottery{rng, 1, true}, func(drawn string) bool {
		member, ok = drawn, true
		return false
	})
	return member, ok
}

// Pop is [Set.Random] that removes the member.
func (s *Set) Pop(rng *rand.Rand) (member string, ok bool) {
	member, ok = s.Random(rng)
	return member, ok && s.Remove(member)
}

// All yields the members. The loop body may change s: a member that is there throughout is yielded exactly once.
func (s *Set) All() iter.Seq[string] {
	return func(yield func(string) bool) { s.scan(0, math.MaxInt, yield) }
}

// AppendTo appends the members to dst.
func (s *Set) AppendTo(dst []string) []string {
	dst = slices.Grow(dst, s.Len())
	if table := s.items.table; table != nil {
		for it := range table.items.All() {
			dst = append(dst, table.key(*it))
		}
		return dst
	}
	s.scan(0, math.MaxInt, func(member string) bool {
		dst = append(dst, member)
		return true
	})
	return dst
}

// Scan visits about count members, and returns the cursor for the next call. A scan starts
// with cursor 0 and is over when 0 comes back; it gives the guarantee of [Set.All].
// An [Intset] or a [Listpack] is visited whole, whatever the cursor and the count.
func (s *Set) Scan(cursor uint64, count int, visit func(member string)) uint64 {
	return s.scan(cursor, count, func(member string) bool {
		visit(member)
		return true
	})
}

func (s *Set) scan(cursor uint64, count int, yield func(string) bool) uint64 {
	if !s.isIntset() {
		return s.items.scan(setArity, cursor, count, func(member, _ string) bool { return yield(member) })
	}
	ints, texts := s.ints.Clone(), s.intTexts(s.Len())
	for v := range ints.All() {
		if !yield(texts.copy(listpack.OfInt(v))) {
			break
		}
	}
	return 0
}

// intTexts returns a batch for n members of the intset, whose text is about twice their width.
func (s *Set) intTexts(n int) textBatch {
	return textBatch{chunk: min(n, s.Len()) * 2 * s.ints.Width()}
}

// Sample yields n different members in random order, or all if there are fewer. Each is equally
// likely. A nil rng means the global source. The loop body must not change s.
func (s *Set) Sample(n int, rng *rand.Rand) iter.Seq[string] {
	return func(yield func(string) bool) { s.sample(lottery{rng, n, false}, yield) }
}

// SampleWithRepeats is [Set.Sample] with n independent draws. It yields nothing if s is empty.
func (s *Set) SampleWithRepeats(n int, rng *rand.Rand) iter.Seq[string] {
	return func(yield func(string) bool) { s.sample(lottery{rng, n, true}, yield) }
}

func (s *Set) sample(l lottery, yield func(string) bool) {
	if !s.isIntset() {
		s.items.sample(setArity, l, func(member, _ string) bool { return yield(member) })
		return
	}
	texts := s.intTexts(l.n)
	l.indexes(s.Len(), func(i int) bool {
		v, _ := s.ints.Get(i)
		return yield(texts.copy(listpack.OfInt(v)))
	})
}
