package object

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// drawSet returns a set of any encoding, with its model.
func drawSet(r *rand.Rand, cfg *Config) (Set, map[string]bool) {
	s, model, prefixes := Set{cfg: cfg}, map[string]bool{}, [][]string{{""}, {""}, {"", "w"}, {"w"}}[r.IntN(4)]
	for range r.IntN(1 << r.IntN(9)) {
		member := prefixes[r.IntN(len(prefixes))] + strconv.Itoa(r.IntN(150)-20)
		s.Add(member)
		model[member] = true
	}
	return s, model
}

func TestSetAlgebraAgainstMaps(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	cfg := &Config{SetMaxIntsetEntries: 70, SetMaxListpackEntries: 60, SetMaxListpackValue: 64}
	for range 500 {
		sets, models := make([]Set, 1+r.IntN(4)), []map[string]bool{}
		holders := map[string]int{}
		for i := range sets {
			var model map[string]bool
			sets[i], model = drawSet(r, cfg)
			models = append(models, model)
			for member := range model {
				holders[member]++
			}
		}
		check := func(m Members, belongs func(string) bool) int {
			want := slices.DeleteFunc(slices.Sorted(maps.Keys(holders)), func(s string) bool { return !belongs(s) })
			filled := Set{cfg: cfg}
			filled.Fill(m)
			require.Equal(t, strings.Join(want, " "), strings.Join(slices.Sorted(slices.Values(m.Strings())), " "))
			require.Equal(t, strings.Join(want, " "), strings.Join(slices.Sorted(filled.All()), " "))
			return len(want)
		}
		check(Union(sets), func(string) bool { return true })
		check(Difference(sets), func(s string) bool { return models[0][s] && holders[s] == 1 })
		n := check(Intersection(sets), func(s string) bool { return holders[s] == len(sets) })
		require.Equal(t, n, IntersectionLen(sets, 0))
		require.Equal(t, min(n, 2), IntersectionLen(sets, 2))
	}
}

// drawZInput returns a sorted set or a set of any encoding, with its scores.
func drawZInput(t *testing.T, r *rand.Rand, cfg *Config) (ZInput, map[string]float64) {
	set, members := drawSet(r, cfg)
	in, scores := ZInput{ZSet: ZSet{cfg: cfg}, Weight: float64(r.IntN(5) - 2)}, map[string]float64{}
	if r.IntN(3) == 0 {
		in.Set = &set
	}
	for _, member := range slices.Sorted(maps.Keys(members)) {
		if scores[member] = 1; in.Set == nil {
			scores[member] = float64(r.IntN(40)) / 4 // sums are exact in any order
			_, err := in.ZSet.Add(member, scores[member])
			require.NoError(t, err)
		}
	}
	return in, scores
}

func TestZSetAlgebraAgainstMaps(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	cfg := &Config{SetMaxIntsetEntries: 70, SetMaxListpackEntries: 60, SetMaxListpackValue: 64, ZSetMaxListpackEntries: 60, ZSetMaxListpackValue: 64}
	for range 300 {
		inputs, sums, holders := make([]ZInput, 1+r.IntN(1+r.IntN(12))), map[string]float64{}, map[string]int{}
		var first map[string]float64
		for i := range slices.Backward(inputs) {
			inputs[i], first = drawZInput(t, r, cfg)
			for member, score := range first {
				sums[member] += score * inputs[i].Weight
				holders[member]++
			}
		}
		check := func(got []Z, scores map[string]float64, belongs func(holders int) bool) int {
			var want []Z
			for member, score := range scores {
				if belongs(holders[member]) {
					want = append(want, Z{score, member})
				}
			}
			for _, members := range [][]Z{want, got} {
				slices.SortFunc(members, func(a, b Z) int { return strings.Compare(a.Member, b.Member) })
			}
			require.True(t, slices.Equal(want, got), "want %v, got %v", want, got)
			return len(want)
		}
		check(ZDifference(slices.Clone(inputs)), first, func(n int) bool { return n == 1 })
		check(ZUnion(slices.Clone(inputs), AggregateSum), sums, func(int) bool { return true })
		n := check(ZIntersection(slices.Clone(inputs), AggregateSum), sums, func(n int) bool { return n == len(inputs) })
		require.Equal(t, n, ZIntersectionLen(slices.Clone(inputs), 0))
		require.Equal(t, min(n, 2), ZIntersectionLen(inputs, 2))
	}
}

func TestSetPopN(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	cfg := &Config{SetMaxIntsetEntries: 70, SetMaxListpackEntries: 10, SetMaxListpackValue: 64}
	for range 500 {
		s, model := drawSet(r, cfg)
		want, n := s.Encoding(), r.IntN(len(model)+2)
		popped := s.PopN(n, r)
		require.Len(t, popped, min(n, len(model)))
		require.Equal(t, slices.Sorted(maps.Keys(model)), slices.Sorted(slices.Values(slices.AppendSeq(popped, s.All()))))
		if want == Hashtable && 5*s.Len() <= n && s.Len() <= cfg.SetMaxListpackEntries {
			want = Listpack
		}
		if s.Len() > 0 {
			require.Equal(t, want, s.Encoding())
		}
	}
}

func TestZSetFillEqualsAdd(t *testing.T) {
	for _, n := range []int{0, 1, 40, 128, 129} {
		var added, filled ZSet
		var sorted []Z
		for i := range n {
			sorted = append(sorted, Z{float64(i-5) / 4, "m" + strconv.Itoa(i)})
			_, err := added.Add(sorted[i].Member, sorted[i].Score)
			require.NoError(t, err)
		}
		filled.Fill(sorted)
		require.Equal(t, added.Packed(), filled.Packed())
		require.Equal(t, n, filled.Len())
		for _, m := range sorted {
			score, ok := filled.Score(m.Member)
			require.True(t, ok)
			require.Equal(t, m.Score, score)
		}
	}
}

func TestUnionOfManySmallSetsOutgrowsItsIndex(t *testing.T) {
	const n = 300
	sets, inputs := make([]Set, n), make([]ZInput, n)
	for i := range sets {
		sets[i].AddAll("w"+strconv.Itoa(i), "w"+strconv.Itoa(i/2))
		inputs[i] = ZInput{Set: &sets[i], Weight: 1}
	}
	require.Equal(t, n, Union(sets).Len())
	require.Len(t, ZUnion(inputs, AggregateSum), n)
}

func TestAlgebraOfNoInputsIsEmpty(t *testing.T) {
	for _, m := range []Members{Union(nil), Intersection(nil), Difference(nil)} {
		require.Empty(t, m.Strings())
	}
	require.Empty(t, slices.Concat(ZUnion(nil, AggregateSum), ZIntersection(nil, AggregateSum), ZDifference(nil)))
	require.Zero(t, IntersectionLen(nil, 0)+ZIntersectionLen(nil, 0))
}
