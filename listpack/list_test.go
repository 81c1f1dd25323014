package listpack_test

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/listpack"
)

// boundaries holds a value on each side of every change of tag or backlen, up to 16 KiB.
func boundaries() []string {
	values := []string{"012", "-0", "+1", "1 ", "-", "\xff", "\x00", "9223372036854775808",
		"9223372036854775807", "-9223372036854775808"}
	for _, bits := range []int{0, 7, 12, 15, 23, 31} {
		for _, n := range []int64{1<<bits - 1, 1 << bits, -1 << bits, -1<<bits - 1} {
			values = append(values, strconv.FormatInt(n, 10))
		}
	}
	for _, n := range []int{0, 63, 64, 125, 126, 4095, 4096, 16377, 16378, 16379} {
		values = append(values, strings.Repeat("x", n))
	}
	return values
}

func randomValues(rng *rand.Rand, pool []string, n int) []string {
	values := make([]string, n)
	for i := range values {
		values[i] = string(rune('a' + rng.IntN(3)))
		if rng.IntN(2) == 0 {
			values[i] = pool[rng.IntN(len(pool))]
		}
	}
	return values
}

func texts(entries iter.Seq[listpack.Entry]) (values []string) {
	for e := range entries {
		values = append(values, e.String())
	}
	return values
}

func requireHolds(t *testing.T, l *listpack.List, want []string) {
	t.Helper()
	backward := texts(l.Backward())
	slices.Reverse(backward)
	require.Equal(t, len(want), l.Len())
	require.True(t, slices.Equal(want, texts(l.All())), "forward")
	require.True(t, slices.Equal(want, backward), "backward")
	require.True(t, bytes.Equal(listpack.New(want...).Bytes(), l.Bytes()), "bytes depend on history")
}

// without drops the first n copies of value.
func without(values []string, value string, n int) []string {
	return slices.DeleteFunc(values, func(v string) bool {
		if v == value {
			n--
		}
		return v == value && n >= 0
	})
}

func TestAgainstSlice(t *testing.T) {
	rng, pool := rand.New(rand.NewPCG(1, 2)), boundaries()
	var l listpack.List
	var model []string
	for range 4000 {
		i, n := rng.IntN(len(model)+1), rng.IntN(4)
		p, end := l.Seek(i), min(i+n, len(model))
		values := randomValues(rng, pool, 1+rng.IntN(6))
		require.Equal(t, i, l.Index(p))
		require.Equal(t, l.Seek(end), l.Skip(p, n))
		require.Equal(t, p, l.Prev(l.Next(p)))
		if found := slices.Index(model[i:], values[0]); found >= 0 {
			require.Equal(t, l.Seek(i+found), l.Find(p, values[0], 1))
		} else {
			require.Equal(t, listpack.End, l.Find(p, values[0], 1))
		}
		switch before := len(model); rng.IntN(9) {
		case 0, 1:
			require.True(t, l.Insert(p, values...))
			model = slices.Insert(model, i, values...)
		case 2:
			if l.Replace(p, values[0]) {
				model[i] = values[0]
			}
		case 3:
			next := l.Delete(p, n)
			require.Equal(t, l.Seek(i), next)
			model = slices.Delete(model, i, end)
		case 4:
			model = without(model, values[0], n)
			require.Equal(t, before-len(model), l.Remove(values[0], n))
		case 5:
			slices.Reverse(model)
			model = without(model, values[0], n)
			slices.Reverse(model)
			require.Equal(t, before-len(model), l.RemoveLast(values[0], n))
		case 6:
			part := l.Slice(p, l.Seek(end))
			require.True(t, l.Concat(&part))
			model = append(model, model[i:end]...)
		case 7:
			l.DeleteFunc(p, func(e listpack.Entry) bool { return e.Len() > n })
			model = append(model[:i], slices.DeleteFunc(model[i:], func(v string) bool { return len(v) > n })...)
		case 8:
			to := rng.IntN(len(model) + 1)
			if l.Move(p, n, l.Seek(to)); to < i {
				model = slices.Concat(model[:to], model[i:end], model[to:i], model[end:])
			} else if to > end {
				model = slices.Concat(model[:i], model[end:to], model[i:end], model[to:])
			}
		}
		if len(model) > 40 {
			l.Delete(l.First(), 35)
			model = model[35:]
		}
		requireHolds(t, &l, model)
	}
}

func TestDequeAgainstSlice(t *testing.T) {
	rng, pool := rand.New(rand.NewPCG(3, 4)), boundaries()
	capacity := func(need int) int { return rng.IntN(3 * need) }
	var d listpack.Deque
	var model []string
	for range 4000 {
		view := d.View()
		e, n := listpack.Of(randomValues(rng, pool, 1)[0]), rng.IntN(5)
		if own, ok := view.Get(n); ok && rng.IntN(2) == 0 {
			e = own
		}
		switch rng.IntN(9) {
		case 0, 1, 2:
			model = slices.Insert(model, 0, e.String())
			require.True(t, d.PushFront(e, capacity))
		case 3, 4, 5:
			model = append(model, e.String())
			require.True(t, d.PushBack(e, capacity))
		case 6:
			d.DropFront(2 * n)
			model = model[min(2*n, len(model)):]
		case 7:
			d.DropBack(2 * n)
			model = model[:max(len(model)-2*n, 0)]
		case 8:
			d = listpack.DequeOf(d.Take())
		}
		view = d.View()
		requireHolds(t, &view, model)
	}
}

