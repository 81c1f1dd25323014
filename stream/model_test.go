package stream

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/mem"
)

// model is a stream with one group, beside a slice and a map that hold the same.
type model struct {
	*testing.T
	rng *rand.Rand
	s   *Stream
	now int64

	entries   []Entry
	delivered ID
	pending   map[ID]Pending
	turn      map[ID]int // when each last joined a queue
	turns     int
}

func (m *model) group() *Group { return m.s.Group("g") }

func (m *model) id() ID {
	if len(m.entries) > 0 && m.rng.IntN(5) > 0 {
		return m.entries[m.rng.IntN(len(m.entries))].ID
	}
	return ID{m.rng.Uint64N(m.s.lastID.Ms + 2), m.rng.Uint64N(4)}
}

func (m *model) consumer() *Consumer {
	c, _ := m.group().AddConsumer(strconv.Itoa(m.rng.IntN(3)), m.now)
	return c
}

func (m *model) between(start, end ID, count int) (entries []Entry) {
	for _, e := range m.entries {
		if !e.ID.Less(start) && !end.Less(e.ID) && (count == 0 || len(entries) < count) {
			entries = append(entries, e)
		}
	}
	return entries
}

func (m *model) set(p Pending) {
	m.turns++
	m.pending[p.ID], m.turn[p.ID] = p, m.turns
}

func (m *model) add() {
	id := m.s.NextSeq(m.s.lastID.Ms + uint64(m.rng.IntN(3)/2))
	values := []string{"a", strconv.Itoa(m.rng.IntN(1 << m.rng.IntN(30)))}
	for m.rng.IntN(4) == 0 {
		values = append(values, strconv.Itoa(m.rng.IntN(2)), strings.Repeat("v", m.rng.IntN(150)))
	}
	require.NoError(m, m.s.Add(id, values...))
	m.entries = append(m.entries, Entry{ID: id, Values: values})
}

// remove deletes from the model, and says what the stream should have done.
func (m *model) remove(id ID, mode RefMode) Outcome {
	if _, pending := m.pending[id]; mode == Acked && (pending || m.delivered.Less(id)) {
		return Referenced
	}
	if mode == DelRef {
		delete(m.pending, id)
	}
	before := len(m.entries)
	if m.entries = slices.DeleteFunc(m.entries, func(e Entry) bool { return e.ID == id }); len(m.entries) == before {
		return Missing
	}
	return Deleted
}

func (m *model) delete() {
	id, mode := m.id(), RefMode(m.rng.IntN(3))
	require.Equal(m, m.remove(id, mode), m.s.Delete(id, mode))
}

func (m *model) trim() {
	trim, before := MaxLen(int64(len(m.entries)-m.rng.IntN(20))), len(m.entries)
	if m.rng.IntN(4) == 0 {
		trim = MinID(m.id())
		trim.Mode = RefMode(m.rng.IntN(3))
	}
	for _, e := range slices.Clone(m.entries) {
		if trim.byLength && int64(len(m.entries)) > trim.maxLen || e.ID.Less(trim.minID) {
			m.remove(e.ID, trim.Mode)
		}
	}
	require.Equal(m, before-len(m.entries), m.s.Trim(trim))
}

func (m *model) rewind() {
	if top, ok := m.s.Last(); ok {
		m.s.maxDeletedID = ID{} // as if the entries above had been trimmed
		require.NoError(m, m.s.SetCounters(top.ID, -1, ID{}))
	}
	m.delivered = m.id()
	m.group().Seek(m.delivered, Unknown)
}

func (m *model) read() {
	c, count := m.consumer(), 1+m.rng.IntN(9)
	start, _ := m.delivered.Next()
	want := m.between(start, MaxID(), count)
	require.Equal(m, want, c.Read(count, false, m.now))
	for _, e := range want {
		m.delivered = e.ID
		m.set(Pending{ID: e.ID, Consumer: c.name, Time: m.now, Deliveries: 1})
	}
}

func (m *model) answer() {
	id := m.id()
	p, ok := m.pending[id]
	if m.rng.IntN(3) > 0 {
		require.Equal(m, ok, m.group().Ack(id))
		delete(m.pending, id)
	} else if require.Equal(m, ok, m.group().Nack(id, NackOptions{})); ok {
		m.set(Pending{ID: id, Deliveries: p.Deliveries, Nacked: true})
	}
}

