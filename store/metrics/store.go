package metrics

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/marrow/marrow/store"
)

// NewStoreCollector returns a collector for all the databases of db's store. The labels, which may be nil,
// go on every sample. Registering fails if one is invalid, or is called db, part or kind.
func NewStoreCollector(db *store.DB, labels prometheus.Labels) prometheus.Collector {
	return newCollector("store", labels, storeFamilies(), func() reading {
		opts := db.Options()
		return reading{db.Stats(), opts.MaxMemory, int64(opts.MaxKeys)}
	})
}

// reading is a store at one scrape.
type reading struct {
	store.Stats
	maxMemory, maxKeys int64
}

func storeFamilies() []family[reading] {
	type database = store.DatabaseStats
	return []family[reading]{
		byDatabase("keys", "Keys, with those that have expired but are not yet freed.", func(d database) int64 { return d.Keys }),
		byDatabase("expiring_keys", "Keys with a TTL.", func(d database) int64 { return d.VolatileKeys }),
		byDatabase("expiring_hashes", "Hashes with a field that has a TTL.", func(d database) int64 { return d.VolatileHashes }),
		bound("max_keys", "The bound on the number of keys.", func(r *reading) int64 { return r.maxKeys }),

		gauge("memory_used_bytes", "Live heap that counts toward the bound on memory.", func(r *reading) int64 { return r.UsedMemory }),
		bound("memory_max_bytes", "The bound on memory.", func(r *reading) int64 { return r.maxMemory }),
		gauges("memory_part_bytes", "Used memory, by what it is for.", memoryParts, "part"),
		byDatabase("database_memory_bytes", "Memory of a database's data, tables and expiry index.",
			func(d database) int64 { return d.DataMemory + d.TableMemory + d.ExpiryMemory }),

		gauge("blocked_callers", "Callers waiting in a blocking command.", func(r *reading) int64 { return r.BlockedCallers }),
		gauge("blocked_keys", "Keys that blocked callers wait on.", func(r *reading) int64 { return r.BlockedKeys }),
		gauge("watched_keys", "Keys under a watch that is not yet spoiled.", func(r *reading) int64 { return r.WatchedKeys }),
		gauges("subscribed_channels", "Channels, patterns and shard channels with a subscriber.", channels, "kind"),

		counter("hits_total", "Look-ups by reads that found their key.", func(r *reading) int64 { return r.Hits + r.Earlier.Hits }),
		counter("misses_total", "Look-ups by reads that did not find their key.", func(r *reading) int64 { return r.Misses + r.Earlier.Misses }),
		counter("changes_total", "Keys changed by writes.", func(r *reading) int64 { return r.Changes }),
		counter("expired_keys_total", "Keys freed as expired.", func(r *reading) int64 { return r.ExpiredKeys + r.Earlier.ExpiredKeys }),
		counter("expired_fields_total", "Hash fields freed as expired.", func(r *reading) int64 { return r.ExpiredFields + r.Earlier.ExpiredFields }),
		counter("evicted_keys_total", "Keys evicted to stay within a bound.", func(r *reading) int64 { return r.EvictedKeys + r.Earlier.EvictedKeys }),

		gauges("compacting", "1 while a compaction runs, and otherwise 0.", compacting),
		counter("compactions_total", "Whole passes of compaction.", func(r *reading) int64 { return r.Compactions }),
		counter("compaction_freed_bytes_total", "Memory given back by compaction.", func(r *reading) int64 { return r.CompactedBytes }),
		{
			name: "compaction_seconds_total", help: "Time spent in compaction.", kind: prometheus.CounterValue,
			samples: func(r *reading, emit emitter) { emit(r.CompactionTime.Seconds()) },
		},
	}
}

// byDatabase leaves out the empty ones, which most are. Database 0 stays, so that a sum is never absent.
func byDatabase(name, help string, value func(store.DatabaseStats) int64) family[reading] {
	return gauges(name, help, func(r *reading, emit emitter) {
		for index, d := range r.Databases {
			if index == 0 || d.Keys > 0 {
				emit(float64(value(d)), strconv.Itoa(index))
			}
		}
	}, "db")
}

// bound has no sample where there is no bound, since an alert on usage divided by zero would fire.
func bound(name, help string, value func(*reading) int64) family[reading] {
	return gauges(name, help, func(r *reading, emit emitter) {
		if limit := value(r); limit > 0 {
			emit(float64(limit))
		}
	})
}

func memoryParts(r *reading, emit emitter) {
	var data, tables, expiry int64
	for _, d := range r.Databases {
		data, tables, expiry = data+d.DataMemory, tables+d.TableMemory, expiry+d.ExpiryMemory
	}
	emit(float64(data), "data")
	emit(float64(tables), "tables")
	emit(float64(expiry), "expiry")
	emit(float64(r.HistoryMemory), "history")
	emit(float64(r.FixedMemory), "fixed")
}

func channels(r *reading, emit emitter) {
	emit(float64(r.Channels), "channel")
	emit(float64(r.Patterns), "pattern")
	emit(float64(r.ShardChannels), "shard")
}

func compacting(r *reading, emit emitter) {
	if r.Compacting {
		emit(1)
	} else {
		emit(0)
	}
}
