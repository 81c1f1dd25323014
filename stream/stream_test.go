package stream

import (
	"encoding/hex"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

// filled returns a stream of the entries 1-0 to n-0.
func filled(tb testing.TB, n int) *Stream {
	s := New()
	for i := range n {
		require.NoError(tb, s.Add(ID{Ms: uint64(i + 1)}, "sensor", strconv.Itoa(i), "temperature", "19.8"))
	}
	return s
}

func TestParseID(t *testing.T) {
	for text, want := range map[string]ID{
		"5": {5, 0}, "007-01": {7, 1}, " 5": {5, 0}, "+6-+1": {6, 1}, "8- -1": {8, math.MaxUint64},
		"18446744073709551615-18446744073709551615": MaxID(),
	} {
		id, ok := ParseID(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, id)
	}
	for _, text := range []string{"", "-", "+", "1-", "-1", "1--1", "1-2-3", "9 ", "1-*", "++1", "18446744073709551616", strings.Repeat("0", 128)} {
		_, ok := ParseID(text)
		assert.False(t, ok, text)
	}
}

func FuzzParseID(f *testing.F) {
	f.Add("1526919030474-55")
	f.Fuzz(func(t *testing.T, text string) {
		id, _ := ParseID(text)
		again, ok := ParseID(id.String())
		require.True(t, ok)
		require.Equal(t, id, again)
	})
}

func TestAddRefuses(t *testing.T) {
	s := filled(t, 2)
	assert.ErrorIs(t, s.Add(ID{3, 0}, "odd"), ErrNotPairs)
	assert.ErrorIs(t, s.Add(ID{}, "a", "b"), ErrZeroID)
	assert.ErrorIs(t, s.Add(s.NextSeq(1), "a", "b"), ErrIDTooSmall)
	assert.ErrorIs(t, s.Add(ID{3, 0}, slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 1024)...), ErrTooLarge)
	require.NoError(t, s.Add(ID{9, math.MaxUint64}, "a", "b"))
	assert.ErrorIs(t, s.Add(s.NextSeq(9), "a", "b"), ErrIDTooSmall)
	assert.Equal(t, ID{10, 0}, s.NextID(5))
	require.NoError(t, s.Add(MaxID(), "a", "b"))
	assert.ErrorIs(t, s.Add(s.NextID(5), "a", "b"), ErrExhausted)
	assert.Len(t, slices.Collect(s.All()), 4)
}

func TestApproximateTrimTakesWholeNodes(t *testing.T) {
	s := filled(t, 450)
	assert.Zero(t, s.Trim(MaxLen(360).Approximately()))
	assert.Equal(t, 100, s.Trim(MaxLen(320).Approximately()))
	limited := MinID(MaxID()).Approximately()
	limited.Limit = 199
	assert.Equal(t, 100, s.Trim(limited))
	assert.Len(t, s.Layout().Nodes, 3)
}

func TestNodesAreRedis(t *testing.T) {
	redis, s, rng := testenv.Redis(t), New(), rand.New(rand.NewPCG(3, 4))
	pipe := redis.Pipeline()
	for i := range 1500 {
		id := ID{s.lastID.Ms + 1 + rng.Uint64N(1<<rng.IntN(40)), rng.Uint64() >> rng.IntN(64)}
		values := []string{"a", strconv.Itoa(i * i), "7", strings.Repeat("v", rng.IntN(1<<rng.IntN(9)))}[:2+2*rng.IntN(2)]
		require.NoError(t, s.Add(id, values...))
		args := []any{"XADD", "s", id.String()}
		for _, v := range values {
			args = append(args, v)
		}
		if pipe.Do(t.Context(), args...); rng.IntN(9) == 0 {
			s.Delete(id, KeepRef)
			pipe.XDel(t.Context(), "s", id.String())
		}
	}
	s.Trim(MaxLen(1111))
	pipe.XTrimMaxLen(t.Context(), "s", 1111)
	dump, info := pipe.Dump(t.Context(), "s"), pipe.XInfoStream(t.Context(), "s")
	_, err := pipe.Exec(t.Context())
	require.NoError(t, err)
	for _, n := range s.Snapshot().Nodes {
		require.Contains(t, dump.Val(), new(key).of(n.Base))
		require.Contains(t, dump.Val(), string(n.Listpack))
	}
	assert.EqualValues(t, info.Val().RadixTreeKeys, s.Info(0).Nodes)
	assert.EqualValues(t, info.Val().RadixTreeNodes, s.Info(0).TreeNodes)
}

func TestContentIDIsRedis(t *testing.T) {
	assert.Equal(t, "d6d908589f096a8947096f2ddd9dc09c", hex.EncodeToString([]byte(ContentID("a", "b"))))
	assert.Equal(t, ContentID("a", "b", "c", "d"), ContentID("c", "d", "a", "b"))

	redis, long := testenv.Redis(t), strings.Repeat("long", 200)
	require.NoError(t, redis.Do(t.Context(), "XADD", "s", "IDMPAUTO", "p", "*", "f", "v", "f", "v", "field", long).Err())
	assert.Contains(t, redis.Dump(t.Context(), "s").Val(), ContentID("f", "v", "f", "v", "field", long))
}

