package object

import (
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

var setSize = mem.ScanSize(mem.SizeOf[Set]())

// NewSet returns an empty set.
func NewSet(cfg Config) *Set { return &Set{cfg: &cfg} }

// Wrap makes s a view of the result of [Set.Packed], or with nil an empty set, without copying
// or checking it. Ints says that it is an [Intset]. Changes use its spare capacity.
func (s *Set) Wrap(cfg *Config, packed []byte, ints bool) {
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
	return setSize + s.ints.MemoryUsage() + s.items.memoryUsage()
}

// Clone returns an independent copy in the same encoding. The two may share strings, which both count as their own.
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
	return s.items.table.put(member, "", false)
}

// AddAll is [Set.Add] for each member, and returns how many it added. As in SADD, more
// members than the encoding may hold make s leave it at once, even if they repeat.
func (s *Set) AddAll(members ...string) (added int) {
	if len(members) == 1 {
		return oneIf(s.Add(members[0]))
	}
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

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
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
