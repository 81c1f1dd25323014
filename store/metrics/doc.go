// Package metrics has Prometheus collectors for a store and for a cache. Only this package links Prometheus.
//
//	prometheus.MustRegister(metrics.NewStoreCollector(db, prometheus.Labels{"store": "sessions"}))
//
// A collector reads Stats once for each scrape, which takes time by the shard and not by the key. It starts no
// goroutine, and adds nothing to any other call. A scrape of a store waits for a running transaction or script.
//
// Several collectors of one kind can share a registry if their labels have the same names
// and different values. Unregister a collector to let a closed store or cache be freed.
//
// # A store
//
// Each name starts with marrow_store_. Counters run from Open: neither ResetStats nor CONFIG RESETSTAT lowers
// them. The label db is there for database 0, and for any other while it has keys.
//
//	keys{db}                        gauge    keys, with those that have expired but are not yet freed
//	expiring_keys{db}               gauge    keys with a TTL
//	expiring_hashes{db}             gauge    hashes with a field that has a TTL
//	max_keys                        gauge    MaxKeys; absent if there is no bound
//	memory_used_bytes               gauge    what counts toward MaxMemory
//	memory_max_bytes                gauge    MaxMemory; absent if there is no bound
//	memory_part_bytes{part}         gauge    memory_used_bytes as data, tables, expiry, history and fixed
//	database_memory_bytes{db}       gauge    the data, tables and expiry of one database
//	blocked_callers                 gauge    callers waiting in a blocking command
//	blocked_keys                    gauge    keys that they wait on
//	watched_keys                    gauge    keys under a watch
//	subscribed_channels{kind}       gauge    each channel, pattern and shard channel with a subscriber
//	compacting                      gauge    1 while a compaction runs
//	hits_total, misses_total        counter  look-ups by commands that only read
//	changes_total                   counter  keys changed by writes
//	expired_keys_total              counter
//	expired_fields_total            counter
//	evicted_keys_total              counter
//	compactions_total               counter  whole passes
//	compaction_freed_bytes_total    counter
//	compaction_seconds_total        counter
//
// # A cache
//
// Each name starts with marrow_cache_.
//
//	entries                         gauge
//	cost                            gauge    the sum of Cost; 0 without MaxCost
//	hits_total, misses_total        counter  a stale value or a remembered absence is a hit
//	loads_total                     counter  keys whose load has ended, refreshes included
//	load_errors_total               counter  those that failed, other than with ErrNotFound
//	guarded_misses_total            counter  misses that the guard kept from the source
//	evictions_total                 counter
//	expirations_total               counter
package metrics
