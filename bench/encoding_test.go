package bench

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// operations are what can be done to a structure, by name. Each takes a number that grows by one
// with each call, leaves the structure the size it was, and returns something of what it found.
// One named "walk" visits every item.
type operations map[string]func(i int) int

// An implementation builds a structure from every item, in the order of items.in.
type implementation struct {
	name  string
	build func(items) operations
}

// items are the contents of a structure: its keys in the orders of building and of use, and keys that it lacks.
type items struct {
	n       int
	in, out stream
	absent  stream
}

func newItems(n int) items {
	const length = 16
	return items{n, shuffled(0, n, length, 1), draw("uniform", n, length, 2), shuffled(n, n+1<<10, length, 3)}
}

func (it items) key(i int) string   { return it.out.at(i % it.out.len()) }
func (it items) other(i int) string { return it.absent.at(i % (1 << 10)) }
func (it items) index(i int) int    { return scatter(i, it.n) }

// each calls add with each key and its place in the order of building.
func (it items) each(add func(i int, key string)) {
	for i := range it.n {
		add(i, it.in.at(i))
	}
}

func one(ok bool) int {
	if ok {
		return 1
	}
	return 0
}

var found int // keeps results alive

// benchmarkStructure times each operation of each implementation, with only that one on the heap.
// Building and walking are given for one item.
func benchmarkStructure(b *testing.B, impls []implementation) {
	heap, sizes := newCollector(b), []count{100, 1e6}
	if testing.Short() {
		sizes[1] /= 10
	}
	names := append([]string{"build"}, slices.Sorted(maps.Keys(impls[0].build(newItems(1))))...)
	for _, n := range sizes {
		contents := sync.OnceValue(func() items { return newItems(int(n)) })
		for _, impl := range impls {
			results := sync.OnceValue(func() map[string]figures { return timeStructure(impl, contents(), heap) })
			for _, name := range names {
				compare(b, fmt.Sprintf("%s/items=%v", name, n), []string{impl.name}, func(*testing.B) []figures { return []figures{results()[name]} })
			}
		}
	}
}

func timeStructure(impl implementation, it items, heap *collector) map[string]figures {
	var ops operations
	build := func(int) int { ops = impl.build(it); return 0 }
	built := timeOperation(build, heap)
	heap.collect()
	results := map[string]figures{"build": built(it.n)}
	for name, op := range ops {
		per := 1
		if name == "walk" {
			per = it.n
		}
		results[name] = timeOperation(op, heap)(per)
	}
	return results
}

// timeOperation times op, and returns a function that gives the figures for one of so many
// items, with garbage at the price that it then has.
func timeOperation(op func(i int) int, heap *collector) func(per int) figures {
	rounds, length := pace(5, 4*time.Millisecond)
	next, batch := 0, 1
	round := func() figures {
		heap.collectIfDue()
		w := stopwatch{weigh: true}
		w.start()
		for range batch {
			found += op(next)
			next++
		}
		w.stop(batch)
		return figures{"ns/op": float64(w.spent) / float64(batch), "B/op": float64(w.bytes) / float64(batch)}
	}
	f := round()
	for f["ns/op"]*float64(batch) < float64(length/2) {
		batch *= 4
		f = round()
	}
	if f["ns/op"] < float64(50*length) {
		f = interleave(rounds, round)[0]
	}
	return func(per int) figures {
		return figures{"ns/op": (f["ns/op"] + f["B/op"]*heap.perByte) / float64(per), "B/op": f["B/op"] / float64(per)}
	}
}

func TestImplementationsAgree(t *testing.T) {
	it := newItems(300)
	for _, impls := range [][]implementation{
		sdsImpls, listpackImpls, ziplistImpls, quicklistImpls, streamImpls, intsetImpls, dictImpls, skiplistImpls, raxImpls, objectImpls,
	} {
		var want map[string][]int
		for _, impl := range impls {
			got, ops := map[string][]int{}, impl.build(it)
			for _, name := range slices.Sorted(maps.Keys(ops)) {
				for i := range 20 {
					got[name] = append(got[name], ops[name](i))
				}
			}
			if want == nil {
				want = got
			}
			assert.Equal(t, want, got, impl.name)
		}
	}
}