func TestIdempotentWindow(t *testing.T) {
	s := New()
	require.NoError(t, s.SetWindow(WindowOf(10, 2)))
	isNew := func(producer, iid string, now int64) bool {
		_, added, err := s.AddOnce(producer, iid, now, "f", "v")
		require.NoError(t, err)
		return added
	}
	assert.Equal(t, []bool{true, false, true, true, true, true, false, true}, []bool{
		isNew("p", "a", 1000), isNew("p", "a", 1000), isNew("q", "a", 1000), isNew("p", "b", 2000),
		isNew("p", "c", 2000), isNew("p", "a", 2000), isNew("p", "c", 11_999), isNew("p", "c", 12_000),
	})
	assert.ErrorIs(t, s.Record("p", "c", ID{1000, 0}, 12_000), ErrOtherReceipt)
	assert.ErrorIs(t, s.Record("p", "d", ID{1, 0}, 12_000), ErrNoEntry)

	restored, err := FromSnapshot(s.Snapshot())
	require.NoError(t, err)
	for _, s := range []*Stream{s.Clone(), restored, s} {
		info := s.Info(12_000)
		assert.Equal(t, []int{1, 1, 6, 2}, []int{info.Producers, info.Receipts, int(info.Recorded), int(info.Duplicates)})
		assert.Zero(t, s.Info(22_000).Producers)
		s.Sweep(22_000)
		assert.Zero(t, s.ledger.memoryUsage())
	}
}

func TestMemoryUsageIsTrue(t *testing.T) {
	before := testenv.LiveHeap()
	s := filled(t, 20_000)
	assert.InEpsilon(t, testenv.LiveHeap()-before, s.MemoryUsage(), 0.03)

	g, _ := s.AddGroup("g")
	for i := range 100 {
		c, _ := g.AddConsumer(strconv.Itoa(i), 1)
		c.Read(100, false, 1)
		for j := range 20 {
			require.NoError(t, s.Record(c.name, "request "+strconv.Itoa(j), ID{1, 0}, 1))
		}
	}
	assert.InEpsilon(t, testenv.LiveHeap()-before, s.MemoryUsage(), 0.03)
	runtime.KeepAlive(s)
}

func TestFromSnapshotRefuses(t *testing.T) {
	for name, spoil := range map[string]func(*Snapshot){
		"nodes out of order": func(s *Snapshot) { slices.Reverse(s.Nodes) },
		"short node":         func(s *Snapshot) { s.Nodes[0].Listpack = s.Nodes[0].Listpack[:20] },
		"wrong count":        func(s *Snapshot) { s.Nodes[0].Listpack[6]-- },
		"low last ID":        func(s *Snapshot) { s.LastID.Ms-- },
		"too few added":      func(s *Snapshot) { s.EntriesAdded-- },
		"group twice":        func(s *Snapshot) { s.Groups = append(s.Groups, s.Groups...) },
		"consumer twice":     func(s *Snapshot) { s.Groups[0].Consumers = slices.Repeat(s.Groups[0].Consumers, 2) },
		"no owner":           func(s *Snapshot) { s.Groups[0].Consumers = nil },
		"pending twice":      func(s *Snapshot) { s.Groups[0].Nacked = s.Groups[0].Pending },
		"window":             func(s *Snapshot) { s.Window.Size = 0 },
		"receipt twice":      func(s *Snapshot) { s.Producers = []ProducerSnapshot{{"p", make([]Receipt, 2)}} },
	} {
		s := filled(t, 150)
		g, _ := s.AddGroup("g")
		c, _ := g.AddConsumer("c", 1)
		c.Read(3, false, 1)
		snap := s.Snapshot()
		spoil(&snap)
		_, err := FromSnapshot(snap)
		assert.ErrorIs(t, err, ErrCorrupt, name)
	}
}

// FuzzNode works on whatever node is accepted.
func FuzzNode(f *testing.F) {
	s := filled(f, 3)
	require.NoError(f, s.Add(ID{4, 4}, "other", "fields"))
	s.Delete(ID{2, 0}, KeepRef)
	f.Add(s.Snapshot().Nodes[0].Listpack)
	f.Fuzz(func(t *testing.T, pack []byte) {
		s, err := FromSnapshot(Snapshot{Nodes: []NodeSnapshot{{ID{1, 0}, pack}}, LastID: ID{Ms: 99}, EntriesAdded: 1 << 20})
		if err != nil {
			return
		}
		require.NoError(t, s.Add(ID{Ms: 100}, "sensor", "x", "temperature", "y"))
		require.Len(t, s.RevRange(MaxID(), ID{}, 0), s.Len())
		for e := range s.All() {
			require.Equal(t, Deleted, s.Delete(e.ID, KeepRef))
		}
		require.Zero(t, s.Len())
	})
}

func BenchmarkAdd(b *testing.B) {
	s := New()
	for i := uint64(1); b.Loop(); i++ {
		_ = s.Add(ID{i / 8, i % 8}, "sensor", "1234", "temperature", "19.8")
		s.Trim(MaxLen(10_000).Approximately())
	}
}

func BenchmarkRange100(b *testing.B) {
	s := filled(b, 100_000)
	for i := uint64(0); b.Loop(); i += 7919 {
		s.Range(ID{Ms: i % 99_000}, MaxID(), 100)
	}
}

func BenchmarkReadAndAck(b *testing.B) {
	g, _ := filled(b, 100_000).AddGroup("g")
	c, _ := g.AddConsumer("c", 1)
	for b.Loop() {
		if entries := c.Read(1, false, 1); entries != nil {
			g.Ack(entries[0].ID)
		} else {
			g.Seek(ID{}, 0)
		}
	}
}
