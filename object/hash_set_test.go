package object_test

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/object"
)

func keyedText(rng *rand.Rand, spread int) string {
	n := rng.IntN(spread)
	switch rng.IntN(3) {
	case 0:
		return strconv.Itoa(n - 5)
	case 1:
		return strings.Repeat(string([]byte{0x7f + byte(rng.IntN(2))}), n)
	}
	return "0" + strconv.Itoa(n)
}

func TestHashAgainstMap(t *testing.T) {
	for _, spread := range []int{3, 60, 300} {
		rng := rand.New(rand.NewPCG(1, uint64(spread)))
		h, model, held := object.NewHash(object.DefaultConfig()), map[string]string{}, map[string]string{}
		for step := range 5000 {
			field, value := keyedText(rng, spread), keyedText(rng, spread)
			want, exists := model[field]
			got, ok := h.Get(field)
			require.Equal(t, want, got)
			require.Equal(t, exists, ok)
			held[want] = got
			if rng.IntN(3) == 0 {
				require.Equal(t, exists, h.Delete(field))
				delete(model, field)
			} else {
				require.Equal(t, !exists, h.Set(field, value))
				model[field] = value
			}
			if step%100 == 0 {
				old := h
				h = h.Clone()
				require.Equal(t, old.Encoding(), h.Encoding())
				require.Equal(t, model, maps.Collect(old.All()))
				for field, value := range old.All() {
					held[strings.Clone(value)] = value
					old.Delete(field)
				}
				require.Zero(t, old.Len())
			}
			require.Equal(t, len(model), h.Len())
		}
		for want, got := range held {
			require.Equal(t, want, got, "a returned string changed")
		}
	}
}

func TestSetAgainstMap(t *testing.T) {
	for _, spread := range []int{3, 30, 700} {
		rng := rand.New(rand.NewPCG(2, uint64(spread)))
		s, model := object.NewSet(object.DefaultConfig()), map[string]bool{}
		for step := range 4000 {
			member := strconv.Itoa(rng.IntN(spread) << (step / 500 * 12))
			if step > 2000 {
				member = keyedText(rng, spread)
			}
			require.Equal(t, model[member], s.Contains(member))
			switch rng.IntN(8) {
			case 0, 1:
				require.Equal(t, model[member], s.Remove(member))
				delete(model, member)
			case 2:
				member, ok := s.Pop(rng)
				require.Equal(t, len(model) > 0, ok)
				require.Equal(t, ok, model[member])
				delete(model, member)
			default:
				require.Equal(t, !model[member], s.Add(member))
				model[member] = true
			}
			if step%100 == 0 {
				old := s
				s = s.Clone()
				require.Equal(t, old.Encoding(), s.Encoding())
				require.Equal(t, slices.Sorted(maps.Keys(model)), slices.Sorted(old.All()))
				for member := range old.All() {
					old.Remove(member)
				}
				require.Zero(t, old.Len())
			}
			require.Equal(t, len(model), s.Len())
		}
	}
}

// A table leaves the lengths out of items like its first, which must not confuse it about the others.
func TestHashKeepsItemsOfEveryShape(t *testing.T) {
	h, model := object.NewHash(object.Config{}), map[string]string{}
	for _, n := range []int{16, 0, 1, 15, 126, 127, 128, 70_000} {
		for i, first := range []string{"a", "\x00", "\x7f", "\x80", "\x90", "\xff"} {
			field, value := strings.Repeat(first, n), strings.Repeat("v", n*min(i^1, 1))
			h.Set(field, value)
			model[field] = value
		}
	}
	assert.Equal(t, model, maps.Collect(h.All()))
	assert.Equal(t, model, maps.Collect(h.Clone().All()))
}

func numbered(prefix string, n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = prefix + strconv.Itoa(i)
	}
	return texts
}

