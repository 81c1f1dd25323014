package rdb_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/stream"
	"github.com/marrow/marrow/ziplist"
)

func pack(items ...string) string { return short(listpack.New(items...).Bytes()) }

func zip(items ...string) string { return short(ziplist.New(items...).Bytes()) }

// oldForms are the layouts that no writer here makes.
var oldForms = []struct {
	body     string
	encoding object.Encoding
	items    []string
}{
	{"\x01\x02\x01a\xc1\x00\x01", object.Listpack, []string{"a", "256"}},
	{"\x0a" + zip("a", "1"), object.Quicklist, []string{"a", "1"}},
	{"\x0e\x03" + zip("a") + zip() + zip("b"), object.Quicklist, []string{"a", "b"}},
	{"\x03\x03\x01a\xfe\x01b\xff\x01c\x032.5", object.Listpack, []string{`"b" -Inf`, `"c" 2.5`, `"a" +Inf`}},
	{"\x0c" + zip("a", "1", "b", "1.5"), object.Listpack, []string{`"a" 1`, `"b" 1.5`}},
	{"\x0d" + zip("f", "v"), object.Listpack, []string{`"f" "v" 0`}},
	{"\x09" + short("\x01\x01f\x01\x02v..\xff"), object.Listpack, []string{`"f" "v" 0`}},
	{"\x16\x02\x07\x01f\x01v\x00\x01g\x01w", object.Listpackex, []string{`"f" "v" 7`, `"g" "w" 0`}},
	{"\x17" + pack("f", "v", "7"), object.Listpackex, []string{`"f" "v" 7`}},
	{"\x14" + short("\x0a\x00\x00\x00\xff\xff\x811\x02\xff"), object.Listpack, []string{"1"}}, // uncounted, and a number as text
	{"\xf3\x01\x01\x00\x00\x00\x02\x05\x00\x00\x01v", object.Embstr, []string{"v"}},           // metadata that may be ignored
}

func TestOldForms(t *testing.T) {
	for _, form := range oldForms {
		value, err := rdb.Restore(payloadOf(rdb.Latest, form.body), nil)
		require.NoError(t, err, "%q", form.body)
		assert.Equal(t, form.items, contents(value))
		assert.Equal(t, form.encoding, value.Encoding())
	}
	valkey := must(rdb.Restore(payloadOf(rdb.Valkey9, "\x16\x02\x01f\x01v"+le64(-1)+"\x01g\x01w"+le64(math.MaxInt64)), nil))
	assert.Equal(t, []string{`"f" "v" 0`, `"g" "w" 70368744177663`}, contents(valkey))
}

func TestOpcodes(t *testing.T) {
	const key = "\x00\x01k\x01v"
	for body, deadline := range map[string]int64{
		"\xfd\x02\x00\x00\x00" + key:                 2000,
		"\xfc" + le64(0) + "\xf8\x40\x10" + key:      1,
		"\xfc" + le64(-1) + "\xf9\xff" + key:         0,
		"\xf4\x01\x02\x03" + key:                     0,
		"\xfc" + le64(9) + "\x02\x01e\x00" + key:     0, // the deadline goes with the empty set
		"\xfa\x03lua\x01x\xfe\x00\xfb\x01\x00" + key: 0,
	} {
		want := rdb.Entry{Key: "k", Value: object.NewString("v")}
		if deadline != 0 {
			want.ExpireAt = time.UnixMilli(deadline)
		}
		assert.Equal(t, []rdb.Entry{want}, must(read(fileOf(rdb.Latest, body), rdb.ReadOptions{})), "%q", body)
	}
	assert.Len(t, must(read(fileOf(rdb.Valkey9, "\xf3\x03job\x01\x00\x09"+key), rdb.ReadOptions{})), 1)

	const redisBloom = "\x81\x30\x16\xe5\xa2\x89\xbe\xf8\x04"
	for body, want := range map[string]rdb.Unsupported{
		"\x07\x01m" + redisBloom + "\x01\x01\x03four\x04eight...\x05\x01s\x00": {Feature: rdb.ModuleValue, Name: "MBbloom--", Key: "m"},
		"\xf7" + redisBloom + "\x02\x02\x00":                                   {Feature: rdb.ModuleData, Name: "MBbloom--"},
		"\xf3\x01\x00\x83\x10\x00\x00":                                         {Feature: rdb.KeyMetadata, Name: "META-ABCD", Key: "k"},
		"\xf6\x03old\x03lua\x01\x01d\x01b":                                     {Feature: rdb.FunctionLibrary, Name: "old"},
	} {
		file := fileOf(rdb.Latest, body+key)
		_, err := read(file, rdb.ReadOptions{})
		got, _ := errors.AsType[*rdb.Unsupported](err)
		assert.Equal(t, &want, got)
		r := rdb.NewReader(bytes.NewReader(file), rdb.ReadOptions{SkipUnsupported: true})
		assert.Len(t, must(readAll(r)), 1)
		assert.Equal(t, []rdb.Unsupported{want}, r.Skipped())

		var heard []rdb.Unsupported
		r = rdb.NewReader(bytes.NewReader(file), rdb.ReadOptions{SkipUnsupported: true, OnSkip: func(u rdb.Unsupported) { heard = append(heard, u) }})
		assert.Len(t, must(readAll(r)), 1)
		assert.Equal(t, []rdb.Unsupported{want}, heard)
		assert.Empty(t, r.Skipped())
	}
}

