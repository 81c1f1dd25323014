package object

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/marrow/marrow/listpack"
)

// All yields the members. The loop body may change s: a member that is there throughout is yielded exactly once.
func (s *Set) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		if !s.isIntset() {
			s.items.each(setArity, func(member, _ string) bool { return yield(member) })
			return
		}
		slices.Values(s.AppendTo(nil))(yield)
	}
}

// AppendTo appends the members to dst.
func (s *Set) AppendTo(dst []string) []string {
	switch dst = reserve(dst, s.Len()); {
	case s.items.table != nil:
		return s.items.table.appendAll(dst, Fields, longAgo)
	case s.isIntset():
		return appendDecimals(dst, s.ints.AppendTo(make([]int64, 0, batchLen)))
	}
	return s.items.appendPacked(dst, setArity, s.items.pack.First(), Fields)
}

// Scan appends about count members to dst, and returns the cursor for the next call. A scan starts
// with cursor 0 and is over when 0 comes back; it gives the guarantee of [Set.All].
// An [Intset] or a [Listpack] comes whole, whatever the cursor and the count.
func (s *Set) Scan(dst []string, cursor uint64, count int) (members []string, next uint64) {
	if s.items.table != nil {
		return s.items.table.appendPage(dst, cursor, count, Fields, longAgo)
	}
	return s.AppendTo(dst), 0
}

// Random returns one member, all being equally likely. A nil rng means the global source.
func (s *Set) Random(rng *rand.Rand) (member string, ok bool) { return s.draw(rng, false) }

// Pop is [Set.Random] that removes the member.
func (s *Set) Pop(rng *rand.Rand) (member string, ok bool) { return s.draw(rng, true) }

func (s *Set) draw(rng *rand.Rand, remove bool) (member string, ok bool) {
	switch t, size := s.items.table, s.Len(); {
	case size == 0:
		return "", false
	case t != nil:
		it, slot := t.items.Random(rng)
		if member = t.key(*it); remove {
			t.removeAt(it, slot)
		}
	case s.isIntset():
		v, _ := s.ints.Random(rng)
		if member = listpack.OfInt(v).String(); remove {
			s.ints.Remove(v)
		}
	default:
		p := s.items.pack.Seek(lottery{rng: rng}.intN(size))
		if member = s.items.pack.At(p).String(); remove {
			s.items.pack.Delete(p, 1)
		}
	}
	return member, true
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
	texts := textBatch{chunk: min(l.n, s.Len()) * 2 * s.ints.Width()} // a number's text is about twice its width
	l.indexes(s.Len(), func(i int) bool {
		v, _ := s.ints.Get(i)
		return yield(texts.copy(listpack.OfInt(v)))
	})
}
