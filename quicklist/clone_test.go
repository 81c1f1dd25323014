package quicklist_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/quicklist"
)

func TestClonesShareNodesButNoChanges(t *testing.T) {
	for depth := range 3 {
		rng := rand.New(rand.NewPCG(uint64(depth), 1))
		lists, models := make([]*quicklist.List, 3), make([][]string, 3)
		for i := range lists {
			lists[i] = quicklist.New(4, depth)
		}
		for step := range 1500 {
			i, item := rng.IntN(len(lists)), strings.Repeat("x", 20)+strconv.Itoa(step%50)
			if rng.IntN(10) == 0 {
				from := rng.IntN(len(lists))
				lists[i], models[i] = lists[from].Clone(), slices.Clone(models[from])
			}
			models[i] = changeAtRandom(rng, lists[i], models[i], item)
			for i, l := range lists {
				require.True(t, slices.Equal(models[i], l.AppendRange(nil, 0, l.Len())), "depth %d, step %d", depth, step)
			}
			from, n := rng.IntN(len(models[i])+1), rng.IntN(10)
			require.True(t, slices.Equal(models[i][from:min(from+n, len(models[i]))], lists[i].AppendRange(nil, from, n)))
		}
	}
}

// changeAtRandom makes one change to both a list and its model, and returns the model.
func changeAtRandom(rng *rand.Rand, l *quicklist.List, model []string, item string) []string {
	at := rng.IntN(max(len(model), 1))
	switch op := rng.IntN(9); {
	case op == 0 || len(model) < 20:
		l.PushBack(item)
		return append(model, item)
	case op == 1:
		l.PushFront(item)
		return slices.Insert(model, 0, item)
	case op == 2:
		l.PopFront()
		return model[1:]
	case op == 3:
		l.PopBack()
		return model[:len(model)-1]
	case op == 4:
		l.Set(at, item)
		model[at] = item
	case op == 5:
		l.Insert(at, item)
		return slices.Insert(model, at, item)
	case op == 6:
		return slices.Delete(model, at, at+l.Delete(at, 3))
	case op == 7:
		l.Remove(model[at], 1)
		first := slices.Index(model, model[at])
		return slices.Delete(model, first, first+1)
	default:
		for range l.Compact() {
			continue
		}
	}
	return model
}
