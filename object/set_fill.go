package object

import (
	"math/rand/v2"
	"slices"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/intset"
	"github.com/marrow/marrow/listpack"
)

// Fill replaces the contents of s, in the encoding that Redis gives such a result. It takes O(n) time.
func (s *Set) Fill(m Members) {
	model := &m
	if m.from != nil {
		model = m.from
	}
	*s = Set{cfg: s.cfg}
	switch model.encoding(s.cfg.orDefault()) {
	case Intset:
		for _, text := range m.texts {
			n, _ := num.ParseInt(text)
			m.ints = append(m.ints, n)
		}
		s.ints = *intset.New(m.ints...)
	case Listpack:
		if s.items.pack.Append(m.texts...) {
			return
		}
		fallthrough
	default:
		s.items.table = newItemTable(setArity, m.Len())
		s.items.table.insertAll(m.Strings())
	}
}

func (m *Members) encoding(cfg *Config) Encoding {
	leadingInts := len(m.ints)
	for _, text := range m.texts {
		if _, isInt := num.ParseInt(text); !isInt {
			break
		}
		leadingInts++
	}
	switch overflows := leadingInts > min(cfg.SetMaxIntsetEntries, intset.MaxLen); {
	case leadingInts == m.Len() && !overflows:
		return Intset
	case overflows && !m.intsLast, !fitsListpack(m.texts, cfg):
		return Hashtable
	}
	return Listpack
}

func fitsListpack(members []string, cfg *Config) bool {
	return len(members) <= cfg.SetMaxListpackEntries &&
		!slices.ContainsFunc(members, func(member string) bool { return len(member) > cfg.SetMaxListpackValue })
}

// PopN removes and returns n random members, or all if there are fewer. A nil rng means the global
// source. As in SPOP, a [Hashtable] that loses five members in six at once becomes a [Listpack] if it can.
func (s *Set) PopN(n int, rng *rand.Rand) []string {
	n = min(max(n, 0), s.Len())
	left := s.Len() - n
	if left > n/5 {
		members := make([]string, n)
		for i := range members {
			members[i], _ = s.Pop(rng)
		}
		return members
	}
	// Few stay, so it is those that are moved.
	members := slices.AppendSeq(make([]string, 0, n+left), s.Sample(n+left, rng))
	kept, wasIntset := members[n:], s.isIntset()
	*s = Set{cfg: s.cfg}
	if !wasIntset && left > 0 && fitsListpack(kept, s.cfg.orDefault()) {
		s.items.pack = *listpack.New(kept...)
	} else if s.Fill(Members{texts: kept}); !wasIntset && left > 0 && s.isIntset() {
		s.leaveIntset(left, false)
	}
	return members[:n:n]
}
