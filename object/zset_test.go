package object_test

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/skiplist"
	"github.com/marrow/marrow/zset"
)

var zsetScores = []float64{
	0, 1, 2, -3, 0.5, 0.1, -1e-7, 4096, 1 << 40, 1 << 62, 5e18, 9.1234567890123e18, 1e300, 5e-324, math.Inf(1), math.Inf(-1),
}

func zsetMember(rng *rand.Rand) string {
	return []string{"", "m", "0", "-"}[rng.IntN(4)] + fmt.Sprint(rng.IntN(25)*999)
}

func zsetOf(tb testing.TB, maxListpack, n int) *object.ZSet {
	z := object.NewZSet(object.Config{ZSetMaxListpackEntries: maxListpack, ZSetMaxListpackValue: 64})
	for i := range n {
		_, err := z.Add(fmt.Sprint("m", i), float64(i))
		require.NoError(tb, err)
	}
	return z
}

// The skiplist has a model of its own, so here it is the model for the listpack.
func TestZSetEncodingsAgree(t *testing.T) {
	for _, scores := range [][]float64{zsetScores, {7}} {
		rng := rand.New(rand.NewPCG(1, 2))
		score := func() float64 { return scores[rng.IntN(len(scores))] }
		small, big := zsetOf(t, 128, 0), zsetOf(t, 0, 0)
		for range 3000 {
			member, s, op := zsetMember(rng), score(), rng.IntN(40)
			r := skiplist.ByScore(skiplist.Excl(score()), skiplist.Incl(score()))
			if rng.IntN(2) == 0 {
				r = skiplist.ByRank(rng.Int64N(60)-30, rng.Int64N(60)-30)
			} else if len(scores) == 1 {
				r = skiplist.ByLex(skiplist.LexIncl(member), skiplist.LexExcl(zsetMember(rng)))
			}
			if rng.IntN(2) == 0 {
				r = r.Reverse().Limit(rng.Int64N(3), rng.Int64N(9)-1)
			}
			step := func(z *object.ZSet) string {
				var changed string
				switch {
				case op == 0:
					changed = fmt.Sprint(z.RemoveRange(r))
				case op < 8:
					changed = fmt.Sprint(z.Remove(member))
				default:
					changed = fmt.Sprint(z.Add(member, s))
				}
				return fmt.Sprintln(changed, z.Len(), z.Contains(member), fmt.Sprint(z.Rank(member)), fmt.Sprint(z.Score(member)),
					z.Count(r), z.AppendRange(nil, r), z.AppendMembers(nil, r))
			}
			require.Equal(t, step(big), step(small))
		}
		assert.Equal(t, maps.Collect(big.All()), maps.Collect(small.Backward()))
		assert.Equal(t, object.Listpack, small.Encoding())
		assert.Equal(t, object.Skiplist, big.Encoding())
	}
}

func TestZSetListpackEqualsRedis(t *testing.T) {
	client, rng := testenv.Redis(t), rand.New(rand.NewPCG(3, 4))
	z, scores := zsetOf(t, 128, 0), append([]float64{math.Copysign(0, -1)}, zsetScores...)
	for range 400 {
		member, score := zsetMember(rng), scores[rng.IntN(len(scores))]
		_, err := z.Add(member, score)
		require.NoError(t, err)
		require.NoError(t, client.ZAdd(t.Context(), "z", redis.Z{Score: score, Member: member}).Err())
		dump, err := client.Dump(t.Context(), "z").Bytes()
		require.NoError(t, err)
		const trailer = 10 // version and checksum
		require.True(t, bytes.HasSuffix(dump[:len(dump)-trailer], z.Packed()), "after adding %q at %v", member, score)
	}
}

func TestZSetConversion(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*object.ZSet)
		want   object.Encoding
	}{
		"new score":      {func(z *object.ZSet) { _, _ = z.Add("m0", 9) }, object.Listpack},
		"one too many":   {func(z *object.ZSet) { _, _ = z.Add("x", 9) }, object.Skiplist},
		"refused":        {func(z *object.ZSet) { _, _ = z.Add("x", math.NaN()) }, object.Listpack},
		"longest member": {func(z *object.ZSet) { z.Remove("m0"); _, _ = z.Add(strings.Repeat("x", 64), 9) }, object.Listpack},
		"long member":    {func(z *object.ZSet) { z.Remove("m0"); _, _ = z.Add(strings.Repeat("x", 65), 9) }, object.Skiplist},
		"small batch":    {func(z *object.ZSet) { z.Reserve(4) }, object.Listpack},
		"large batch":    {func(z *object.ZSet) { z.Reserve(5) }, object.Skiplist},
	} {
		z := zsetOf(t, 4, 4)
		c.change(z)
		clone := z.Clone()
		z.RemoveRange(skiplist.Range{})
		assert.Equal(t, c.want, clone.Encoding(), name)
		assert.Equal(t, c.want == object.Skiplist, clone.Packed() == nil, name)
		assert.Subset(t, clone.AppendRange(nil, skiplist.Range{}), []object.Z{{Score: 1, Member: "m1"}, {Score: 3, Member: "m3"}}, name)
	}
}

