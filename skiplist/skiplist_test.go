package skiplist

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

type pair struct {
	member string
	score  float64
}

func comparePairs(a, b pair) int {
	return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(a.member, b.member))
}

func collect(seq iter.Seq2[string, float64]) []pair {
	pairs := []pair{}
	for member, score := range seq {
		pairs = append(pairs, pair{member, score})
	}
	return pairs
}

// model runs a list beside a sorted slice.
type model struct {
	*testing.T
	rng     *rand.Rand
	list    *List
	pairs   []pair
	handles map[string]Entry
	scores  int // how many distinct ones to draw from
}

func (m *model) score() float64 {
	if m.scores > 1 && m.rng.IntN(30) == 0 {
		return math.Inf(m.rng.IntN(2) - 1)
	}
	return float64(m.rng.IntN(m.scores))
}

func (m *model) member() string { return fmt.Sprint(m.rng.IntN(2000)) }

func (m *model) set(p pair) {
	if e, ok := m.handles[p.member]; ok {
		m.pairs = slices.DeleteFunc(m.pairs, func(q pair) bool { return q.member == p.member })
		require.True(m, m.list.SetScore(e, p.score))
	} else {
		e, err := m.list.Insert(p.member, p.score)
		require.NoError(m, err)
		m.handles[p.member] = e
	}
	i, _ := slices.BinarySearchFunc(m.pairs, p, comparePairs)
	m.pairs = slices.Insert(m.pairs, i, p)
}

func (m *model) drop(i int, e Entry, ok bool) {
	require.True(m, ok)
	got := pair{e.Member(), e.Score()}
	require.Equal(m, m.pairs[i], got)
	require.False(m, m.list.Delete(e), "deleted twice")
	delete(m.handles, e.Member())
	m.pairs = slices.Delete(m.pairs, i, i+1)
}

// within is the plain reading of a pair of bounds.
func within[T cmp.Ordered](v, low, high T, lowEdge, highEdge edge) bool {
	above := map[edge]bool{unbounded: true, inclusive: v >= low, exclusive: v > low, lowest: true}
	below := map[edge]bool{unbounded: true, inclusive: v <= high, exclusive: v < high, highest: true}
	return above[lowEdge] && below[highEdge]
}

// pick returns a random range and what it should select.
func (m *model) pick() (Range, []pair) {
	var r Range
	want := append([]pair{}, m.pairs...)
	reversed := m.rng.IntN(2) == 0
	if reversed {
		slices.Reverse(want)
	}
	switch n := len(want); {
	case m.rng.IntN(2) == 0:
		start, stop := m.rng.IntN(2*n+9)-n-4, m.rng.IntN(2*n+9)-n-4
		r = ByRank(int64(start), int64(stop))
		i := -1
		want = slices.DeleteFunc(want, func(pair) bool {
			i++
			return i < start+n*oneIf(start < 0) || i > stop+n*oneIf(stop < 0)
		})
	case m.scores == 1:
		low, high := LexBound{m.member(), edge(m.rng.IntN(5))}, LexBound{m.member(), edge(m.rng.IntN(5))}
		r = ByLex(low, high)
		want = slices.DeleteFunc(want, func(p pair) bool { return !within(p.member, low.member, high.member, low.edge, high.edge) })
	default:
		low, high := ScoreBound{m.score(), edge(m.rng.IntN(3))}, ScoreBound{m.score(), edge(m.rng.IntN(3))}
		r = ByScore(low, high)
		want = slices.DeleteFunc(want, func(p pair) bool { return !within(p.score, low.score, high.score, low.edge, high.edge) })
	}
	if reversed {
		r = r.Reverse()
	}
	if m.rng.IntN(2) == 0 {
		offset, count := m.rng.IntN(9), m.rng.IntN(20)-1
		r, want = r.Limit(int64(offset), int64(count)), want[min(offset, len(want)):]
		if count >= 0 {
			want = want[:min(count, len(want))]
		}
	}
	return r, want
}

