package inspect_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/bloom"
	"github.com/marrow/marrow/dict"
	"github.com/marrow/marrow/hll"
	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/intset"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/quicklist"
	"github.com/marrow/marrow/rax"
	"github.com/marrow/marrow/sds"
	"github.com/marrow/marrow/skiplist"
	"github.com/marrow/marrow/stream"
	"github.com/marrow/marrow/ziplist"
	"github.com/marrow/marrow/zset"
)

func cellsOf(groups []inspect.Group) (cells []inspect.Cell) {
	for _, g := range groups {
		cells = append(cells, g.Cells...)
	}
	return cells
}

func stripOf(p inspect.Picture) []inspect.Cell { return cellsOf(p.Figures[0].(inspect.Strip).Groups) }

func hidden(c inspect.Cell) int {
	return must(strconv.Atoi(strings.ReplaceAll(strings.Fields(c.Text)[1], ",", "")))
}

// requireBytes checks that a picture's hex is the encoding, or with a gap, its two ends.
func requireBytes(t *testing.T, p inspect.Picture, encoding []byte) {
	t.Helper()
	var parts []string
	for _, c := range stripOf(p) {
		if c.Tone == inspect.Gap {
			parts = append(parts, ".+")
		} else if c.Note != "spare" {
			parts = append(parts, strings.ReplaceAll(c.Text, "…", ".+"))
		}
	}
	require.Regexp(t, "^"+strings.Join(parts, " ")+"$", fmt.Sprintf("% x", encoding))
}

func TestPicturesShowTheRealBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pack, zip, set, sketch, text := listpack.New(), ziplist.New(), intset.New(), hll.New(), sds.New("a")
	for i := range 30 {
		requireBytes(t, inspect.Listpack(pack), pack.Bytes())
		requireBytes(t, inspect.Ziplist(zip), zip.Bytes())
		requireBytes(t, inspect.Intset(set), set.Bytes())
		requireBytes(t, inspect.HLL(sketch), sketch.Bytes())
		requireBytes(t, inspect.SDS(text), slices.Concat(text.Layout().Header, text.Bytes(), []byte{0}))
		n := (rng.Int64() >> max(62-2*i, 0)) * int64(1-i%2*2)
		value := []string{strconv.FormatInt(n, 10), strings.Repeat("x", rng.IntN(4)), strings.Repeat("y", rng.IntN(300))}[i%3]
		pack.Append(value)
		zip.Insert(zip.First(), value)
		set.Add(n)
		sketch.Add(value)
		text.Append(value)
	}
}

func TestGapsAccountForTheRest(t *testing.T) {
	pack, quick, tree := listpack.New(), quicklist.New(1, 0), rax.New[int]()
	for n := 1; n < 40; n++ {
		item := strconv.Itoa(n)
		pack.Append(item)
		quick.PushBack(item)
		tree.Set(string(rune(n)), n)
		var leaves []inspect.Cell
		for _, node := range inspect.Rax(tree).Figures[0].(inspect.Tree).Nodes {
			leaves = append(leaves, node.Cell)
		}
		for _, cells := range [][]inspect.Cell{stripOf(inspect.Listpack(pack)), stripOf(inspect.Quicklist(quick)), leaves} {
			shown, rest := 0, 0
			for _, c := range cells {
				switch c.Tone {
				case inspect.Gap:
					rest += hidden(c)
				case inspect.Data:
					shown++
				default:
				}
			}
			require.Equal(t, n, shown+rest)
			require.Equal(t, n > 16, rest > 0)
		}
		require.Contains(t, inspect.Listpack(pack).String(), "#"+strconv.Itoa(n-1)+" @")
	}
}

func TestRaxIsBoundedInDepthAndWidth(t *testing.T) {
	deep, bushy := rax.New[int](), rax.New[int]()
	for i := range 1024 {
		deep.Set(strings.Repeat("a", i), i)
		bushy.Set(strconv.FormatInt(int64(i), 2+i%2*30), i)
	}
	for _, tree := range []*rax.Tree[int]{deep, bushy} {
		assert.InDelta(t, 25, len(inspect.Rax(tree).Figures[0].(inspect.Tree).Nodes), 15)
	}
}

func TestSkiplistMatchesItsLayout(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(40) {
		set := must(zset.NewWith(zset.Options{BlockSize: 1 + int(seed%3), Seed: seed + 1}))
		for range rng.IntN(150) {
			must(set.Add(strconv.Itoa(rng.IntN(200)), rng.Float64()))
			set.Remove(strconv.Itoa(rng.IntN(200)))
		}
		var want []int
		for _, n := range set.Layout().List.Nodes {
			want = append(want, len(n.Spans))
		}
		if len(want) > 16 {
			want = slices.Replace(want, 8, len(want)-8, slices.Max(want[8:len(want)-8]))
		}
		var got []int
		towers := inspect.ZSet(set).Figures[0].(inspect.Lanes).Towers
		for _, tower := range towers[1 : len(towers)-1] {
			got = append(got, len(tower.Links))
		}
		require.Equal(t, want, got)
	}
}