func TestZSetRefusesNaN(t *testing.T) {
	for _, maxListpack := range []int{0, 128} {
		z := zsetOf(t, maxListpack, 1)
		for _, member := range []string{"m0", "new"} {
			added, err := z.Add(member, math.NaN())
			assert.False(t, added)
			assert.ErrorIs(t, err, zset.ErrNaN)
		}
		assert.Equal(t, map[string]float64{"m0": 0}, maps.Collect(z.All()))
	}
}

func TestZSetViewAllocatesNothing(t *testing.T) {
	cfg, packed := object.DefaultConfig(), zsetOf(t, 128, 20).Packed()
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		var z object.ZSet
		z.Wrap(&cfg, packed)
		_, _ = z.Add("m3", 15)
		_, _ = z.Add("m3", 3)
		z.Rank("m3")
		z.Count(skiplist.ByScore(skiplist.Incl(2), skiplist.Excl(9)))
		z.Count(skiplist.ByLex(skiplist.LexIncl("m2"), skiplist.LexMax()))
	}))
}

func TestZSetStringsOutliveChanges(t *testing.T) {
	z := zsetOf(t, 128, 3)
	members := z.AppendMembers(nil, skiplist.Range{})
	_, _ = z.Add("m0", 9)
	assert.Equal(t, []string{"m0", "m1", "m2"}, members)
}

func TestZSetSamplesAreFair(t *testing.T) {
	const members, draws = 12, 12_000
	for _, maxListpack := range []int{0, 128} {
		z, rng := zsetOf(t, maxListpack, members), rand.New(rand.NewPCG(5, 6))
		for _, n := range []int{1, 3, 8} {
			distinct, repeated := make([]int, members), make([]int, members)
			for range draws / n {
				seen := map[string]bool{}
				for member, score := range z.Sample(n, rng) {
					seen[member] = true
					distinct[int(score)]++
				}
				require.Len(t, seen, n)
				for _, score := range z.SampleWithRepeats(n, rng) {
					repeated[int(score)]++
				}
			}
			for _, count := range append(distinct, repeated...) {
				assert.InEpsilon(t, draws/members, count, 0.15)
			}
		}
		assert.Len(t, maps.Collect(z.Sample(math.MaxInt, nil)), members)
		assert.Empty(t, maps.Collect(z.Sample(-1, nil)))
		for member := range z.SampleWithRepeats(math.MaxInt, nil) { // draws are made only as they are wanted
			assert.True(t, z.Contains(member))
			break
		}
	}
	assert.Empty(t, maps.Collect(zsetOf(t, 128, 0).SampleWithRepeats(3, nil)))
}

func TestZSetMemoryUsage(t *testing.T) {
	for _, n := range []int{100, 200} {
		before, total := testenv.LiveHeap(), 0
		sets := make([]*object.ZSet, 1000) // enough to outweigh what earlier tests free meanwhile
		for i := range sets {
			sets[i] = zsetOf(t, 128, n)
		}
		heap := testenv.LiveHeap() - before
		for _, z := range sets {
			total += z.MemoryUsage() + mem.SizeOf[object.Config]() // each has a Config of its own
		}
		assert.InEpsilon(t, heap, total, 0.1)
	}
}

func ExampleZSet() {
	z := object.NewZSet(object.DefaultConfig())
	_, _ = z.Add("ada", 2)
	_, _ = z.Add("bob", 1.5)
	fmt.Println(z.Encoding(), z.AppendRange(nil, skiplist.ByRank(0, -1)))

	_, _ = z.Add(strings.Repeat("x", 65), 3)
	fmt.Println(z.Encoding())
	// Output:
	// listpack [{1.5 bob} {2 ada}]
	// skiplist
}
