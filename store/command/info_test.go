package command_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// infoSections reads INFO's text as each section's fields.
func infoSections(text string) map[string]map[string]string {
	sections := map[string]map[string]string{}
	for section := range strings.SplitSeq(text, "\r\n\r\n") {
		lines := strings.Split(strings.TrimSpace(section), "\r\n")
		fields := map[string]string{}
		for _, line := range lines[1:] {
			name, value, _ := strings.Cut(line, ":")
			fields[name] = value
		}
		sections[strings.TrimPrefix(lines[0], "# ")] = fields
	}
	return sections
}

func (v visitor) info(sections ...string) map[string]map[string]string {
	return infoSections(v.Pipeline(v.tb.Context(), append([]string{"INFO"}, sections...)).Text())
}

// reports takes the names of a section's fields and their values in turn.
func (v visitor) reports(section string, namesAndValues ...string) {
	v.tb.Helper()
	fields := v.info(section)[section]
	for i := 0; i < len(namesAndValues); i += 2 {
		assert.Equal(v.tb, namesAndValues[i+1], fields[namesAndValues[i]], namesAndValues[i])
	}
}

func TestInfoHasRedisNames(t *testing.T) {
	theirs := infoSections(testenv.Redis(t).Info(t.Context(), "everything").Val())
	for name, fields := range newSite(t, store.Options{}).visit().info() {
		require.Contains(t, theirs, name)
		for field := range fields {
			if field != "server_name" && field != "go_version" {
				assert.Contains(t, theirs[name], field)
			}
		}
	}
}

func TestInfoChoosesSections(t *testing.T) {
	resets := 0
	v := newSite(t, store.Options{}, command.Extension{Info: []command.InfoSection{
		{Name: "Garden", Fields: func(add func(name, value string)) { add("roses", "3") }, Reset: func() { resets++ }},
		{Name: "server", Fields: func(add func(name, value string)) { add("tcp_port", "7") }},
	}}).visit("CONFIG RESETSTAT")
	assert.Equal(t, 1, resets)
	v.expect("INFO GARDEN cluster cluster nothing", `"# Cluster\r\ncluster_enabled:0\r\n\r\n# Garden\r\nroses:3\r\n"`, "INFO nothing", `""`)
	v.reports("Server", "tcp_port", "7", "redis_version", "8.8.0")
	assert.NotContains(t, v.info(), "Commandstats")
	assert.Contains(t, v.info("cpu", "default"), "Garden")
	assert.Contains(t, v.info("all"), "Latencystats")
}

func TestInfoDescribesTheStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, store.Options{MaxMemory: 3 << 19})
		v := s.visit("SET a 1 PX 5", "SET b 1 EX 99", "HSETEX h EX 99 FIELDS 1 f v", "GET b", "GET nothing", "GET nothing", "WATCH b")
		s.visit().start("BLPOP x y 0")
		time.Sleep(2 * time.Second)
		v.reports("Keyspace", "db0", "keys=2,expires=1,avg_ttl=0,subexpiry=1", "db1", "")
		v.reports("Clients", "connected_clients", "2", "blocked_clients", "1", "total_blocking_keys", "2", "total_watched_keys", "1")
		v.reports("Memory", "used_memory", fmt.Sprint(s.Stats().UsedMemory), "maxmemory_human", "1.50M")
		v.reports("Server", "uptime_in_seconds", "2")
		v.reports("Stats", "expired_keys", "1", "keyspace_hits", "1", "keyspace_misses", "2", "total_commands_processed", "13", "instantaneous_ops_per_sec", "6")
		changes := s.Stats().Changes
		v.must("CONFIG RESETSTAT", "RPUSH x item")
		synctest.Wait()
		v.reports("Stats", "expired_keys", "0", "keyspace_misses", "0", "total_commands_processed", "3")
		v.reports("Persistence", "rdb_changes_since_last_save", fmt.Sprint(changes+2))
		v.reports("Commandstats", "cmdstat_blpop", "calls=1,usec=0,usec_per_call=0.00,rejected_calls=0,failed_calls=0")
	})
}

func TestInfoCountsFlushedKeysAsLazilyFreed(t *testing.T) {
	v := newSite(t, store.Options{}).visit("SET a 1", "SELECT 1", "MSET a 1 b 2", "FLUSHDB")
	v.reports("Memory", "lazyfreed_objects", "2")
	v.must("MULTI", "FLUSHALL ASYNC", "SET a 1", "FLUSHALL", "EXEC")
	v.reports("Memory", "lazyfreed_objects", "3")
	v.must("CONFIG RESETSTAT")
	v.reports("Memory", "lazyfreed_objects", "0")
}

func TestInfoCountsCallsAndErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, store.Options{})
		v := s.visit("SET k v", "CONFIG SET slowlog-log-slower-than -1", "DEBUG SLEEP 0.001")
		s.visit("DEBUG SLEEP 0.004", "DEBUG SLEEP 0.001", "CONFIG SET maxmemory 1")
		for _, line := range []string{"LLEN k", "LLEN", "NOTHING", "SET a b"} {
			require.Contains(t, v.say(line), "(error)")
		}
		v.reports("Commandstats",
			"cmdstat_debug", "calls=3,usec=6000,usec_per_call=2000.00,rejected_calls=0,failed_calls=0",
			"cmdstat_llen", "calls=1,usec=0,usec_per_call=0.00,rejected_calls=1,failed_calls=1",
			"cmdstat_set", "calls=1,usec=0,usec_per_call=0.00,rejected_calls=1,failed_calls=0")
		v.reports("Errorstats", "errorstat_ERR", "count=2", "errorstat_WRONGTYPE", "count=1", "errorstat_OOM", "count=1")
		v.reports("Latencystats", "latency_percentiles_usec_debug", "p50=1048.576,p99=4194.304,p99.9=4194.304")
		v.expect("LATENCY HISTOGRAM debug DEBUG nothing", `["debug" ["calls" 3 "histogram_usec" [1048 2 4194 3]]]`)

		v.must("CONFIG SET latency-tracking no", "CONFIG RESETSTAT", "PING")
		v.expect("LATENCY HISTOGRAM", "[]")
		v.reports("Stats", "total_commands_processed", "3", "total_error_replies", "0")
	})
}

func TestErrorStatsAreBounded(t *testing.T) {
	v := newSite(t, store.Options{}).visit()
	for i := range 200 {
		v.Pipeline(t.Context(), []string{"DEBUG", "ERROR", fmt.Sprintf("E:%d text", i)})
		if i == 0 {
			v.reports("Errorstats", "errorstat_E_0", "count=1")
		}
	}
	assert.Equal(t, map[string]string{"errorstat_ERRORSTATS_DISABLED": "count=1"}, v.info()["Errorstats"])
	v.reports("Stats", "total_error_replies", "200")
}

func BenchmarkStatistics(b *testing.B) {
	v := newSite(b, store.Options{}).visit("SET k v")
	for _, line := range []string{"PING", "GET k", "INFO", "INFO everything", "CONFIG GET maxmemory", "CONFIG GET *", "CONFIG SET maxmemory 0", "OBJECT ENCODING k", "TIME"} {
		args := strings.Fields(line)
		b.Run(line, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				v.Pipeline(b.Context(), args)
			}
		})
	}
}