func TestHashAndSetConvertAsRedisDoes(t *testing.T) {
	client := testenv.Redis(t)
	long := strings.Repeat("x", 64)
	for i, batches := range [][][]string{
		{numbered("", 512), {"1", "2"}, {"512", "513"}},
		{numbered("", 126), {"a", "a"}, {"b", "b"}, {"c", "c"}},
		{numbered("", 128), {"a", "a"}},
		{numbered("w", 1024), {"w0", "1"}, {"a", "b"}},
		{{"1", "2"}, slices.Repeat([]string{"1"}, 512), slices.Repeat([]string{"1"}, 514)},
		{{"a", "b"}, slices.Repeat([]string{"a"}, 128), slices.Repeat([]string{"a"}, 130)},
		{slices.Repeat([]string{"a"}, 1026)},
		{{long, long}, {long, long + "x"}},
		{{"1", long + "x"}},
	} {
		h, s := object.NewHash(object.DefaultConfig()), object.NewSet(object.DefaultConfig())
		require.NoError(t, client.FlushAll(t.Context()).Err())
		for _, batch := range batches {
			assert.EqualValues(t, client.HSet(t.Context(), "h", batch).Val(), h.SetAll(batch...))
			assert.EqualValues(t, client.SAdd(t.Context(), "s", batch).Val(), s.AddAll(batch...))
			assert.EqualValues(t, client.ObjectEncoding(t.Context(), "h").Val(), h.Encoding(), i)
			assert.EqualValues(t, client.ObjectEncoding(t.Context(), "s").Val(), s.Encoding(), i)
			assert.Contains(t, client.Dump(t.Context(), "h").Val(), string(h.Packed()), i)
			assert.Contains(t, client.Dump(t.Context(), "s").Val(), string(s.Packed()), i)
		}
	}
}

func TestHashAndSetSamplesAreFair(t *testing.T) {
	const size, draws = 40, 20_000
	type sampler func(int, *rand.Rand) iter.Seq[string]
	fieldsOf := func(sample func(int, *rand.Rand) iter.Seq2[string, string]) sampler {
		return func(n int, rng *rand.Rand) iter.Seq[string] {
			return func(yield func(string) bool) {
				sample(n, rng)(func(field, value string) bool { return field == value && yield(field) })
			}
		}
	}
	samplers := map[string][2]sampler{}
	for _, cfg := range []object.Config{object.DefaultConfig(), {SetMaxListpackEntries: size, SetMaxListpackValue: 9}, {}} {
		h, s := object.NewHash(cfg), object.NewSet(cfg)
		require.Empty(t, slices.Collect(s.SampleWithRepeats(3, nil)))
		for _, text := range numbered("", size) {
			h.Set(text, text)
			s.Add(text)
		}
		samplers["hash "+string(h.Encoding())] = [2]sampler{fieldsOf(h.Sample), fieldsOf(h.SampleWithRepeats)}
		samplers["set "+string(s.Encoding())] = [2]sampler{s.Sample, s.SampleWithRepeats}
	}
	require.Len(t, samplers, 5)
	for name, pair := range samplers {
		rng := rand.New(rand.NewPCG(3, 4))
		assert.ElementsMatch(t, numbered("", size), slices.Collect(pair[0](math.MaxInt, nil)), name)
		assert.Empty(t, slices.Collect(pair[0](math.MinInt, nil)), name)
		for i, n := range []int{1, 50, 4, 4, 20} {
			hits := map[string]int{}
			for range draws / n {
				picks := slices.Sorted(pair[i%2](n, rng))
				for _, text := range picks {
					hits[text]++
				}
				if i%2 == 0 {
					picks = slices.Compact(picks)
				}
				require.Len(t, picks, n, name)
			}
			for _, text := range numbered("", size) { // 140 is over six standard deviations
				assert.InDelta(t, draws/size, hits[text], 140, "%s, %d at a time", name, n)
			}
		}
	}
}

func TestSetScanSurvivesResizes(t *testing.T) {
	s, stable, passing := object.NewSet(object.Config{}), numbered("stable", 500), numbered("passing", 3000)
	s.AddAll(stable...)
	var seen []string
	for cursor, page := uint64(0), 0; page == 0 || cursor != 0; page++ {
		seen, cursor = s.Scan(seen, cursor, 40)
		for _, member := range passing {
			if page%2 == 0 {
				s.Add(member)
			} else {
				s.Remove(member)
			}
		}
	}
	assert.ElementsMatch(t, stable, slices.DeleteFunc(seen, func(m string) bool { return m[0] == 'p' }))
}

func TestHashAndSetViewsAllocateNothing(t *testing.T) {
	cfg := object.DefaultConfig()
	h, s := object.NewHash(cfg), object.NewSet(cfg)
	h.SetAll("a", "1", "b", "2")
	s.AddAll("1", "2", "3")
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		hv, sv := object.Hash{}, object.Set{}
		hv.Wrap(&cfg, h.Packed(), false)
		sv.Wrap(&cfg, s.Packed(), s.Encoding() == object.Intset)
		if hv.Set("a", "9") || !hv.Contains("b") || !sv.Remove("2") || !sv.Add("2") {
			t.Error("a view does not hold its source's items")
		}
	}))
	assert.Equal(t, map[string]string{"a": "9", "b": "2"}, maps.Collect(h.All()))
}

