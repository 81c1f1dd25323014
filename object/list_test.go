package object_test

import (
	"fmt"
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

func listWithFill(fill int, items ...string) *object.List {
	cfg := object.DefaultConfig()
	cfg.ListMaxListpackSize = fill
	l := object.NewList(cfg)
	l.PushBack(items...)
	return l
}

func TestListConvertsUpAndBackAtHalf(t *testing.T) {
	for _, c := range []struct{ fill, up, down int }{{-2, 683, 340}, {10, 11, 5}} {
		l := listWithFill(c.fill)
		for l.Encoding() == object.Listpack {
			l.PushBack("abcdefghij")
		}
		assert.Equal(t, c.up, l.Len())
		assert.Nil(t, l.Packed())
		assert.Equal(t, object.Quicklist, l.Clone().Encoding())
		for l.Encoding() == object.Quicklist {
			l.PopBack()
		}
		assert.Equal(t, c.down, l.Len())
	}
}

func TestListEncodingsAgree(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	packed, quick := listWithFill(-5), listWithFill(3)
	edge := func() int { return []int{math.MinInt, math.MaxInt, -1, 0, rng.IntN(60) - 30, rng.IntN(8)}[rng.IntN(6)] }
	for range 5000 {
		a, b := strconv.Itoa(rng.IntN(4)), strings.Repeat("x", rng.IntN(4))
		i, j, op := edge(), edge(), rng.IntN(20)
		apply := func(l *object.List) string {
			switch op {
			case 0:
				return fmt.Sprint(l.PopFrontN(i%4), l.PopBackN(j%4))
			case 1:
				return fmt.Sprint(l.Rotate(i < 0, j < 0))
			case 2:
				return fmt.Sprint(l.Set(i, a), l.InsertBefore(a, b), l.InsertAfter(b, a))
			case 3:
				return fmt.Sprint(l.Remove(a, i))
			case 4:
				l.Trim(i, j)
			case 5, 6, 7:
				l.PushFront(a, b)
				l.PushBack(b)
			}
			item, ok := l.Get(i)
			return fmt.Sprint(item, ok, l.Range(i, j), slices.Collect(l.Indexes(a, j, i < 0)), slices.Collect(l.Backward()))
		}
		require.Equal(t, apply(packed), apply(quick))
		require.Equal(t, slices.Collect(packed.All()), slices.Collect(quick.All()))
	}
}

func TestListStringsOutliveChanges(t *testing.T) {
	for _, fill := range []int{-2, 2} {
		l := listWithFill(fill, "aa", "bb", "12", "dd")
		first, _ := l.Get(0)
		last, _ := l.PopBack()
		kept := append(l.Range(0, -1), first, last)
		l.PushBack("zz")
		for i := range l.Len() {
			l.Set(i, "zz")
		}
		assert.Equal(t, []string{"aa", "bb", "12", "aa", "dd"}, kept)
	}
}

func TestListOfManyEmptyItems(t *testing.T) {
	l := listWithFill(-2, make([]string, 70_000)...)
	assert.Equal(t, object.Quicklist, l.Encoding())
	assert.Len(t, l.Range(0, -1), 70_000)
}

func TestListViewChangesInPlace(t *testing.T) {
	cfg := object.DefaultConfig()
	packed := slices.Grow(listWithFill(-2, "a", "b").Packed(), 8)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		var l object.List
		l.Wrap(&cfg, packed)
		l.PushFront("c")
		l.Set(1, "d")
		l.Trim(0, 1)
	}))
}

func TestListMemoryUsage(t *testing.T) {
	for _, n := range []int{200, 2000} {
		items := slices.Repeat([]string{"sixteen letters!"}, n)
		lists, total := make([]*object.List, 50), 0
		base := testenv.LiveHeap()
		for i := range lists {
			lists[i] = listWithFill(-2, items...)
			total += lists[i].MemoryUsage()
		}
		assert.InEpsilon(t, testenv.LiveHeap()-base, total, 0.1)
		assert.Equal(t, items, lists[0].Range(0, -1))
	}
}

func ExampleList() {
	cfg := object.DefaultConfig()
	cfg.ListMaxListpackSize = 4
	l := object.NewList(cfg)
	l.PushBack("a", "b", "c", "d")
	fmt.Println(l.Encoding())
	l.PushBack("e")
	fmt.Println(l.Encoding())
	l.Trim(0, 1)
	fmt.Println(l.Encoding(), l.Range(0, -1))
	// Output:
	// listpack
	// quicklist
	// listpack [a b]
}

func BenchmarkListRange(b *testing.B) {
	l := listWithFill(-2, slices.Repeat([]string{"sixteen letters!"}, 1000)...)
	for b.Loop() {
		l.Range(0, 99)
	}
}
