package bench

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/marrow/marrow/store"
)

// A container is the keyspace or one value, with calls that are documented as O(1) or O(log n).
// Items are added, and then removed, in the order of their ids.
type container struct{ add, read, remove func(id uint32) }

func member(id uint32) string { return text(id, usualSize.key) }

var containerKinds = []struct {
	name string
	in   func(*store.DB) container
}{
	{"keys", func(db *store.DB) container {
		return container{
			func(id uint32) { check(db.Set(member(id), clientValue, 0)) },
			func(id uint32) { must(db.Get(member(id))) },
			func(id uint32) { must(db.Del(member(id))) },
		}
	}},
	{"list", func(db *store.DB) container {
		return container{
			func(id uint32) { must(db.RPush("k", member(id))) },
			func(uint32) { must(db.LIndex("k", -1)) },
			func(uint32) { must(db.LPop("k")) },
		}
	}},
	{"hash_with_TTLs", func(db *store.DB) container {
		return container{
			func(id uint32) {
				must(db.HSetEXWithArgs("k", store.HSetEXOptions{TTL: time.Hour}, member(id), clientValue))
			},
			func(id uint32) { must(db.HGet("k", member(id))) },
			func(id uint32) { must(db.HDel("k", member(id))) },
		}
	}},
	{"set", func(db *store.DB) container {
		return container{
			func(id uint32) { must(db.SAdd("k", member(id))) },
			func(id uint32) { must(db.SIsMember("k", member(id))) },
			func(id uint32) { must(db.SRem("k", member(id))) },
		}
	}},
	{"sorted_set", func(db *store.DB) container {
		return container{
			func(id uint32) { must(db.ZAdd("k", store.Z{Score: scoreOf(id), Member: member(id)})) },
			func(id uint32) { must(db.ZRank("k", member(id))) },
			func(uint32) { must(db.ZPopMin("k")) },
		}
	}},
	{"stream", func(db *store.DB) container {
		values := []string{"field", clientValue}
		at := func(id uint32) store.XID { return store.XID{Ms: uint64(id) + 1} }
		return container{
			func(id uint32) { must(db.XAdd(store.XAddArgs{Stream: "k", ID: at(id), Values: values})) },
			func(id uint32) { must(db.XRange("k", at(id), at(id))) },
			func(id uint32) { must(db.XDel("k", at(id))) },
		}
	}},
}

func goMap() container {
	m := map[string]string{}
	return container{
		func(id uint32) { m[member(id)] = text(id, usualSize.value) },
		func(id uint32) { _ = m[member(id)][0] },
		func(id uint32) { delete(m, member(id)) },
	}
}

// A rise is what was measured while a container was filled, and lost a tenth of its items.
type rise struct {
	costs figures // for each item
	calls *laps   // the additions and removals
}

func (c container) rise(n int) rise {
	const reads = 300_000
	clock := newLaps().each(0, reads, func(uint32) {}).last / reads
	each := func(total time.Duration, calls int) float64 { return float64(total)/float64(calls) - float64(clock) }

	before := steadyHeap()
	calls := metered().each(0, n, c.add)
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	adding, heap := calls.last, int64(memory.HeapAlloc)-before
	reading := newLaps().each(0, reads, func(uint32) { c.read(rand.Uint32N(uint32(n))) }).last
	removing := calls.each(0, n/10, c.remove).last - adding
	return rise{figures{
		"add-ns": each(adding, n), "read-ns": each(reading, reads), "remove-ns": each(removing, n/10), "bytes": float64(heap) / float64(n),
	}, calls}
}

// BenchmarkGrowth sets the cost of an item among 10M beside its cost among 1M. A Go map shows how much of the
// difference the processor's caches make. Times include making the item's name, and leave out reading the clock.
//
// The collector is off, so the longest call bounds the longest work under a lock. The machine's stalls still count.
func BenchmarkGrowth(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for _, kind := range containerKinds {
		reportGrowth(b, kind.name, "marrow", func(tb testing.TB) container { return kind.in(openStore(tb)) })
	}
	reportGrowth(b, "keys", "map", func(testing.TB) container { return goMap() })
	single(b, "an_empty_loop", "machine", func(testing.TB) figures { return idleStalls(metered()) })
}

func reportGrowth(b *testing.B, kind, impl string, open func(testing.TB) container) {
	n := manyItems()
	var few, many rise
	row := func(name string, result func() figures) {
		single(b, kind+"/"+name, impl, func(tb testing.TB) figures {
			if few.calls == nil {
				within(tb, func(tb testing.TB) { few = open(tb).rise(int(n / 10)) })
				many = open(tb).rise(int(n))
			}
			return result()
		})
	}
	for _, cost := range []string{"add-ns", "read-ns", "remove-ns", "bytes"} {
		row(cost, func() figures {
			return figures{"growth": many.costs[cost] / few.costs[cost], "smaller": few.costs[cost], "larger": many.costs[cost]}
		})
	}
	row(fmt.Sprintf("items=%v", n), func() figures { return many.calls.figures() })
}