func TestHashAndSetMemoryUsage(t *testing.T) {
	const n = 50_000
	before := testenv.LiveHeap()
	h, s := object.NewHash(object.DefaultConfig()), object.NewSet(object.DefaultConfig())
	for i := range n {
		text := fmt.Sprintf("%016d", i)
		h.Set(text, "first")
		h.Set(text, text+text)
		s.Add(text)
	}
	assert.InEpsilon(t, testenv.LiveHeap()-before, h.MemoryUsage()+s.MemoryUsage(), 0.02)
	assert.Less(t, h.MemoryUsage(), 63*n)
	assert.Less(t, s.MemoryUsage(), 31*n)
	for i := range n * 9 / 10 {
		text := fmt.Sprintf("%016d", i)
		h.Delete(text)
		s.Remove(text)
	}
	assert.InEpsilon(t, testenv.LiveHeap()-before, h.MemoryUsage()+s.MemoryUsage(), 0.1)
	assert.Less(t, h.MemoryUsage()+s.MemoryUsage(), 140*n/10)
}

// From 16 MiB of items, a table allocates them in runs. A clone must not take from the same ones.
func TestALargeHashAndItsCloneGrowApart(t *testing.T) {
	const n, more = 45_000, 2000
	text := func(i int) string { return fmt.Sprintf("%0480d", i) }
	before := testenv.LiveHeap()
	h := object.NewHash(object.DefaultConfig())
	for i := range n {
		h.Set(strconv.Itoa(i), text(i))
	}
	assert.InEpsilon(t, testenv.LiveHeap()-before, h.MemoryUsage(), 0.02)
	clone := h.Clone()
	for i := n; i < n+more; i++ {
		h.Set(strconv.Itoa(i), text(i))
		clone.Set(strconv.Itoa(i), text(-i))
	}
	for i := n; i < n+more; i++ {
		ours, _ := h.Get(strconv.Itoa(i))
		theirs, _ := clone.Get(strconv.Itoa(i))
		require.Equal(t, []string{text(i), text(-i)}, []string{ours, theirs})
	}
	for i := range n + more - 1 {
		h.Delete(strconv.Itoa(i))
	}
	assert.Less(t, h.MemoryUsage(), 4096)
}

func ExampleHash() {
	h := object.NewHash(object.DefaultConfig())
	h.Set("name", "Ada")
	fmt.Println(h.Encoding())
	h.Set("bio", strings.Repeat("x", 65))
	fmt.Println(h.Encoding())
	fmt.Println(h.Get("name"))
	// Output:
	// listpack
	// hashtable
	// Ada true
}

func ExampleSet() {
	s := object.NewSet(object.DefaultConfig())
	for _, member := range []string{"7", "seven", strings.Repeat("7", 65)} {
		s.Add(member)
		fmt.Println(s.Len(), s.Encoding())
	}
	// Output:
	// 1 intset
	// 2 listpack
	// 3 hashtable
}

func BenchmarkSetFill(b *testing.B) {
	members := numbered("member:00", 500_000)
	for b.Loop() {
		s := object.NewSet(object.DefaultConfig())
		for _, member := range members {
			s.Add(member)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(members)), "ns/member")
}

func TestFieldsDoNotKeepLargeValuesAlive(t *testing.T) {
	const fields, size = 64, 64 << 10
	for name, read := range map[string]func(*object.Hash) iter.Seq2[string, string]{
		"All":               (*object.Hash).All,
		"Sample":            func(h *object.Hash) iter.Seq2[string, string] { return h.Sample(fields, nil) },
		"SampleWithRepeats": func(h *object.Hash) iter.Seq2[string, string] { return h.SampleWithRepeats(fields, nil) },
	} {
		base, h := testenv.LiveHeap(), object.NewHash(object.DefaultConfig())
		for i := range fields {
			h.Set(strconv.Itoa(i), strings.Repeat("v", size))
		}
		var kept []string
		for field := range read(h) {
			kept = append(kept, field)
		}
		assert.Less(t, testenv.LiveHeap()-base, int64(fields*size/10), name)
		assert.Len(t, kept, fields)
	}
}
