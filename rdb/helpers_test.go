package rdb_test

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/bloom"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/stream"
)

const farFuture = 4102444800000 // 2100, in Unix milliseconds

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tinyConfig() object.Config {
	c := object.DefaultConfig()
	c.HashMaxListpackEntries, c.SetMaxIntsetEntries, c.SetMaxListpackEntries, c.ZSetMaxListpackEntries = 4, 5, 4, 4
	c.ListMaxListpackSize, c.ListCompressDepth, c.StreamNodeMaxEntries = 4, 1, 3
	return c
}

// maker makes random values that a version can hold.
type maker struct {
	*rand.Rand
	cfg     object.Config
	version rdb.Version
	short   bool // no long text and no large collection
}

func newMaker(seed uint64, version rdb.Version) maker {
	m := maker{Rand: rand.New(rand.NewPCG(seed, 0)), cfg: object.DefaultConfig(), version: version}
	if seed%2 == 1 {
		m.cfg = tinyConfig()
	}
	return m
}

func (m maker) has(since rdb.Version) bool { return m.version >= since && m.version != rdb.Valkey9 }

func (m maker) integer() string { return strconv.FormatInt(int64(m.Uint64())>>m.IntN(64), 10) }

func (m maker) text() string {
	switch n := m.IntN(100); {
	case n < 30:
		return m.integer()
	case n < 34:
		return []string{"", "-0", "007", "\x00\xff"}[n-30]
	case n < 36 && !m.short:
		return strings.Repeat(m.integer()+" ", m.IntN(900))
	}
	return "m" + strconv.Itoa(m.IntN(5000))
}

func (m maker) count() int {
	if m.short {
		return 1 + m.IntN(7)
	}
	return 1 + m.IntN([]int{3, 10, 20, 700}[m.IntN(4)])
}

func (m maker) values() []object.Value {
	list, set, ints, zset := object.NewList(m.cfg), object.NewSet(m.cfg), object.NewSet(m.cfg), object.NewZSet(m.cfg)
	for range m.count() {
		list.PushFront(m.text())
		set.Add(m.text())
		ints.Add(m.integer())
		must(zset.Add(m.text(), []float64{float64(m.IntN(5)), m.NormFloat64(), math.Inf(-1), 1e300}[m.IntN(4)]))
	}
	return []object.Value{object.NewString(m.text()), list, set, ints, zset, m.hash(false), m.hash(m.version >= rdb.Redis74), m.stream()}
}

func (m maker) hash(timed bool) *object.Hash {
	h := object.NewHash(m.cfg)
	for range m.count() {
		field := m.text()
		if h.Set(field, m.text()); timed && m.IntN(2) == 0 {
			h.SetDeadline(field, farFuture+m.Int64N(5))
		}
	}
	return h
}

func (m maker) stream() *object.Stream {
	s, now := object.NewStream(m.cfg), int64(farFuture)
	var ids []stream.ID
	for range m.count() * 3 {
		now += m.Int64N(3)
		switch op := m.IntN(10); {
		case op < 4 || len(ids) == 0:
			ids = append(ids, s.NextID(now))
			must(0, s.Add(ids[len(ids)-1], "f"+strconv.Itoa(m.IntN(2)), m.text()))
		case op == 4 && m.has(rdb.Redis86):
			_, _, err := s.AddOnce("p"+strconv.Itoa(m.IntN(2)), strconv.Itoa(m.IntN(9)), now, "f", "v")
			must(0, err)
		case op == 5:
			s.Delete(ids[m.IntN(len(ids))], stream.KeepRef)
		case op == 6 && m.has(rdb.Redis88):
			g, _ := s.AddGroup("g0")
			g.Nack(ids[m.IntN(len(ids))], stream.NackOptions{Force: true})
		default:
			g, _ := s.AddGroup("g" + strconv.Itoa(m.IntN(2)))
			c, _ := g.AddConsumer(strconv.Itoa(m.IntN(3)), now)
			c.Read(1+m.IntN(2), false, now)
		}
	}
	return s
}

