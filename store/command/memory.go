package command

import (
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"

	"github.com/marrow/marrow/store"
)

var memoryCommands = []Spec{
	{Name: "memory", Arity: -2},
	{Name: "memory|usage", Arity: -3, Flags: ReadOnly, Keys: secondKey(peeks), Run: memoryUsage},
	{Name: "memory|stats", Arity: 2, Flags: WholeStore, Run: withStats(memoryStats)},
	{Name: "memory|doctor", Arity: 2, Flags: WholeStore, Run: withStats(memoryDoctor)},
	{Name: "memory|malloc-stats", Arity: 2, Run: memoryMallocStats},
	{Name: "memory|purge", Arity: 2, Run: memoryPurge},
	helpSpec("memory",
		"DOCTOR", "A summary of the store's memory, in words.",
		"MALLOC-STATS", "The size of the whole process's heap.",
		"PURGE", "Compact the store, collect garbage, and give free memory back to the system.",
		"STATS", "The store's memory, part by part.",
		"USAGE <key> [SAMPLES <count>]", "The bytes that a key takes. The figure is exact, whatever the count."),
}

func memoryUsage(c *Call) Reply {
	p := c.parse(3)
	for p.option("SAMPLES", 1) {
		p.require(p.int() >= 0, errSyntax)
	}
	if !p.end() {
		return p.err
	}
	return integer(c.DB.MemoryUsage(c.Args[2]))
}

func withStats(run func(*store.Stats) Reply) func(*Call) Reply {
	return func(c *Call) Reply {
		stats, err := c.storeStats()
		return unless(err, run(&stats))
	}
}

func datasetBytes(stats *store.Stats) (bytes int64) {
	for _, db := range stats.Databases {
		bytes += db.DataMemory
	}
	return bytes
}

// datasetPercent leaves out the memory of an empty store, as Redis does.
func datasetPercent(stats *store.Stats) float64 {
	return 100 * float64(datasetBytes(stats)) / float64(max(stats.UsedMemory-stats.FixedMemory, 1))
}

func ratio(a, b int64) float64 { return float64(a) / float64(max(b, 1)) }

func memoryStats(stats *store.Stats) Reply {
	var fields []Reply
	add := func(name string, value Reply) { fields = append(fields, Bulk(name), value) }
	data, heap := datasetBytes(stats), readHeap()
	add("total.allocated", Int(stats.UsedMemory))
	add("startup.allocated", Int(stats.FixedMemory))
	add("eviction.history", Int(stats.HistoryMemory))
	for i, db := range stats.Databases {
		if db.Keys > 0 {
			add(fmt.Sprint("db.", i), Map(Bulk("overhead.hashtable.main"), Int(db.TableMemory), Bulk("overhead.hashtable.expires"), Int(db.ExpiryMemory)))
		}
	}
	add("overhead.total", Int(stats.UsedMemory-data))
	add("keys.count", Int(stats.Keys))
	add("keys.bytes-per-key", Int(oneIf(stats.Keys > 0)*(stats.UsedMemory-stats.FixedMemory)/max(stats.Keys, 1)))
	add("dataset.bytes", Int(data))
	add("dataset.percentage", Float(datasetPercent(stats)))
	add("allocator.allocated", Int(heap.allocated))
	add("allocator.active", Int(heap.active))
	add("allocator.resident", Int(heap.resident))
	add("allocator-fragmentation.ratio", Float(ratio(heap.active, heap.allocated)))
	add("allocator-fragmentation.bytes", Int(heap.active-heap.allocated))
	add("fragmentation", Float(ratio(heap.resident, stats.UsedMemory)))
	add("fragmentation.bytes", Int(heap.resident-stats.UsedMemory))
	return Map(fields...)
}

func memoryDoctor(stats *store.Stats) Reply {
	heap := readHeap()
	return Verbatim("txt", fmt.Sprintf("The store takes %s for %d keys, of which %s is the keys and their values.\n"+
		"The whole process holds %s. GOGC and GOMEMLIMIT decide how much of that may be garbage.\n"+
		"Gaps between objects come to %s. After many deletions, MEMORY PURGE closes those that the store has left.\n",
		humanSize(stats.UsedMemory), stats.Keys, humanSize(datasetBytes(stats)), humanSize(heap.resident), humanSize(heap.active-heap.allocated)))
}

func memoryMallocStats(*Call) Reply {
	heap := readHeap()
	return Verbatim("txt", fmt.Sprintf("Go heap: %d bytes allocated, %d active, %d resident\n", heap.allocated, heap.active, heap.resident))
}

// memoryPurge does nothing in a transaction, whose locks would make others wait for the whole of it.
func memoryPurge(c *Call) Reply {
	if c.InTx {
		return OK()
	}
	if _, err := c.DB.Compact(c.Context); err != nil {
		return Fail(err)
	}
	debug.FreeOSMemory()
	return OK()
}

// heapSizes describes the whole process: its objects, live or not; the spans that hold them; and all that Go has not given back.
type heapSizes struct{ allocated, active, resident int64 }

func readHeap() heapSizes {
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/unused:bytes"},
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	at := func(i int) int64 { return int64(min(samples[i].Value.Uint64(), math.MaxInt64)) }
	return heapSizes{at(0), at(0) + at(1), at(2) - at(3)}
}
