package rdb_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
)

// eachShape runs a benchmark on small and large values of each type, with as many copies as make 100,000 items.
func eachShape(b *testing.B, run func(b *testing.B, value object.Value, copies int)) {
	const items = 100_000
	cfg, rng := object.DefaultConfig(), rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{10, items} {
		list, hash, set, zset, log := object.NewList(cfg), object.NewHash(cfg), object.NewSet(cfg), object.NewZSet(cfg), object.NewStream(cfg)
		for i := range n {
			member := fmt.Sprint("member:", i)
			list.PushBack(member)
			hash.Set(member, fmt.Sprint("value:", rng.Int32()))
			set.Add(member)
			must(zset.Add(member, float64(rng.IntN(1e6))/4))
			must(0, log.Add(log.NextID(int64(i)), "field", member))
		}
		for _, value := range []object.Value{object.NewString(string(bytes.Repeat([]byte("0123456789"), n))), list, hash, set, zset, log} {
			b.Run(fmt.Sprintf("%s/%d", value.Type(), n), func(b *testing.B) {
				b.ReportAllocs()
				run(b, value, items/n)
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/items, "ns/item")
			})
		}
	}
}

func save(dst io.Writer, value object.Value, copies int) {
	w := must(rdb.NewWriter(dst, rdb.WriteOptions{}))
	for range copies {
		must(0, w.Write(rdb.Entry{Key: "key:1234567", Value: value}))
	}
	must(0, w.Close())
}

func BenchmarkSave(b *testing.B) {
	eachShape(b, func(b *testing.B, value object.Value, copies int) {
		for b.Loop() {
			save(io.Discard, value, copies)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	eachShape(b, func(b *testing.B, value object.Value, copies int) {
		var (
			file  bytes.Buffer
			batch rdb.Batch
		)
		save(&file, value, copies)
		for b.Loop() {
			for r := rdb.NewReader(bytes.NewReader(file.Bytes()), rdb.ReadOptions{}); r.ReadBatch(&batch) == nil; {
				must(0, batch.Decode(func(string, string, object.Value, int64) error { return nil }))
			}
		}
	})
}
