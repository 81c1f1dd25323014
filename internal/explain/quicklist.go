package explain

import (
	"slices"
	"strings"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/quicklist"
)

func teachQuicklist(l *Lesson) error {
	const fill, index = 4, 6
	list := quicklistOf(fill, 0, strings.Split("abcdefghijkl", ""))
	draw := func() inspect.Picture { return inspect.Quicklist(list) }

	s := l.step("A push touches only the end")
	s.watch(draw, func() { list.PushBack("m") })
	s.Notice = english.Sprintf("Each node is a listpack, here of up to %d items. The last is full, so a push starts a new node and leaves the others alone.", fill)
	s.measure(cost("Items", whole, list.Len()), cost("Nodes", whole, list.NodeCount()))

	s = l.step("An insertion splits a full node")
	nodes := list.NodeCount()
	s.watch(draw, func() { list.Insert(index, "new") })
	s.Notice = english.Sprintf("Index %d lies in a full node, which splits in two; neighbours that then fit together would merge. "+
		"However long the list is, only a few nodes are rewritten.", index)
	s.measure(cost("Nodes before", whole, nodes), cost("Nodes after", whole, list.NodeCount()))

	lines := numbered("GET /p/", 3000)
	plain, packed := quicklistOf(quicklist.DefaultFill, 0, lines), quicklistOf(quicklist.DefaultFill, 1, lines)
	s = l.step("The middle can be compressed")
	s.showChange(inspect.Quicklist(plain), inspect.Quicklist(packed))
	s.Panels[0].Label, s.Panels[1].Label = "No compression", "Depth 1"
	compressed := countIf(packed.Layout().Nodes, func(n quicklist.NodeLayout) bool { return n.Compressed })
	s.Notice = english.Sprintf("By default a node holds %d bytes, so %d log lines take %d. "+
		"A queue is busy only at its ends, and the %d nodes between them can be kept under LZF.",
		quicklist.DefaultFill.MaxSize(), len(lines), packed.NodeCount(), compressed)
	s.measure(cost("Nodes compressed", whole, compressed), cost("Memory saved", percent, 1-ratio(packed.MemoryUsage(), plain.MemoryUsage())))

	quicklistTradeOff(l.step("The size of a node is a trade"), lines, plain, packed)
	l.Redis = "The settings and the rules for splitting and merging are Redis's. In marrow the end nodes keep spare room on both sides, " +
		"so a push at the front moves no items, and a read decompresses into a buffer of its own, so readers can share a lock."
	return nil
}

func quicklistOf(fill quicklist.Fill, depth int, items []string) *quicklist.List {
	list := quicklist.New(fill, depth)
	for _, item := range items {
		list.PushBack(item)
	}
	return list
}

func quicklistTradeOff(s *Step, lines []string, plain, packed *quicklist.List) {
	middle := slices.Repeat([]int{len(lines) / 2}, 10)
	column := func(name string, list *quicklist.List) {
		largest := slices.Max(each(list.Layout().Nodes, func(n quicklist.NodeLayout) int { return n.Size }))
		s.compare(name, cost("Bytes an item", tenths, ratio(list.MemoryUsage(), list.Len())), cost("Largest node, bytes", whole, largest),
			cost("Time to read the middle", nanos, timeEach(middle, func(i int) { list.Get(i) })))
	}
	linked := quicklistOf(1, 0, lines)
	column("Item a node", linked)
	column("One node", quicklist.FromListpack(listpack.New(lines...), quicklist.DefaultFill, 0))
	column("Default", plain)
	column("Compressed", packed)
	s.Notice = english.Sprintf("A node for each item is a linked list, and takes %.1f times the memory of the default. "+
		"One node for all is compact, but a change may have to move all of it.", ratio(linked.MemoryUsage(), plain.MemoryUsage()))
}
