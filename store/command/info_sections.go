package command

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"math/bits"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/marrow/marrow/internal/bridge"
)

// RedisVersion is the release of Redis whose behaviour marrow has, as INFO and HELLO give it.
const RedisVersion = "8.8.0"

var builtinSections = map[string]func(*report){
	"Server":      (*report).server,
	"Clients":     (*report).clients,
	"Memory":      (*report).memory,
	"Persistence": (*report).persistence,
	"Stats":       (*report).counters,
	"Replication": (*report).replication,
	"CPU":         (*report).cpu,
	"Cluster":     func(r *report) { r.addZeros("cluster_enabled") },
	"Keyspace":    (*report).keyspace,
}

func newRunID() string {
	var id [20]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}

func (r *report) server() {
	const day = 24 * time.Hour
	e := r.call.engine
	r.add("redis_version", RedisVersion)
	r.add("redis_git_sha1", "00000000") // as from a Redis that was not built in a checkout
	r.addZeros("redis_git_dirty")
	r.add("server_name", "marrow")
	r.add("redis_mode", "standalone")
	r.add("os", runtime.GOOS+" "+runtime.GOARCH)
	r.addInt("arch_bits", bits.UintSize)
	r.add("go_version", runtime.Version())
	r.addInt("process_id", int64(os.Getpid()))
	r.add("run_id", e.runID)
	r.addZeros("tcp_port")
	r.addInt("server_time_usec", r.call.wallTime().UnixMicro())
	r.addInt("uptime_in_seconds", int64(e.uptime.Now()/time.Second))
	r.addInt("uptime_in_days", int64(e.uptime.Now()/day))
	r.add("config_file", "")
}

func (r *report) clients() {
	e := r.call.engine
	r.addZeros("connected_clients", "cluster_connections")
	r.addInt("blocked_clients", r.stats.BlockedCallers+e.awaiting.Load()+e.pausedClients())
	r.addInt("total_watched_keys", r.stats.WatchedKeys)
	r.addInt("total_blocking_keys", r.stats.BlockedKeys)
	r.addInt("total_blocking_keys_on_nokey", r.stats.BlockedOnDeletion)
}

func (r *report) memory() {
	used, data, heap := r.stats.UsedMemory, datasetBytes(&r.stats), readHeap()
	r.addSize("used_memory", used)
	r.addSize("used_memory_rss", heap.resident)
	r.addInt("used_memory_overhead", used-data)
	r.addInt("used_memory_startup", r.stats.FixedMemory)
	r.addInt("used_memory_dataset", data)
	r.add("used_memory_dataset_perc", fmt.Sprintf("%.2f%%", datasetPercent(&r.stats)))
	r.addInt("allocator_allocated", heap.allocated)
	r.addInt("allocator_active", heap.active)
	r.addInt("allocator_resident", heap.resident)
	r.addSize("maxmemory", r.opts.MaxMemory)
	r.add("maxmemory_policy", r.opts.Policy.String())
	r.addExcess("allocator_frag", heap.active, heap.allocated)
	r.addExcess("allocator_rss", heap.resident, heap.active)
	r.addExcess("mem_fragmentation", heap.resident, used)
	r.add("mem_allocator", "go")
	r.addInt("active_defrag_running", oneIf(r.stats.Compacting))
	r.addZeros("number_of_functions", "number_of_libraries", "mem_not_counted_for_evict", "mem_replication_backlog",
		"mem_clients_slaves", "mem_aof_buffer", "lazyfree_pending_objects", "lazyfreed_objects")
}

func (r *report) persistence() {
	disk := r.call.engine.diskState()
	r.addZeros("loading", "async_loading")
	r.addInt("rdb_changes_since_last_save", max(r.stats.Changes-disk.SavedChanges, 0))
	r.addInt("rdb_last_save_time", disk.LastSave.Unix())
	r.addZeros("rdb_bgsave_in_progress", "rdb_saves", "aof_enabled", "aof_rewrite_in_progress", "aof_rewrite_scheduled", "aof_rewrites")
	for _, name := range [...]string{"rdb_last_bgsave_status", "aof_last_bgrewrite_status", "aof_last_write_status"} {
		r.add(name, "ok")
	}
}

func (r *report) counters() {
	r.addInt("expired_subkeys", r.stats.ExpiredFields)
	r.addInt("expired_keys", r.stats.ExpiredKeys)
	r.addInt("evicted_keys", r.stats.EvictedKeys)
	r.addInt("keyspace_hits", r.stats.Hits)
	r.addInt("keyspace_misses", r.stats.Misses)
	r.addInt("pubsub_channels", r.stats.Channels)
	r.addInt("pubsub_patterns", r.stats.Patterns)
	r.addInt("pubsubshard_channels", r.stats.ShardChannels)
	r.addInt("total_active_defrag_time", r.stats.CompactionTime.Milliseconds())
	r.addZeros("evicted_clients", "sync_full", "sync_partial_ok", "sync_partial_err", "latest_fork_usec", "total_forks")
}

func (r *report) replication() {
	r.add("role", "master")
	if bridge.IsReplica(r.call.DB) { // with or without an extension, Sentinel must never promote it
		r.add("role", "slave")
		r.addZeros("slave_priority")
		r.add("slave_read_only", "1")
	}
	r.addZeros("connected_slaves")
	r.add("master_failover_state", "no-failover")
	r.add("master_replid", r.call.engine.runID)
	r.add("master_replid2", strings.Repeat("0", 40))
	r.addZeros("master_repl_offset", "repl_backlog_active")
	r.addInt("second_repl_offset", -1)
}

func (r *report) cpu() {
	for _, use := range cpuUse() {
		r.add(use.name, fmt.Sprintf("%.6f", use.time.Seconds()))
	}
}

type cpuTime struct {
	name string
	time time.Duration
}

func (r *report) keyspace() {
	for i, db := range r.stats.Databases {
		if db.Keys > 0 { // an avg_ttl of 0 is how Redis says that it has no estimate
			r.add(fmt.Sprint("db", i), fmt.Sprintf("keys=%d,expires=%d,avg_ttl=0,subexpiry=%d", db.Keys, db.VolatileKeys, db.VolatileHashes))
		}
	}
}