func (m *model) step(growing bool) {
	n := len(m.pairs)
	switch op := m.rng.IntN(400); {
	case n == 0 || op < 60 || growing && op < 280:
		m.set(pair{m.member(), m.score()})
	case op < 300:
		i := m.rng.IntN(n)
		e, _ := m.list.At(i)
		rank, _ := m.list.Rank(e)
		require.Equal(m, i, rank)
		found, _ := m.list.Find(e.Member(), e.Score())
		require.Equal(m, e, found)
		m.drop(i, e, m.list.Delete(e))
	case op < 370:
		m.set(pair{m.pairs[m.rng.IntN(n)].member, m.score()})
	case op < 380:
		e, ok := m.list.PopMin()
		m.drop(0, e, ok)
	case op < 390:
		e, ok := m.list.PopMax()
		m.drop(n-1, e, ok)
	case op < 399:
		r, want := m.pick()
		require.Equal(m, want, collect(m.list.Range(r)), "%+v", r)
		require.Len(m, want, m.list.Count(r))
	default:
		r, want := m.pick()
		require.Len(m, want, m.list.DeleteRange(r, func(e Entry) { delete(m.handles, e.Member()) }))
		m.pairs = slices.DeleteFunc(m.pairs, func(p pair) bool { return slices.Contains(want, p) })
	}
}

func TestAgainstSortedSlice(t *testing.T) {
	for _, blockSize := range []int{1, 2, 5, 17, 64} {
		for _, scores := range []int{1, 7, 1000} {
			t.Run(fmt.Sprintf("block=%d/scores=%d", blockSize, scores), func(t *testing.T) {
				list, err := NewWith(Options{BlockSize: blockSize, Seed: uint64(scores)})
				require.NoError(t, err)
				m := model{t, rand.New(rand.NewPCG(uint64(blockSize), uint64(scores))), list, []pair{}, map[string]Entry{}, scores}
				for i := range 3000 {
					if m.step(i < 1800); i%50 == 0 {
						require.NoError(t, list.check())
						require.True(t, slices.Equal(m.pairs, collect(list.All())))
					}
				}
				list.DeleteRange(Range{}, nil)
				assert.Equal(t, New().MemoryUsage(), list.MemoryUsage())
			})
		}
	}
}

func fill(tb testing.TB, n int, score func(int) float64) (*List, []Entry) {
	list, entries := New(), make([]Entry, n)
	for i := range entries {
		e, err := list.Insert(fmt.Sprintf("member:%09d", i), score(i))
		require.NoError(tb, err)
		entries[i] = e
	}
	return list, entries
}

func rising(i int) float64    { return float64(i) }
func scattered(i int) float64 { return float64(uint32(i) * 2654435761) }

func TestExtremeRanges(t *testing.T) {
	list, _ := fill(t, 10, rising)
	for r, want := range map[Range]int{
		ByRank(math.MinInt64, math.MaxInt64):                   10,
		ByRank(math.MaxInt64, math.MinInt64):                   0,
		ByRank(math.MinInt64, math.MinInt64):                   0,
		Range{}.Limit(math.MaxInt64, math.MaxInt64):            0,
		Range{}.Limit(math.MinInt64, 1):                        0,
		Range{}.Limit(1, math.MaxInt64).Reverse():              9,
		Range{}.Limit(1, math.MinInt64):                        9,
		ByScore(Incl(0), Incl(math.NaN())):                     0,
		ByScore(Excl(math.Inf(-1)), Excl(math.Inf(1))):         10,
		ByScore(Incl(math.Copysign(0, -1)), Incl(0)):           1,
		ByLex(LexMax(), LexMin()):                              0,
		ByLex(LexExcl(""), LexIncl("member:000000003")):        4,
		ByLex(LexMin(), LexExcl("member:000000003")).Reverse(): 3,
	} {
		assert.Len(t, collect(list.Range(r)), want, "%+v", r)
	}
}

