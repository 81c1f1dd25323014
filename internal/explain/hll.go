package explain

import (
	"math"
	"slices"
	"sort"

	"github.com/marrow/marrow/hll"
	"github.com/marrow/marrow/inspect"
)

func teachHLL(l *Lesson) error {
	items := numbered("visitor:", 100_000)
	hllRegisters(l, items)
	hllAccuracy(l.step("The registers' values tell the count"), items)
	hllMerge(l.step("Sketches merge without counting anyone twice"), items)
	l.Redis = "The hash, the bytes and the counts are Redis's, so a sketch can be moved either way. " +
		"In memory, a Sketch also keeps a running sum over its registers, so a count need not read them all."
	return nil
}

func sketchOf(items []string) *hll.Sketch {
	sketch := hll.New()
	for _, item := range items {
		sketch.Add(item)
	}
	return sketch
}

func hllRegisters(l *Lesson, items []string) {
	const few = 2
	sketch := sketchOf(items[:few])
	s := l.step("An item raises one register")
	s.watch(func() inspect.Picture { return only[inspect.Strip](inspect.HLL(sketch)) }, func() { sketch.Add(items[few]) })
	alone := sketchOf(items[few:][:1]).Layout()
	s.Notice = english.Sprintf("The hash of %s picks register %d of %d, and offers it the value %d: one more than the run of zero bits that comes next in the hash. "+
		"A register keeps the highest offer, so a repeat changes nothing.", items[few], alone.Runs[0].Start, len(alone.Registers), alone.Runs[0].Value)
	s.measure(cost("Bytes", whole, len(sketch.Bytes())), cost("Repeats that change it", whole, countIf(items[:few+1], sketch.Add)))

	n := sort.Search(len(alone.Registers)/4, func(n int) bool { return sketchOf(items[:n]).Layout().Dense })
	sparse, dense := sketchOf(items[:n-1]), sketchOf(items[:n])
	s = l.step("A small sketch is sparse")
	s.showPair(only[inspect.Strip](inspect.HLL(sparse)), only[inspect.Strip](inspect.HLL(dense)))
	s.Notice = english.Sprintf("While most registers are zero, they are stored as runs. Item %d takes that past its limit, "+
		"and the sketch turns into a plain array of %d bytes, which never grows again.", n, len(dense.Bytes()))
	s.compare("Sparse", cost("Items", whole, n-1), cost("Bytes", whole, len(sparse.Bytes())))
	s.compare("Dense", cost("Items", whole, n), cost("Bytes", whole, len(dense.Bytes())))
}

func hllAccuracy(s *Step, items []string) {
	var sketch *hll.Sketch
	for n := len(items) / 1000; n <= len(items); n *= 10 {
		sketch = sketchOf(items[:n])
		s.compare(english.Sprintf("%d items", n), cost("Estimate", whole, sketch.Count()),
			cost("Error", percent, math.Abs(ratio(int(sketch.Count()), n)-1)), cost("Bytes", whole, len(sketch.Bytes())))
	}
	s.show(only[inspect.Bars](inspect.HLL(sketch)))
	s.Notice = english.Sprintf("Each further zero bit is half as likely, so long runs betray many items: of %d, the luckiest raised a register to %d. "+
		"One register is a wild guess, but all of them together are close.", len(items), slices.Max(sketch.Layout().Registers))
}

func hllMerge(s *Step, items []string) {
	const daily, shared = 20_000, 15_000
	monday, tuesday := sketchOf(items[:daily]), sketchOf(items[daily-shared:][:daily])
	both := monday.Clone()
	both.Merge(tuesday)
	s.Notice = english.Sprintf("Two days have %d visitors each, of whom %d came on both. "+
		"A merge keeps the higher of each pair of registers, which is just what one sketch of both days would hold.", daily, shared)
	s.measure(cost("Sum of the days' estimates", whole, monday.Count()+tuesday.Count()),
		cost("Estimate after a merge", whole, both.Count()), cost("True count", whole, 2*daily-shared))
}