func TestLiesAreRefusedCheaply(t *testing.T) {
	const huge, id = "\x80\x0f\xff\xff\xff", "0123456789abcdef"
	const group = "\x0f\x00\x00\x00\x00\x01\x01g\x00\x00" // of an empty stream, up to its pending entries
	for body, problem := range map[string]string{
		"\x00" + huge: "unexpected EOF",
		"\x00\x81\xff\xff\xff\xff\xff\xff\xff\xff": "length or count",
		"\x00\xc3\x01" + huge + "x":                "lzf",
		"\x00\xc4":                                 "no number or string",
		"\x02" + huge:                              "",
		"\x04" + huge:                              "",
		"\x05" + huge:                              "",
		"\x12" + huge:                              "",
		"\x0f" + huge:                              "",
		group + huge:                               "",
		"\x02\x02\x01a\x01a":                       "twice",
		"\x04\x02\x01a\x00\x01a\x00":               "twice",
		"\x05\x02\x01a" + le64(0) + "\x01a" + le64(1):                      "twice",
		"\x05\x01\x01a" + le64(-1):                                         "not a number",
		"\x14" + pack("a", "b", "a"):                                       "twice",
		"\x10" + pack("1", "b", "1", "c"):                                  "twice",
		"\x10" + pack("a"):                                                 "within an item",
		"\x11" + pack("a", "2", "b", "1"):                                  "out of order",
		"\x11" + pack("9", "1", "10", "1"):                                 "out of order",
		"\x11" + pack("a", "nan"):                                          "not a number",
		"\x11" + pack("a", "0x10"):                                         "not a number",
		"\x17" + pack("a", "v", "0", "b", "v", "5"):                        "deadline",
		"\x17" + pack("a", "v", "-5"):                                      "deadline",
		"\x17" + pack("a", "v", "x"):                                       "deadline",
		"\x18" + le64(-9) + "\x01\x01\x01f\x01v":                           "deadline",
		"\x09" + short("\x01\xfe\x01\x00\x00\x00f\x01\x00v\xff"):           "zipmap",
		"\x12\x01\x03" + pack("a"):                                         "container",
		"\x12\x01\x01\x00":                                                 "empty plain",
		"\x09" + short("\x02\x01f\x01\x00v\xff"):                           "zipmap",
		"\x0b" + short("\x02\x00\x00\x00\x02\x00\x00\x00\x02\x00\x01\x00"): "intset",
		"\x0f\x00\x05\x01\x01\x00":                                         "says that it has 5",
		"\x0f\x01\x01x" + pack("a") + "\x00\x00\x00\x00":                   "ID has 1 bytes",
		group + "\x01" + id + le64(0) + "\x01\x00":                         "no consumer",
		group + "\x00\x01\x01c" + le64(0) + "\x01" + id:                    "not pending",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, inFile := read(fileOf(rdb.Latest, body[:1]+"\x03key"+body[1:]), rdb.ReadOptions{})
		_, inPayload := rdb.Restore(payloadOf(rdb.Latest, body), nil)
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20), "%q", body)
		for _, err := range []error{inFile, inPayload} {
			assert.ErrorIs(t, err, rdb.ErrCorrupt, "%q", body)
			assert.ErrorContains(t, err, problem, "%q", body)
		}
		assert.ErrorContains(t, inFile, `key "key"`)
	}
}

func TestWhatIsNoFile(t *testing.T) {
	for _, text := range []string{"REDIS0015\xff", "REDIS0000\xff", "VALKEY081\xff", "*2\r\n$6\r\nSELECT"} {
		_, err := read([]byte(text), rdb.ReadOptions{})
		assert.ErrorIs(t, err, rdb.ErrVersion)
	}
	_, err := readAll(rdb.NewReader(iotest.ErrReader(errFull), rdb.ReadOptions{}))
	assert.ErrorIs(t, err, errFull)
	assert.NotErrorIs(t, err, rdb.ErrCorrupt)
	_, err = read(fileOf(rdb.Latest, ""), rdb.ReadOptions{Encodings: &object.Config{ListCompressDepth: -1}})
	assert.ErrorContains(t, err, "ListCompressDepth")
}

func shortValues(seed uint64, version rdb.Version) []object.Value {
	m := newMaker(seed, version)
	m.short = true
	if version != rdb.Latest {
		return m.values()
	}
	return append(m.values(), m.filters()...)
}

