package command_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/marrow/marrow/store"
)

func TestSlowLogKeepsTheLatestSlowCommands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := newSite(t, store.Options{}).visit("CLIENT SETNAME ada", "CONFIG SET slowlog-max-len 2",
			"DEBUG SLEEP 0.01", "DEBUG SLEEP 0.009", "BLPOP list 0.5", "DEBUG SLEEP 0.02", "MULTI", "DEBUG SLEEP 0.03", "EXEC")
		entries := v.Pipeline(t.Context(), strings.Fields("SLOWLOG GET -1"))
		assert.Equal(t, 2, entries.Len())
		assert.Regexp(t, `^\[2 946684800 30000 \["DEBUG" "SLEEP" "0.03"\] ".*" "ada"\]$`, entries.At(0).String())
		v.expect("SLOWLOG GET 1", "["+entries.At(0).String()+"]", "SLOWLOG GET 0", "[]",
			"SLOWLOG GET -2", "(error) ERR count should be greater than or equal to -1", "SLOWLOG RESET", "OK", "SLOWLOG LEN", "0")
		v.reports("Stats", "slowlog_commands_count", "3", "slowlog_commands_time_ms_sum", "60.00", "slowlog_commands_time_ms_max", "30.00")
	})
}

func TestSlowLogAbridgesAndRedacts(t *testing.T) {
	v := newSite(t, store.Options{}).visit("CONFIG SET slowlog-log-slower-than 0 slowlog-entry-max-argc 6 slowlog-entry-max-string-len 11")
	for line, want := range map[string]string{
		"SADD s 1 2 3 4 5":                 "SADD s 1 2 3 ... (2 more arguments)",
		"ECHO abcdefghijklm":               "ECHO abcdefghijk... (2 more bytes)",
		"AUTH user secret":                 "AUTH (redacted) (redacted)",
		"HELLO 2 auth user secret":         "HELLO 2 auth (redacted) (redacted)",
		"CONFIG SET hz 1 requirepass mine": "CONFIG SET hz 1 requirepass (redacted)",
		"CONFIG SET primaryauth mine":      "CONFIG SET primaryauth (redacted)",
	} {
		v.say(line)
		assert.Equal(t, want, strings.Join(v.Pipeline(t.Context(), strings.Fields("SLOWLOG GET")).At(0).At(3).Strings(), " "))
	}
}

func TestLatencyMonitorKeepsASpikeASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := newSite(t, store.Options{}).visit("DEBUG SLEEP 0.1", "CONFIG SET latency-monitor-threshold 100", "DEBUG SLEEP 0.3", "DEBUG SLEEP 0.2")
		time.Sleep(time.Second)
		v.must("DEBUG SLEEP 0.1", "DEBUG SLEEP 0.099")
		v.expect("LATENCY HISTORY command", "[[946684800 300] [946684801 100]]", "LATENCY LATEST", `[["command" 946684801 100 300]]`)
		assert.Contains(t, v.say("LATENCY GRAPH command"), "command - high 300 ms, low 100 ms")
		assert.Contains(t, v.say("LATENCY DOCTOR"), "command: 2 latency spikes")
		for range 200 {
			v.must("DEBUG SLEEP 1")
		}
		assert.Equal(t, 160, v.Pipeline(t.Context(), strings.Fields("LATENCY HISTORY command")).Len())
		v.expect("LATENCY RESET other", "0", "LATENCY RESET", "1", "LATENCY HISTORY command", "[]",
			"LATENCY GRAPH command", "(error) ERR No samples available for event 'command'")
	})
}