func TestDictMatchesItsLayout(t *testing.T) {
	d, rehashes := dict.NewSeeded[int, string](1), 0
	for i := range 400 {
		if i < 200 {
			d.Set(i, "v")
		} else {
			d.Delete(i - 200)
		}
		l := d.Layout()
		arrays := [][]dict.BucketLayout{l.Buckets, l.Next}
		for _, f := range inspect.Dict(d).Figures {
			slots, ok := f.(inspect.Slots)
			if !ok {
				continue
			}
			at := 0
			for _, row := range slots.Rows {
				if row.Cells[0].Tone == inspect.Gap {
					at += hidden(row.Cells[0])
					continue
				}
				for k, e := range arrays[0][at] {
					key, _, _ := d.At(e.Slot)
					if c := row.Cells[k]; c.Text != strconv.Itoa(key) || (c.Tone == inspect.Special) != (e.Home != at) {
						require.Fail(t, "wrong slot", "step %d, bucket %d: %v", i, at, c)
					}
				}
				at++
			}
			require.Len(t, arrays[0], at)
			arrays = arrays[1:]
		}
		if l.Next != nil {
			rehashes++
			require.Empty(t, arrays)
		}
	}
	assert.Positive(t, rehashes)
}

func TestFiltersShowWhatAKeySets(t *testing.T) {
	plain, counting := must(bloom.New(50, 0.01)), must(bloom.NewCounting(50, 0.01))
	plain.Add("x")
	counting.Add("x")
	lit := func(p inspect.Picture) (places []int) {
		for r, row := range p.Figures[0].(inspect.Grid).Rows {
			if i := slices.IndexFunc(row.Dots, func(d inspect.Dot) bool { return d.Shade > 0 }); i >= 0 {
				places = append(places, r*64+i)
			}
		}
		return places
	}
	assert.Len(t, lit(inspect.Bloom(plain)), plain.Layout().Width)
	assert.Equal(t, lit(inspect.Bloom(plain)), lit(inspect.CountingBloom(counting)))

	cuckoo := must(bloom.NewScalableCuckoo(20, bloom.Geometry{BucketSize: 10, MaxKicks: 5}))
	require.NoError(t, cuckoo.Add("x"))
	mark := slices.Max(cuckoo.Layout().Stages[0])
	assert.Contains(t, inspect.Value(&object.Cuckoo{ScalableCuckoo: *cuckoo}).String(), fmt.Sprintf("│ %02x", mark))
}

func TestEmptyThings(t *testing.T) {
	for _, p := range []inspect.Picture{
		inspect.SDS(sds.String{}), inspect.Intset(new(intset.Set)), inspect.Listpack(new(listpack.List)), inspect.Ziplist(new(ziplist.List)),
		inspect.HLL(new(hll.Sketch)), inspect.Quicklist(quicklist.New(0, 0)), inspect.Skiplist(skiplist.New()), inspect.ZSet(zset.New()),
		inspect.Dict(new(dict.Dict[int, int])), inspect.DictTable(new(dict.Table[int]), nil), inspect.Rax(new(rax.Tree[int])), inspect.Stream(stream.New()),
		inspect.Bloom(new(bloom.Filter)), inspect.CountingBloom(new(bloom.Counting)), inspect.Cuckoo(new(bloom.Cuckoo)),
		inspect.Value(nil), inspect.Value(new(object.String)), inspect.Value(new(object.List)), inspect.Value(new(object.Hash)),
		inspect.Value(new(object.Set)), inspect.Value(new(object.ZSet)), inspect.Value(new(object.Stream)),
		inspect.Value(new(object.Bloom)), inspect.Value(new(object.Cuckoo)),
	} {
		checkRenderings(t, p)
		assert.NotContains(t, p.String(), "more", p.Title)
	}
}

func TestDiffMarksOnlyWhatChanged(t *testing.T) {
	changed := func(p inspect.Picture) (notes []string) {
		for _, c := range stripOf(p) {
			if c.Changed && c.Tone != inspect.Spare {
				notes = append(notes, c.Note)
			}
		}
		return notes
	}
	zip := ziplist.New(strings.Repeat("a", 250), strings.Repeat("b", 250))
	old := inspect.Ziplist(zip)
	zip.Insert(zip.First(), strings.Repeat("c", 300))
	before, after := inspect.Diff(old, inspect.Ziplist(zip))
	assert.Equal(t, []string{"size 517", "last @263", "count 2", "←0", "←253"}, changed(before))
	assert.Equal(t, []string{"size 828", "last @570", "count 3", "←0", "str14 300", `"cccccccccccccccc"…`, "←303", "←257"}, changed(after))
	assert.Empty(t, changed(old), "Diff marks copies")
}