func TestBytesEqualRedis(t *testing.T) {
	client, ctx := testenv.Redis(t), t.Context()
	require.NoError(t, client.ConfigSet(ctx, "hash-max-listpack-value", "10000000").Err())
	var l listpack.List
	for i, value := range append(boundaries(), strings.Repeat("y", 1<<21-6), strings.Repeat("y", 1<<21-5)) {
		require.NoError(t, client.HSet(ctx, "h", i, value).Err())
		l.Append(strconv.Itoa(i), value)
	}
	dump, err := client.Dump(ctx, "h").Bytes()
	require.NoError(t, err)
	const typeAndLength, versionAndChecksum = 6, 10
	theirs := dump[typeAndLength : len(dump)-versionAndChecksum]
	assert.True(t, bytes.Equal(theirs, l.Bytes()))

	parsed, err := listpack.FromBytes(theirs)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(theirs, parsed.Bytes()))
}

func TestSearchWithStride(t *testing.T) {
	keys := boundaries()
	for stride := 1; stride <= 3; stride++ {
		var l listpack.List
		for n, next := range keys {
			assert.Equal(t, listpack.End, l.Lookup(next, stride), "so far it is only a value")
			assert.Equal(t, listpack.End, l.Find(l.First(), next, stride))
			l.Append(next)
			l.Append(slices.Repeat([]string{keys[(n+1)%len(keys)]}, stride-1)...)
			for i, key := range keys[:n+1] {
				assert.Equal(t, l.Seek(i*stride), l.Lookup(key, stride))
				assert.Equal(t, l.Seek(i*stride), l.Find(l.First(), key, stride))
			}
		}
	}
}

func TestExtremeArguments(t *testing.T) {
	for _, l := range []*listpack.List{{}, listpack.New("a", "b", "c")} {
		for _, n := range []int{math.MinInt, -4, 0, 4, math.MaxInt} {
			assert.Equal(t, listpack.End, l.Lookup("z", n))
			assert.Equal(t, listpack.End, l.Find(l.First(), "z", n))
			_, ok := l.Get(n)
			assert.Equal(t, n == 0 && l.Len() > 0, ok)
		}
		l.Grow(math.MinInt)
		assert.Equal(t, listpack.End, l.Delete(l.First(), math.MaxInt))
		requireHolds(t, l, nil)
	}
}

func TestMaxSize(t *testing.T) {
	tooMuch := slices.Repeat([]string{strings.Repeat("x", 1<<20)}, listpack.MaxSize>>20)
	for _, values := range [][]string{nil, {"a"}} {
		l := listpack.New(values...)
		assert.False(t, l.Append(tooMuch...))
		requireHolds(t, l, values)
	}
}

func TestValuesMayViewTheList(t *testing.T) {
	for _, size := range []int{3, 300} {
		a, b := strings.Repeat("a", size), strings.Repeat("b", size)
		l := listpack.New(a, b)
		l.Grow(10 * size)
		view, _ := l.At(l.Last()).View()
		l.Insert(l.First(), view, view)
		requireHolds(t, l, []string{b, b, a, b})
		l.Concat(l)
		view, _ = l.At(l.First()).View()
		assert.Equal(t, 6, l.Remove(view, 9))
		requireHolds(t, l, []string{a, a})
	}
}

func TestCountSaturates(t *testing.T) {
	values := slices.Repeat([]string{"1"}, 65540)
	l := listpack.New(values...)
	assert.Equal(t, []byte{0xff, 0xff}, l.Bytes()[4:6])
	requireHolds(t, l, values)
	l.Delete(l.First(), 6)
	assert.Equal(t, []byte{0xfe, 0xff}, l.Bytes()[4:6])
}

func TestEntryText(t *testing.T) {
	values := boundaries()
	for _, v := range values {
		e := listpack.Of(v)
		assert.Equal(t, len(v), e.Len())
		assert.Equal(t, ">"+v, string(e.AppendTo([]byte(">"))))
		assert.Equal(t, listpack.New(v).Size()-listpack.EmptySize, e.Size())
		for _, w := range values {
			assert.Equal(t, strings.Compare(v, w), e.Compare(w))
		}
	}
}

func TestChangesInPlaceDoNotAllocate(t *testing.T) {
	l := listpack.New("name", "Ada", "born", "1815")
	l.Grow(10)
	packed := l.Bytes()
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		l := listpack.Wrap(packed)
		l.Insert(l.First(), "k", "v")
		l.Replace(l.Next(l.Lookup("born", 2)), "1816")
		l.Delete(l.First(), 2)
		l.At(l.Last()).Compare("2")
	}))
}

func TestMemoryUsage(t *testing.T) {
	lists := make([]listpack.List, 1000)
	base := testenv.LiveHeap()
	for _, keep := range []int{100, 5} {
		total := 0
		for i := range lists {
			l := &lists[i]
			l.Append(slices.Repeat([]string{fmt.Sprintf("%0*d", 100+i%50, 0)}, 100)...)
			l.Delete(l.Seek(keep), math.MaxInt)
			require.Less(t, l.MemoryUsage(), l.Size()*5/4)
			total += l.MemoryUsage()
		}
		assert.InEpsilon(t, testenv.LiveHeap()-base, total, 0.1)
	}
	assert.Equal(t, 5, lists[0].Len())
}