func TestPaging(t *testing.T) {
	list, _ := fill(t, 300, func(i int) float64 { return float64(i % 7) })
	middle := ByScore(Excl(1), Incl(5))
	for _, r := range []Range{{}, ByRank(9, -1).Reverse(), middle, middle.Reverse().Limit(4, 1000)} {
		var got []pair
		for page := collect(list.Range(r.First(16))); len(page) > 0; {
			require.LessOrEqual(t, len(page), 16)
			got = append(got, page...)
			last := page[len(page)-1]
			page = collect(list.Range(r.After(last.member, last.score).First(16)))
		}
		assert.Equal(t, collect(list.Range(r)), got)
	}
	assert.Equal(t, 2, list.Count(Range{}.Limit(5, 2).First(16)))
}

func TestRefusals(t *testing.T) {
	for _, size := range []int{-1, MaxBlockSize + 1} {
		_, err := NewWith(Options{BlockSize: size})
		assert.ErrorContains(t, err, "BlockSize")
	}
	list, own := fill(t, 3, rising)
	_, foreign := fill(t, 200, rising)
	_, err := list.Insert("x", math.NaN())
	assert.ErrorIs(t, err, ErrNaN)
	assert.False(t, list.SetScore(own[0], math.NaN()))
	for _, e := range []Entry{{}, foreign[0], foreign[199]} {
		_, ok := list.Rank(e)
		assert.False(t, ok || list.Delete(e) || list.SetScore(e, 1))
	}
	for _, p := range []pair{{"", -1}, {"x", 1}, {own[2].Member(), 9}} {
		_, ok := list.Find(p.member, p.score)
		assert.False(t, ok)
	}
	_, ok := New().PopMax()
	assert.False(t, ok)
	assert.Equal(t, 3, list.Len())
}

func TestMemberLengths(t *testing.T) {
	list := New()
	for _, n := range []int{0, 1, 3, longMark - 1, longMark, longMark + 1, 70_000} {
		member := strings.Repeat("\xff", n)
		e, err := list.Insert(member, 1)
		require.NoError(t, err)
		assert.Equal(t, member, e.Member())
	}
	assert.NoError(t, list.check())
}

func TestLoopMayChangeTheList(t *testing.T) {
	for _, r := range []Range{{}, Range{}.Reverse()} {
		list, _ := fill(t, 500, scattered)
		for member, score := range list.Range(r) {
			if e, ok := list.Find(member, score); ok {
				list.Delete(e)
			}
		}
		assert.Less(t, list.Len(), 500)
		assert.NoError(t, list.check())
	}
}

func TestOrderedScoresFillBlocks(t *testing.T) {
	for _, sign := range []float64{1, -1} {
		list, _ := fill(t, 10*MaxBlockSize, func(i int) float64 { return sign * float64(i) })
		assert.Len(t, list.Layout().Nodes, 10)
	}
}

func TestAQuarterOfNodesRise(t *testing.T) {
	list, err := NewWith(Options{Seed: 1})
	require.NoError(t, err)
	var atLeast [maxLevel + 1]float64
	for range 100_000 {
		for height := list.randomHeight(); height > 0; height-- {
			atLeast[height]++
		}
	}
	assert.InEpsilonSlice(t, []float64{100_000, 25_000, 6250, 1562}, atLeast[1:5], 0.06)
}

func TestMemoryUsage(t *testing.T) {
	before := testenv.LiveHeap()
	list, _ := fill(t, 30_000, scattered)
	assert.InEpsilon(t, testenv.LiveHeap()-before, list.MemoryUsage(), 0.05)
	list.DeleteRange(ByRank(3000, -3000), nil)
	assert.InEpsilon(t, testenv.LiveHeap()-before, list.MemoryUsage(), 0.05)
}

func BenchmarkList(b *testing.B) {
	const n = 10_000
	list, entries := fill(b, n, scattered)
	b.Run("SetScore", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			list.SetScore(entries[i%n], scattered(n+i))
		}
	})
	b.Run("Rank", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			list.Rank(entries[i%n])
		}
	})
	b.Run("Count", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			list.Count(ByScore(Incl(scattered(i)), ScoreBound{}))
		}
	})
}
