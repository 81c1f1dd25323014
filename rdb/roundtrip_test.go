package rdb_test

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/excerpt"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/stream"
)

var versions = []rdb.Version{rdb.Redis70, rdb.Redis72, rdb.Redis74, rdb.Redis86, rdb.Redis88, rdb.Valkey9}

func TestRandomValuesSurviveEveryVersion(t *testing.T) {
	for _, version := range versions {
		for seed := range uint64(4) {
			m := newMaker(seed+100*uint64(version), version)
			values := m.values()
			if version == rdb.Latest {
				values = append(values, m.filters()...)
			}
			want := m.entries(values)
			got, err := read(write(t, rdb.WriteOptions{Version: version}, want...), rdb.ReadOptions{Encodings: &m.cfg})
			require.NoError(t, err)
			restored := append([]rdb.Entry(nil), want...)
			for i, e := range want {
				restored[i].Value = must(rdb.Restore(must(rdb.Dump(e.Value, version)), nil))
			}
			if version == rdb.Redis70 {
				forgetActivity(want)
			}
			require.Equal(t, byName(want), byName(got), "version %d, seed %d", version, seed)
			require.Equal(t, byName(want), byName(restored), "version %d, seed %d", version, seed)
		}
	}
}

func roundTrip[V object.Value](t *testing.T, value V, cfg object.Config) V {
	t.Helper()
	got, err := rdb.Restore(must(rdb.Dump(value, 0)), &cfg)
	require.NoError(t, err)
	require.Equal(t, contents(value), contents(got))
	return got.(V)
}

func TestNegativeZeroKeepsItsSign(t *testing.T) {
	z := object.NewZSet(object.Config{})
	must(z.Add("m", math.Copysign(0, -1)))
	score, _ := roundTrip(t, z, object.DefaultConfig()).Score("m")
	assert.True(t, math.Signbit(score))
}

func TestListsKeepTheirNodes(t *testing.T) {
	cfg := tinyConfig()
	list := object.NewList(cfg)
	for i := range 30 {
		list.PushBack(strings.Repeat("ab", []int{0, 40, 5000}[i%7%3]))
	}
	assert.Equal(t, object.Excerpt(list, excerpt.Whole), object.Excerpt(roundTrip(t, list, cfg), excerpt.Whole))
	assert.Less(t, len(must(rdb.Dump(list, 0))), 2000)
	roundTrip(t, list, object.DefaultConfig())
}

func TestAStreamsCountMayHaveWrapped(t *testing.T) {
	s := object.NewStream(object.DefaultConfig())
	require.NoError(t, s.SetCounters(stream.ID{Ms: 1}, math.MaxInt64, stream.ID{}))
	require.NoError(t, s.Add(stream.ID{Ms: 2}, "f", "v"))
	roundTrip(t, s, object.DefaultConfig())
}

func TestOlderVersionsRefuseByKey(t *testing.T) {
	cfg := object.DefaultConfig()
	timed, late := object.NewHash(cfg), object.NewHash(cfg)
	for h, deadline := range map[*object.Hash]int64{timed: farFuture, late: object.MaxDeadline + 1} {
		h.Set("f", "v")
		h.SetDeadline("f", deadline)
	}
	once, windowed, nacked, disputed := object.NewStream(cfg), object.NewStream(cfg), object.NewStream(cfg), object.NewStream(cfg)
	_, _, err := once.AddOnce("p", "i", farFuture, "f", "v")
	id := stream.ID{Ms: 1}
	require.NoError(t, errors.Join(err, windowed.SetWindow(stream.WindowOf(1, 1)),
		nacked.Add(id, "f", "v"), disputed.Add(id, "f", strings.Repeat("x", 16378))))
	g, _ := nacked.AddGroup("g")
	g.Nack(id, stream.NackOptions{Force: true})

	for what, c := range map[string]struct {
		value  object.Value
		holdIt []rdb.Version
	}{
		"deadlines on hash fields": {timed, versions[2:]},
		"deadline":                 {late, nil},
		"idempotent IDs":           {once, versions[3:5]},
		"window":                   {windowed, versions[3:5]},
		"XNACK":                    {nacked, versions[4:5]},
		"misread":                  {disputed, versions[4:]},
		"filter":                   {newMaker(0, 0).filters()[0], versions[4:5]},
		"package object":           {nil, nil},
	} {
		var held []rdb.Version
		for _, version := range versions {
			var file bytes.Buffer
			w := must(rdb.NewWriter(&file, rdb.WriteOptions{Version: version}))
			err := w.Write(rdb.Entry{Key: "k", Value: c.value, ExpireAt: time.UnixMilli(farFuture)})
			if err == nil {
				held = append(held, version)
				continue
			}
			refused, _ := errors.AsType[*rdb.RefusedError](err)
			assert.Equal(t, "k", refused.Key)
			assert.ErrorContains(t, err, what)
			after := []rdb.Entry{{Key: "next", Value: object.NewString("v")}}
			require.NoError(t, errors.Join(w.Write(after[0]), w.Close()))
			assert.Equal(t, after, must(read(file.Bytes(), rdb.ReadOptions{})))
		}
		assert.Equal(t, c.holdIt, held, what)
	}
}