func TestEveryCutAndEveryFlipIsNoticed(t *testing.T) {
	file := write(t, rdb.WriteOptions{}, newMaker(1, 0).entries(shortValues(1, rdb.Latest))...)
	for i := range file {
		if testing.Short() && i%7 != 0 {
			continue
		}
		_, err := read(file[:i], rdb.ReadOptions{})
		require.ErrorIs(t, err, io.ErrUnexpectedEOF, i)
		require.NotErrorIs(t, err, io.EOF)

		flipped := slices.Clone(file)
		flipped[i] ^= 1 << (i % 8)
		_, err = read(flipped, rdb.ReadOptions{SkipUnsupported: true})
		failure, ok := errors.AsType[*rdb.Error](err)
		if i != len("REDIS001") { // which may become a version that has no checksum
			require.True(t, ok, i)
			require.LessOrEqual(t, failure.Offset, int64(len(file)))
		}
	}
}

// exercise uses a value that was accepted, which must then behave as any other.
func exercise(t *testing.T, value object.Value) {
	again := func() {
		if payload, err := rdb.Dump(value, 0); value.Len() > 0 || err == nil {
			require.Equal(t, contents(value), contents(must(rdb.Restore(payload, nil))))
		}
	}
	again()
	require.Equal(t, contents(value), contents(object.Clone(value)))
	switch v := value.(type) {
	case *object.List:
		require.Len(t, slices.Collect(v.Backward()), v.Len())
		v.Set(v.Len()/2, strings.Repeat("x", 100))
		v.PushFront("a")
		v.PopBackN(2)
	case *object.Set:
		for member := range v.All() {
			require.True(t, v.Remove(member))
		}
		require.True(t, v.Add("a"))
	case *object.Hash:
		v.Expire(farFuture+2, 2, nil)
		for field := range v.All() {
			require.True(t, v.SetDeadline(field, 5))
		}
		require.Equal(t, v.Len(), v.Overdue(6))
	case *object.ZSet:
		for _, z := range v.Clone().PopN(v.Len(), true) {
			rank, _ := v.Rank(z.Member)
			require.Equal(t, v.Len()-1, rank)
			require.True(t, v.Remove(z.Member))
		}
	case *object.Stream:
		exerciseStream(t, v)
	case *object.Bloom:
		v.Add("a")
	case *object.Cuckoo:
		_ = v.Add("a") // it may be full
	}
	again()
}

func exerciseStream(t *testing.T, s *object.Stream) {
	entries := slices.Collect(s.Backward())
	require.Len(t, entries, s.Len())
	_, _, _ = s.AddOnce("p0", "1", farFuture, "f", "v") // the IDs may have run out
	for g := range s.Groups() {
		c, _ := g.AddConsumer("1", farFuture)
		c.Read(2, false, farFuture)
		c.AutoClaim(stream.ID{}, 0, 3, false, farFuture)
		g.DeleteConsumer("0")
		g.Info()
	}
	for _, e := range entries[len(entries)/2:] {
		s.Delete(e.ID, stream.KeepRef)
	}
}

func FuzzRestore(f *testing.F) {
	for _, form := range oldForms {
		f.Add([]byte(form.body), false)
	}
	for seed, version := range []rdb.Version{rdb.Latest, rdb.Latest, rdb.Redis70, rdb.Valkey9} {
		for _, value := range shortValues(uint64(seed), version) {
			payload := must(rdb.Dump(value, version))
			f.Add(payload[:len(payload)-10], version == rdb.Valkey9)
		}
	}
	f.Fuzz(func(t *testing.T, body []byte, valkey bool) {
		version := map[bool]rdb.Version{false: rdb.Latest, true: rdb.Valkey9}[valkey]
		for _, cfg := range []*object.Config{nil, new(tinyConfig())} {
			if value, err := rdb.Restore(payloadOf(version, string(body)), cfg); err == nil {
				exercise(t, value)
			}
		}
	})
}

func FuzzReader(f *testing.F) {
	for seed, version := range versions {
		file := write(f, rdb.WriteOptions{Version: version}, newMaker(0, 0).entries(shortValues(uint64(seed), version))...)
		f.Add(file[:len(file)-8])
	}
	f.Add(fileOf(rdb.Latest, "\xf5\x0c#!lua name=x\xf4\x01\x02\x03\xfb\x01\x01\x1c\x01a\x01\x00\x00\x03\x01x"))
	f.Fuzz(func(t *testing.T, file []byte) {
		entries, err := read(append(slices.Clone(file), make([]byte, 8)...), rdb.ReadOptions{SkipUnsupported: true})
		if err != nil {
			require.ErrorAs(t, err, new(*rdb.Error))
		}
		for _, e := range entries {
			exercise(t, e.Value)
		}
	})
}
