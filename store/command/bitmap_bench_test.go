package command_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// computedData holds small and large values for the commands that compute on them.
func computedData() (calls [][]string) {
	rng := rand.New(rand.NewPCG(1, 0))
	for name, size := range map[string]int{"16": 16, "1k": 1 << 10, "1m": 1 << 20} {
		for _, copy := range []string{"a", "b"} {
			text := make([]byte, size)
			for i := range text {
				text[i] = byte('a' + rng.IntN(26))
			}
			calls = append(calls, []string{"SET", copy + name, string(text)})
		}
	}
	calls = append(calls, []string{"SETBIT", "zeros", "8388607", "1"})
	for _, n := range []int{10, 1000, 20000} {
		size := strconv.Itoa(n)
		for i := range n {
			id := strconv.Itoa(i)
			calls = append(calls,
				[]string{"PFADD", "hll" + size, id}, []string{"PFADD", "other" + size, "x" + id},
				[]string{"GEOADD", "geo" + size, fmt.Sprint(13 + rng.Float64()), fmt.Sprint(38 + rng.Float64()), "p" + id},
				[]string{"RPUSH", "list" + size, strconv.Itoa(rng.IntN(20000))}, []string{"SET", "w:" + id, strconv.Itoa(rng.Int())})
		}
	}
	return calls
}

var computedCalls = []string{
	"SETBIT a16 9 1", "SETBIT a1m 999999 1", "GETBIT a1m 999999", "BITFIELD a1k INCRBY u8 #3 1 GET i32 100",
	"BITCOUNT a16", "BITCOUNT a1k", "BITCOUNT a1m", "BITPOS a16 1", "BITPOS zeros 1",
	"BITOP AND out a16 b16", "BITOP AND out a1k b1k", "BITOP AND out a1m b1m", "BITOP XOR out a1m b1m", "BITOP ONE out a1m b1m",
	"PFADD hll10 5", "PFADD hll1000 5", "PFADD hll20000 5", "PFCOUNT hll20000",
	"PFCOUNT hll10 other10", "PFCOUNT hll1000 other1000", "PFCOUNT hll20000 other20000",
	"PFMERGE sum10 hll10 other10", "PFMERGE sum1000 hll1000", "PFMERGE sum20000 hll20000 other20000",
	"GEOADD geo20000 13.5 38.5 p5", "GEOPOS geo20000 p5", "GEODIST geo20000 p5 p6", "GEOHASH geo20000 p5",
	"GEOSEARCH geo10 FROMMEMBER p5 BYRADIUS 50 km", "GEOSEARCH geo20000 FROMMEMBER p5 BYRADIUS 1 km ASC",
	"GEOSEARCH geo20000 FROMMEMBER p5 BYBOX 30 30 km COUNT 10 WITHDIST", "GEOSEARCHSTORE out geo1000 FROMMEMBER p5 BYRADIUS 50 km",
	"SORT list10", "SORT list1000", "SORT list1000 ALPHA", "SORT list20000 LIMIT 0 10", "SORT list1000 BY w:* GET w:*", "SORT list1000 STORE out",
	"LCS a16 b16", "LCS a1k b1k", "LCS a1k b1k IDX",
}

func BenchmarkComputed(b *testing.B) {
	db, err := store.Open(store.Options{})
	require.NoError(b, err)
	defer func() { require.NoError(b, db.Close()) }()
	ctx := b.Context()
	run := func(b *testing.B, args []string) {
		if _, err := command.Do(ctx, db, args...); err != nil {
			b.Fatal(err)
		}
	}
	for _, args := range computedData() {
		run(b, args)
	}
	for _, call := range computedCalls {
		b.Run(call, func(b *testing.B) {
			b.ReportAllocs()
			for args := strings.Fields(call); b.Loop(); {
				run(b, args)
			}
		})
	}
}