func TestFilterRules(t *testing.T) {
	var file bytes.Buffer
	filter := rdb.Entry{Key: "seen", Value: newMaker(0, 0).filters()[1]}
	assert.ErrorContains(t, must(rdb.NewWriter(&file, rdb.WriteOptions{Filters: rdb.RefuseFilters})).Write(filter), `key "seen"`)

	w := must(rdb.NewWriter(&file, rdb.WriteOptions{Filters: rdb.OmitFilters}))
	require.NoError(t, errors.Join(w.Write(filter), w.Write(rdb.Entry{Key: "empty", Value: new(object.Set)}), w.Close()))
	assert.Equal(t, []string{"seen"}, w.Omitted())
	assert.Empty(t, must(read(file.Bytes(), rdb.ReadOptions{})))
}

type fullDisk struct{}

var errFull = errors.New("disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriterErrors(t *testing.T) {
	for field, opts := range map[string]rdb.WriteOptions{"Version is 9": {Version: 9}, "Version is 15": {Version: 15}, "Filters": {Filters: 3}} {
		_, err := rdb.NewWriter(io.Discard, opts)
		assert.ErrorContains(t, err, field)
	}
	e := rdb.Entry{Key: "k", Value: object.NewString("v")}
	w := must(rdb.NewWriter(io.Discard, rdb.WriteOptions{}))
	assert.ErrorContains(t, w.WriteSizeHint(-1, 0, 0), "database -1")
	require.NoError(t, w.Close())
	assert.ErrorIs(t, w.Write(e), rdb.ErrClosed)

	w = must(rdb.NewWriter(fullDisk{}, rdb.WriteOptions{}))
	assert.ErrorIs(t, w.WriteEncoded(0, make([]byte, 1<<20)), errFull)
	assert.ErrorIs(t, w.Write(e), errFull)
	assert.ErrorIs(t, w.Close(), errFull)

	_, err := rdb.Dump(new(object.List), 0)
	assert.ErrorContains(t, err, "empty")
}

func TestBatchesDecodeOnAnyGoroutine(t *testing.T) {
	const keys = 30_000
	var file bytes.Buffer
	w := must(rdb.NewWriter(&file, rdb.WriteOptions{Aux: map[string]string{"ctime": "12"}}))
	for _, db := range []int{3, 0} {
		var buf []byte
		for i := range keys {
			buf = w.Encoder().AppendString(buf, strconv.Itoa(i), "value"+strconv.Itoa(i+db), int64(i))
		}
		require.NoError(t, errors.Join(w.WriteSizeHint(db, keys, keys-1), w.WriteEncoded(db, buf)))
	}
	require.NoError(t, w.Close())

	var (
		wg           sync.WaitGroup
		hints, found [4]int
	)
	r := rdb.NewReader(&file, rdb.ReadOptions{})
	for b := new(rdb.Batch); r.ReadBatch(b) == nil; b = new(rdb.Batch) {
		hints[b.DB], found[b.DB] = hints[b.DB]+b.SizeHint, found[b.DB]+b.Len()
		assert.Less(t, b.Size(), 257<<10)
		wg.Go(func() {
			assert.NoError(t, b.Decode(func(key, text string, value object.Value, deadline int64) error {
				if key != strconv.Itoa(int(deadline)) || text != "value"+strconv.Itoa(int(deadline)+b.DB) || value != nil {
					return errors.New(key)
				}
				return nil
			}))
			assert.ErrorIs(t, b.Decode(func(string, string, object.Value, int64) error { return errFull }), errFull)
		})
	}
	wg.Wait()
	assert.Equal(t, io.EOF, r.ReadBatch(new(rdb.Batch)))
	assert.Equal(t, [4]int{0: keys, 3: keys}, hints)
	assert.Equal(t, hints, found)
	ctime, _ := r.Aux("ctime")
	assert.Equal(t, "12", ctime)
}

func TestALogGoesOnAfterTheFile(t *testing.T) {
	m := newMaker(2, rdb.Latest)
	want := m.entries(m.values())
	file := write(t, rdb.WriteOptions{}, want...)
	for _, size := range []int{16, 4096, 1 << 20} {
		src := bufio.NewReaderSize(iotest.HalfReader(strings.NewReader(string(file)+"*1\r\n")), size)
		r := rdb.NewReader(src, rdb.ReadOptions{})
		assert.Equal(t, byName(want), byName(must(readAll(r))))
		assert.Equal(t, int64(len(file)), r.Offset())
		assert.Equal(t, "*1\r\n", string(must(io.ReadAll(src))))
	}
}