func (m maker) filters() []object.Value {
	b := &object.Bloom{Scalable: *must(bloom.NewScalable(4, 0.01))}
	c := &object.Cuckoo{ScalableCuckoo: *must(bloom.NewScalableCuckoo(8, bloom.Geometry{BucketSize: 2, MaxKicks: 20}))}
	for range min(m.count(), 40) {
		b.Add(m.text())
		_ = c.Add(m.text()) // it may be full
	}
	return []object.Value{b, c}
}

func (m maker) entries(values []object.Value) (entries []rdb.Entry) {
	for i, value := range values {
		e := rdb.Entry{DB: m.IntN(3), Key: m.text() + ":" + strconv.Itoa(i), Value: value}
		if m.IntN(3) == 0 {
			e.Key, e.ExpireAt = strconv.Itoa(i), time.UnixMilli(farFuture+m.Int64N(1e6))
		}
		entries = append(entries, e)
	}
	return entries
}

// contents returns a value's items as text, in an order that does not depend on its encoding.
func contents(value object.Value) (items []string) {
	switch v := value.(type) {
	case *object.String:
		return []string{v.String()}
	case *object.List:
		return slices.Collect(v.All())
	case *object.Set:
		return slices.Sorted(v.All())
	case *object.ZSet:
		for member, score := range v.All() {
			items = append(items, fmt.Sprintf("%q %v", member, score))
		}
	case *object.Hash:
		for field, value := range v.All() {
			deadline, _ := v.Deadline(field)
			items = append(items, fmt.Sprintf("%q %q %d", field, value, deadline))
		}
		slices.Sort(items)
	case *object.Stream:
		return streamContents(v)
	case encoding.BinaryMarshaler:
		return []string{string(must(v.MarshalBinary()))}
	}
	return items
}

func streamContents(s *object.Stream) (items []string) {
	for e := range s.All() {
		items = append(items, fmt.Sprintf("%v %q", e.ID, e.Values))
	}
	snap := s.Snapshot()
	snap.Nodes = nil
	return append(items, fmt.Sprintf("%+v", snap))
}

// forgetActivity gives each consumer the time of activity that version 10, which has none, implies.
func forgetActivity(entries []rdb.Entry) {
	for i, e := range entries {
		if s, ok := e.Value.(*object.Stream); ok {
			snap := s.Snapshot()
			for _, g := range snap.Groups {
				for k := range g.Consumers {
					g.Consumers[k].Active = g.Consumers[k].Seen
				}
			}
			entries[i].Value = must(object.LoadStream(nil, snap))
		}
	}
}

func byName(entries []rdb.Entry) map[string][]string {
	all := map[string][]string{}
	for _, e := range entries {
		all[fmt.Sprintf("%d %q", e.DB, e.Key)] = append(contents(e.Value), string(e.Value.Type()), e.ExpireAt.String())
	}
	return all
}

func write(tb testing.TB, opts rdb.WriteOptions, entries ...rdb.Entry) []byte {
	tb.Helper()
	var file bytes.Buffer
	w := must(rdb.NewWriter(&file, opts))
	for _, e := range entries {
		require.NoError(tb, w.Write(e))
	}
	require.NoError(tb, w.Close())
	return file.Bytes()
}

func readAll(r *rdb.Reader) (entries []rdb.Entry, err error) {
	for e, err := range r.All() {
		if err != nil {
			return entries, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func read(file []byte, opts rdb.ReadOptions) ([]rdb.Entry, error) {
	return readAll(rdb.NewReader(bytes.NewReader(file), opts))
}

// fileOf frames a body, with no checksum.
func fileOf(version rdb.Version, body string) []byte {
	return append([]byte(version.String()+body+"\xff"), make([]byte, 8)...)
}

// payloadOf frames a type and a value, with no checksum.
func payloadOf(version rdb.Version, body string) []byte {
	return append(binary.LittleEndian.AppendUint16([]byte(body), uint16(version)), make([]byte, 8)...)
}

// short prefixes a string of up to 63 bytes with its length.
func short[S string | []byte](s S) string { return string([]byte{byte(len(s))}) + string(s) }

func le64(n int64) string { return string(binary.LittleEndian.AppendUint64(nil, uint64(n))) }
