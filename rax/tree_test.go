package rax

import (
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/testenv"
)

// pair is a tree beside a map that holds the same.
type pair struct {
	tree  Tree[int]
	model map[string]int
}

func (p *pair) step(t *testing.T, set bool, key string, value int) {
	_, had := p.model[key]
	borrowed := []byte(key)
	if set {
		require.Equal(t, !had, p.tree.Set(mem.String(borrowed), value))
		p.model[key] = value
	} else {
		require.Equal(t, had, p.tree.Delete(key))
		delete(p.model, key)
	}
	clear(borrowed)
}

func (p *pair) compare(t *testing.T, probes ...string) {
	require.NoError(t, p.tree.check())
	keys := slices.Sorted(maps.Keys(p.model))
	expect := func(i int) func([]byte, int, bool) {
		return func(key []byte, value int, ok bool) {
			require.Equal(t, i >= 0 && i < len(keys), ok)
			if ok {
				require.Equal(t, keys[i], string(key))
				require.Equal(t, p.model[keys[i]], value)
			}
		}
	}
	expect(0)(p.tree.First(nil))
	expect(len(keys) - 1)(p.tree.Last(nil))
	for _, probe := range probes {
		low, found := slices.BinarySearch(keys, probe)
		high := low
		if found {
			high++
		}
		value, ok := p.tree.Get(probe)
		require.Equal(t, found, ok)
		require.Equal(t, p.model[probe], value)
		expect(low)(p.tree.Ceiling(nil, probe))
		expect(high)(p.tree.Higher(nil, probe))
		expect(high - 1)(p.tree.Floor(nil, probe))
		expect(low - 1)(p.tree.Lower(nil, probe))
	}
	var forward, backward []string
	var values []int
	for key, value := range p.tree.All() {
		forward, values = append(forward, key), append(values, value)
	}
	for key := range p.tree.Backward() {
		backward = append(backward, key)
	}
	slices.Reverse(backward)
	require.Equal(t, keys, forward)
	require.Equal(t, keys, backward)
	require.Equal(t, values, slices.Collect(p.tree.Values()))
}

func idKey(ms, seq int) string {
	return string(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(ms)+1<<40), uint64(seq)))
}

func TestAgainstMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for name, key := range map[string]func() string{
		"nested": func() string {
			b := make([]byte, rng.IntN(7))
			for i := range b {
				b[i] = "\x00a\xff"[rng.IntN(3)]
			}
			return string(b)
		},
		"wide": func() string { return string([]byte{'k', byte(rng.IntN(256))}) },
		"ids":  func() string { return idKey(rng.IntN(30)*37, rng.IntN(4)*100) },
	} {
		t.Run(name, func(t *testing.T) {
			p := pair{model: map[string]int{}}
			for i := range 6000 {
				filling := i/1000%2 == 0
				p.step(t, filling == (rng.IntN(20) > 0), key(), i)
				if i%20 == 0 {
					p.compare(t, key(), key(), key()+key())
				}
			}
			for key := range p.tree.All() {
				p.step(t, false, key, 0)
			}
			assert.Equal(t, Tree[int]{}, p.tree)
		})
	}
}

func FuzzTree(f *testing.F) {
	f.Add("+tea +team +test +to -tea -to + -team")
	f.Fuzz(func(t *testing.T, script string) {
		p := pair{model: map[string]int{}}
		for i, word := range strings.Split(script[:min(len(script), 300)], " ") {
			if word != "" {
				p.step(t, word[0] != '-', word[1:], i)
				p.compare(t, word, word[1:], word[1:1+len(word)/2-min(len(word)/2, 1)])
			}
		}
	})
}

func TestDeepTree(t *testing.T) {
	const depth = 2000
	var tree Tree[int]
	key := strings.Repeat("a", depth)
	for n := depth; n > 0; n-- {
		tree.Set(key[:n], n)
	}
	assert.Equal(t, depth-1, tree.Layout().Nodes[depth-1].Depth)
	_, value, _ := tree.Floor(nil, "b")
	assert.Equal(t, depth, value)
}

func TestMemoryUsageIsTrue(t *testing.T) {
	var tree Tree[int]
	before := testenv.LiveHeap()
	for i := range 50_000 {
		tree.Set(idKey(i/3*7, i%3), i)
		tree.Set(idKey(i, 1000+i), i)
	}
	assert.InEpsilon(t, testenv.LiveHeap()-before, tree.MemoryUsage(), 0.03)
	full := tree.MemoryUsage()
	for key, i := range tree.All() {
		if i%20 != 0 {
			tree.Delete(key)
		}
	}
	assert.InEpsilon(t, testenv.LiveHeap()-before, tree.MemoryUsage(), 0.1)
	assert.Less(t, tree.MemoryUsage(), full/6)
	runtime.KeepAlive(&tree)
}

func filled(n int) (*Tree[int], []string) {
	tree, keys := New[int](), make([]string, n)
	for i := range keys {
		keys[i] = idKey(i/10, i%10)
		tree.Set(keys[i], i)
	}
	return tree, keys
}

func TestLookupsDoNotAllocate(t *testing.T) {
	tree, keys := filled(1000)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		var buf [16]byte
		tree.Get(keys[500])
		tree.Floor(buf[:], keys[500])
		tree.Higher(buf[:], keys[500])
	}))
}

func BenchmarkGet(b *testing.B) {
	tree, keys := filled(1 << 16)
	for i := 0; b.Loop(); i += 7919 {
		tree.Get(keys[i&(1<<16-1)])
	}
}

func BenchmarkFloor(b *testing.B) {
	tree, keys := filled(1 << 16)
	buf := make([]byte, 16)
	for i := 0; b.Loop(); i += 7919 {
		tree.Floor(buf, keys[i&(1<<16-1)])
	}
}

// BenchmarkQueue adds at one end and deletes at the other, as a stream does.
func BenchmarkQueue(b *testing.B) {
	_, keys := filled(1 << 16)
	var tree Tree[int]
	for i := 0; b.Loop(); i++ {
		tree.Set(keys[(i+1000)&(1<<16-1)], i)
		tree.Delete(keys[i&(1<<16-1)])
	}
}
