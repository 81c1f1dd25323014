package record

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/mem"
)

// Records pass from one entry to another, and none may lose a byte to that, nor may a lent one change.
func TestRepackAgainstAModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var (
		entries [8]Entry
		model   [8][]byte
		lent    = map[*[]byte][]byte{}
	)
	for i := range entries {
		model[i] = []byte{byte(i)}
		entries[i] = New(nil, List, strconv.Itoa(i), string(model[i]), int64(i%2))
	}
	var stock mem.Stock
	stock.Fit(1 << 30)
	w := Borrow()
	defer w.Return()
	for step := range 3000 {
		i := random.IntN(len(entries))
		e := &entries[i]
		if random.IntN(50) == 0 {
			e.Mark(0, true)
			_, view := e.View()
			lent[&view] = model[i]
		}
		model[i] = bytes.Repeat([]byte{byte(step)}, 1+random.IntN(1<<random.IntN(14)))
		packed := model[i]
		if _, own := e.Value(); len(packed) <= cap(own) && !e.Lent() {
			packed = append(own[:0], packed...)
		}
		before := e.Size()
		growth := e.Repack([]*mem.Stock{&stock, nil, nil}[step%3], []*Workshop{w, nil}[step%2], Hash, packed)
		require.Equal(t, e.Size()-before, growth)
		for j := range entries {
			_, value := entries[j].View()
			require.True(t, bytes.Equal(model[j], value) && entries[j].Key() == strconv.Itoa(j) && entries[j].Deadline() == int64(j%2), "entry %d at step %d", j, step)
		}
		require.Equal(t, Hash, e.Kind())
	}
	require.NotEmpty(t, lent)
	for view, want := range lent {
		require.Equal(t, want, *view)
	}
}

func TestRepackRecyclesRecords(t *testing.T) {
	var w Workshop
	e, long := New(nil, List, "key", "v", 0), make([]byte, 300)
	require.Zero(t, testing.AllocsPerRun(100, func() {
		e.Repack(nil, &w, List, long)
		e.Repack(nil, &w, List, long[:100])
	}))
}
