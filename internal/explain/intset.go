package explain

import (
	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/intset"
	"github.com/marrow/marrow/object"
)

func teachIntset(l *Lesson) error {
	const small, large = 42, 70_000
	set := intset.New(-1, 5, 300, 1024)
	draw := func() inspect.Picture { return inspect.Intset(set) }

	s := l.step("Members are sorted, and all of one width")
	s.watch(draw, func() { set.Add(small) })
	rank, _ := set.Rank(small)
	above, narrow := set.Len()-rank-1, set.Layout()
	s.Notice = english.Sprintf("Every member takes %d bytes, so a binary search finds the place for %d. The %d members above it move along.",
		set.Width(), small, above)
	s.measure(cost("Bytes moved", whole, above*set.Width()), cost("Bytes in the set", whole, narrow.Size))

	s = l.step("One large member widens them all")
	s.watch(draw, func() { set.Add(large) })
	s.Notice = english.Sprintf("%d does not fit in %d bytes, so all %d members are rewritten in %d. "+
		"It needs no search: a member too wide for the set is its lowest or its highest.", large, narrow.Width, len(narrow.Members), set.Width())
	s.measure(cost("Members rewritten", whole, len(narrow.Members)), cost("Bytes in the set", whole, set.Layout().Size))

	s = l.step("Nothing narrows them again")
	s.watch(draw, func() { set.Remove(large) })
	s.Notice = english.Sprintf("With %d gone the members are those of the first step, but they keep their %d bytes. "+
		"Narrowing would let one member that comes and goes rewrite the set each time.", large, set.Width())
	s.measure(cost("Bytes in the set", whole, set.Layout().Size), cost("Bytes if built afresh", whole, len(intset.New(narrow.Members...).Bytes())))

	intsetAgainstTable(l.step("It trades time for space"))
	l.Redis = "The bytes and the rules are Redis's."
	return nil
}

func intsetAgainstTable(s *Step) {
	members := make([]int64, object.DefaultConfig().SetMaxIntsetEntries)
	table := dict.NewSeeded[int64, struct{}](seed)
	for i := range members {
		members[i] = int64(i * 7)
		table.Set(members[i], struct{}{})
	}
	column := func(name string, held int, contains func(int64)) {
		s.compare(name, cost("Bytes a member", tenths, ratio(held, len(members))), cost("Time to look up", nanos, timeEach(members, contains)))
	}
	set := intset.New(members...)
	column("intset", set.MemoryUsage(), func(v int64) { set.Contains(v) })
	column("hash table of int64", table.MemoryUsage(), func(v int64) { table.Get(v) })
	s.Notice = english.Sprintf("For %d small integers, the most that a Redis set keeps this way, even a hash table made for integers "+
		"takes %.1f times the room. The limit is there because each insertion moves half the set, on average.",
		len(members), ratio(table.MemoryUsage(), set.MemoryUsage()))
}
