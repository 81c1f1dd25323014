package explain

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/skiplist"
)

func teachSkiplist(l *Lesson) error {
	const (
		names     = "ada bob cy dee eve fay gus hal ivy"
		towerSeed = 19 // gives these few nodes a mix of heights
		blockSize = 3
	)
	members := strings.Fields(names)
	textbook, err := skiplistOf(skiplist.Options{BlockSize: 1, Seed: towerSeed}, members)
	if err != nil {
		return err
	}
	s := l.step("An insertion touches only the links around it")
	if err := skiplistInsert(s, textbook); err != nil {
		return err
	}
	s.Notice = "Each node has a tower of random height, and each link a span: how many entries it passes. " +
		"A new member splits the links at its own height, and adds one to the span of those above it."
	skiplistSearch(l.step("The spans along a search add up to the rank"), textbook, members[len(members)-1])

	blocked, err := skiplistOf(skiplist.Options{BlockSize: blockSize, Seed: towerSeed}, members)
	if err != nil {
		return err
	}
	s = l.step("A node can hold a block of entries")
	nodes := len(blocked.Layout().Nodes)
	if err := skiplistInsert(s, blocked); err != nil {
		return err
	}
	s.Notice = english.Sprintf("With up to %d entries in a node, the same members need %d towers. "+
		"The newcomer finds its block full and splits it, which makes %d.", blockSize, nodes, len(blocked.Layout().Nodes))
	l.Redis = english.Sprintf("The levels are Redis's, but its nodes hold one member each, and marrow's up to %d. "+
		"Its spans count the member that a link reaches, not the one that it leaves, so a search there adds up to the rank plus one.", skiplist.MaxBlockSize)
	return skiplistAtScale(l.step("Chance keeps it balanced, and blocks keep it small"))
}

func scoreOf(index int) float64 { return float64(10 * (index + 1)) }

func skiplistOf(opts skiplist.Options, members []string) (*skiplist.List, error) {
	list, err := skiplist.NewWith(opts)
	for i := 0; i < len(members) && err == nil; i++ {
		_, err = list.Insert(members[i], scoreOf(i))
	}
	return list, err
}

func skiplistInsert(s *Step, list *skiplist.List) (err error) {
	s.watch(func() inspect.Picture { return inspect.Skiplist(list) }, func() { _, err = list.Insert("new", (scoreOf(3)+scoreOf(4))/2) })
	return err
}

// skiplistSearch follows a list's links as its own search does, and sets the sum beside its answer.
func skiplistSearch(s *Step, list *skiplist.List, member string) {
	layout := list.Layout()
	target := slices.IndexFunc(layout.Nodes, func(n skiplist.NodeLayout) bool { return n.Members[0] == member })
	path := inspect.Table{Header: []string{"From", "To", "Level", "Span"}}
	drawn := inspect.Skiplist(list)
	towers := drawn.Figures[0].(inspect.Lanes).Towers
	from, spans, sum, tower := "head", layout.Head, 0, towers[0]
	for level := range slices.Backward(layout.Head) {
		for sum+spans[level] <= target { // with one entry in a node, a rank is a node's index
			tower.Links[level].Changed = true
			sum += spans[level]
			to := layout.Nodes[sum]
			path.Rows = append(path.Rows, cells(from, to.Members[0], english.Sprint(level+1), english.Sprint(spans[level])))
			from, spans, tower = to.Members[0], to.Spans, towers[1+sum]
		}
	}
	entry, _ := list.Find(member, layout.Nodes[target].Scores[0])
	rank, _ := list.Rank(entry)
	s.show(drawn)
	s.show(picture("The way to "+member, path))
	s.Notice = english.Sprintf("A search for %s runs along the top level, and drops a level whenever the next link would overshoot. "+
		"The spans of its %d highlighted links add up to %d, the member's rank, so ZRANK never counts entries.", member, len(path.Rows), sum)
	s.measure(cost("Links followed", whole, len(path.Rows)), cost("Sum of their spans", whole, sum), cost("Rank, by the list", whole, rank))
}

func skiplistAtScale(s *Step) error {
	const n, lookups = 10_000, 1000
	members := numbered("player:", n)
	picks := rand.New(rand.NewPCG(seed, seed)).Perm(n)[:lookups]
	for _, size := range []int{1, skiplist.MaxBlockSize} {
		list, err := skiplistOf(skiplist.Options{BlockSize: size, Seed: seed}, members)
		if err != nil {
			return err
		}
		layout := list.Layout()
		s.compare(english.Sprintf("Blocks of %d", size), cost("Nodes", whole, len(layout.Nodes)), cost("Levels", whole, len(layout.Head)),
			cost("Bytes a member", tenths, ratio(list.MemoryUsage(), n)),
			cost("Time to find", nanos, timeEach(picks, func(i int) { list.Find(members[i], scoreOf(i)) })))
		if size == 1 {
			levels := levelBars(layout)
			s.show(picture("", levels))
			s.Notice = english.Sprintf("Of %d nodes, %.1f%% reach the second level, and so on up, so nothing is ever rebalanced. "+
				"Blocks share each tower among many members.", n, 100*levels.Bars[1].Value/n)
		}
	}
	return nil
}

func levelBars(layout skiplist.Layout) inspect.Bars {
	levels := inspect.Bars{Caption: "Nodes on each level, with one member in a node"}
	for level := range layout.Head {
		nodes := countIf(layout.Nodes, func(n skiplist.NodeLayout) bool { return len(n.Spans) > level })
		levels.Bars = append(levels.Bars, bar(english.Sprintf("level %d", level+1), float64(nodes), whole))
	}
	return levels
}
