package stream

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// listModel keeps a pendingList beside a sorted slice.
type listModel struct {
	*testing.T
	list pendingList
	ids  []ID
}

func (m *listModel) toggle(id ID) {
	i, found := slices.BinarySearchFunc(m.ids, id, ID.Compare)
	if (m.list.get(id) != nil) != found {
		m.Fatalf("get(%v) is wrong", id)
	}
	if !found {
		m.list.add(&pending{id: id})
		m.ids = slices.Insert(m.ids, i, id)
		return
	}
	before := m.list.MemoryUsage()
	if m.list.remove(id).id != id || m.list.MemoryUsage() > before {
		m.Fatalf("remove(%v) gave another entry, or took memory", id)
	}
	m.ids = slices.Delete(m.ids, i, i+1)
}

func (m *listModel) check() {
	var ids []ID
	for p := range m.list.all {
		ids = append(ids, p.id)
	}
	require.True(m, slices.Equal(m.ids, ids))
	require.Equal(m, len(ids), m.list.Len())
	if len(ids) > 0 {
		require.Equal(m, ids[len(ids)-1], m.list.highest().id)
	}
	bytes := slotsSize(cap(m.list.first.slots))
	for b := m.list.first.next; b != nil; b = b.next {
		bytes += blockSize
	}
	require.Equal(m, bytes, m.list.bytes)
	require.LessOrEqual(m, bytes, 2*blockSize+100*len(ids))
}

func TestPendingListInEveryOrder(t *testing.T) {
	const n = 10 * blockSlots
	rng := rand.New(rand.NewPCG(1, 2))
	shuffled := rng.Perm(n)
	orders := []func(int) int{
		func(i int) int { return i },
		func(i int) int { return n - 1 - i },
		func(i int) int { return shuffled[i] },
	}
	for _, in := range orders {
		for _, out := range orders {
			m := &listModel{T: t}
			m.toggle(ID{Ms: 1})
			for i := range 2 * n {
				order := in
				if i >= n {
					order = out
				}
				if m.toggle(ID{Ms: 5, Seq: uint64(order(i % n))}); i%7 == 0 || len(m.ids)%blockSlots <= 1 {
					m.check()
				}
			}
			require.Nil(t, m.list.later)
		}
	}
}

func TestPendingListChangesDuringAWalk(t *testing.T) {
	rng, m := rand.New(rand.NewPCG(3, 4)), &listModel{T: t}
	m.toggle(MaxID())
	for range 30 {
		last := ID{}
		for p := range m.list.all {
			i, found := slices.BinarySearchFunc(m.ids, last, ID.Compare)
			if found {
				i++
			}
			require.Equal(t, m.ids[i], p.id)
			if last = p.id; last != MaxID() && rng.IntN(2) == 0 {
				m.toggle(last)
			}
			for range rng.IntN(5) {
				m.toggle(ID{Ms: 1 + rng.Uint64N(500)})
			}
		}
		require.Equal(t, MaxID(), last)
		m.check()
	}
}