func (m *model) claim() {
	c, id, idle := m.consumer(), m.id(), m.rng.Int64N(500)
	got, _ := c.Claim([]ID{id}, ClaimOptions{Idle: time.Duration(idle) * time.Millisecond}, m.now)
	p, ok := m.pending[id]
	if want := m.between(id, id, 1); !ok || want == nil {
		require.Empty(m, got)
		delete(m.pending, id)
	} else {
		require.Equal(m, want, got)
		m.set(Pending{ID: id, Consumer: c.name, Time: m.now - idle, Deliveries: p.Deliveries + 1})
	}
}

func (m *model) claimIdle() {
	c, minIdle := m.consumer(), m.rng.Int64N(500)
	var want []Entry
	for _, p := range slices.SortedFunc(maps.Values(m.pending), func(a, b Pending) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(m.turn[a.ID], m.turn[b.ID]))
	}) {
		if e := m.between(p.ID, p.ID, 1); e != nil && m.now-p.Time >= minIdle && len(want) < 4 {
			want = append(want, Entry{p.ID, e[0].Values, &Delivery{time.Duration(m.now-p.Time) * time.Millisecond, p.Deliveries}})
			m.set(Pending{ID: p.ID, Consumer: c.name, Time: m.now, Deliveries: p.Deliveries + 1})
		}
	}
	got := c.ClaimIdle(time.Duration(minIdle)*time.Millisecond, 4, m.now)
	require.Equal(m, want, got)
}

func (m *model) dismiss() {
	name, before := m.consumer().name, len(m.pending)
	maps.DeleteFunc(m.pending, func(_ ID, p Pending) bool { return p.Consumer == name })
	n, _ := m.group().DeleteConsumer(name)
	require.Equal(m, before-len(m.pending), n)
}

func (m *model) compare() {
	start, end, count := m.id(), m.id(), m.rng.IntN(20)
	require.True(m, slices.EqualFunc(m.between(start, end, count), m.s.Range(start, end, count), sameEntry))
	want := m.between(start, end, 0)
	slices.Reverse(want)
	require.True(m, slices.EqualFunc(want, m.s.RevRange(end, start, 0), sameEntry))
	require.Equal(m, len(m.entries), m.s.Len())
}

func sameEntry(a, b Entry) bool { return a.ID == b.ID && slices.Equal(a.Values, b.Values) }

func (m *model) compareAll() {
	backward := slices.Collect(m.s.Backward())
	slices.Reverse(backward)
	require.True(m, slices.EqualFunc(m.entries, slices.Collect(m.s.All()), sameEntry))
	require.True(m, slices.EqualFunc(m.entries, backward, sameEntry))
	require.Equal(m, slices.SortedFunc(maps.Values(m.pending), func(a, b Pending) int { return a.ID.Compare(b.ID) }),
		slices.Collect(m.group().Pending(ID{}, MaxID())))
	require.Equal(m, recountBytes(m.s), m.s.bytes)

	snap := m.s.Snapshot()
	restored, err := FromSnapshot(snap)
	require.NoError(m, err)
	require.Equal(m, snap, restored.Snapshot())
	require.Equal(m, snap, m.s.Clone().Snapshot())
}

func recountBytes(s *Stream) (bytes int) {
	for n := range s.nodes.Values() {
		bytes += mem.Size(mem.SizeOf[node]()) + n.pack.MemoryUsage()
	}
	for g := range s.Groups() {
		bytes += sizeOf[Group](g.name) + g.consumers.MemoryUsage() + g.pending.MemoryUsage() + g.pending.Len()*pendingSize
		for c := range g.Consumers() {
			bytes += sizeOf[Consumer](c.name) + c.pending.MemoryUsage()
		}
	}
	return bytes
}

func TestAgainstModel(t *testing.T) {
	for seed, limits := range []Limits{{4096, 100}, {0, 1}, {200, 5}, {0, 300}, {}} {
		m := &model{T: t, rng: rand.New(rand.NewPCG(uint64(seed), 1)), s: New(), now: 1e6, pending: map[ID]Pending{}, turn: map[ID]int{}}
		m.s.Limits = limits
		m.s.AddGroup("g")
		usual := []func(){m.add, m.add, m.add, m.add, m.add, m.delete, m.read, m.answer, m.answer, m.claim, m.claimIdle, m.compare}
		rare := []func(){m.trim, m.trim, m.rewind, m.dismiss, m.compareAll}
		for range 2500 {
			m.now += m.rng.Int64N(3)
			steps := usual
			if m.rng.IntN(30) == 0 {
				steps = rare
			}
			steps[m.rng.IntN(len(steps))]()
		}
		m.compareAll()
		m.s.DeleteGroup("g")
		m.s.Trim(MinID(MaxID()))
		require.Zero(t, m.s.bytes)
	}
}
