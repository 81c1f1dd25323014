package command

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/marrow/marrow/store"
)

// constantSettings returns the settings that would promise something with any value but the one that they have.
func constantSettings() []Setting {
	return []Setting{
		fixedSetting("databases", strconv.Itoa(store.Databases)),
		fixedSetting("daemonize", "no"),
		fixedSetting("cluster-enabled", "no"),
		fixedSetting("io-threads", "1"),
		fixedSetting("enable-debug-command", "yes"),
		fixedSetting("replicaof", "").formerly("slaveof"),

		pinnedSetting("appendonly", "no", readSwitch, "marrow keeps no append-only file"),
		pinnedSetting("maxmemory-clients", "0", readClientMemory, "marrow does not evict clients"),
		pinnedSetting("min-replicas-to-write", "0", readNumber(anySmallInt), "marrow has no replicas").formerly("min-slaves-to-write"),
	}
}

// inertSettings returns the settings that tools and test harnesses send, but that tune something marrow does not have.
func inertSettings() []Setting {
	return []Setting{
		inertSetting("save", "", readSavePoints),
		inertSetting("appendfsync", "everysec", readOneOf("everysec", "always", "no")),
		inertSetting("aof-use-rdb-preamble", "yes", readSwitch),
		inertSetting("auto-aof-rewrite-percentage", "100", readNumber(anySmallInt)),
		inertSetting("auto-aof-rewrite-min-size", "67108864", readNumber(anySize)),
		inertSetting("rdbcompression", "yes", readSwitch),
		inertSetting("stop-writes-on-bgsave-error", "yes", readSwitch),
		inertSetting("sanitize-dump-payload", "no", readOneOf("no", "yes", "clients")),
		inertSetting("rdb-key-save-delay", "0", readNumber(anySmallInt)).hide(),
		inertSetting("key-load-delay", "0", readNumber(anySmallInt)).hide(),

		inertSetting("repl-backlog-size", "1048576", readNumber(numberRange{parseSettingSize, 1, math.MaxInt64})),
		inertSetting("repl-ping-replica-period", "10", readNumber(anyPeriod)).formerly("repl-ping-slave-period"),
		inertSetting("repl-timeout", "60", readNumber(anyPeriod)),
		inertSetting("min-replicas-max-lag", "10", readNumber(anySmallInt)).formerly("min-slaves-max-lag"),
		inertSetting("replica-read-only", "yes", readSwitch).formerly("slave-read-only"),
		inertSetting("replica-serve-stale-data", "yes", readSwitch).formerly("slave-serve-stale-data"),

		inertSetting("hz", "10", readNumber(anySmallInt)),
		inertSetting("dynamic-hz", "yes", readSwitch),
		inertSetting("activerehashing", "yes", readSwitch),
		inertSetting("active-expire-effort", "1", readNumber(numberRange{parseSettingInt, 1, 10})),
		inertSetting("maxmemory-eviction-tenacity", "10", readNumber(numberRange{parseSettingInt, 0, 100})),
		inertSetting("lazyfree-lazy-eviction", "no", readSwitch),
		inertSetting("lazyfree-lazy-expire", "no", readSwitch),
		inertSetting("lazyfree-lazy-server-del", "no", readSwitch),
		inertSetting("lazyfree-lazy-user-del", "no", readSwitch),
		inertSetting("lazyfree-lazy-user-flush", "no", readSwitch),
		inertSetting("loglevel", "notice", readOneOf("debug", "verbose", "notice", "warning", "nothing")),
	}
}

func (s Setting) formerly(alias string) Setting {
	s.Alias = alias
	return s
}

func (s Setting) hide() Setting {
	s.hidden = true
	return s
}

func fixedSetting(name, value string) Setting {
	return Setting{Name: name, Get: func() string { return value }}
}

// inertSetting only remembers its value, in the form that read gives.
func inertSetting(name, initial string, read func(string) (string, error)) Setting {
	var value atomic.Pointer[string]
	value.Store(&initial)
	return Setting{Name: name, Get: func() string { return *value.Load() }, Set: func(text string) error {
		text, err := read(text)
		if err == nil {
			value.Store(&text)
		}
		return err
	}}
}

// pinnedSetting accepts only the value that it has.
func pinnedSetting(name, value string, read func(string) (string, error), why string) Setting {
	setting := fixedSetting(name, value)
	setting.Set = func(text string) error {
		text, err := read(text)
		if err == nil && text != value {
			return errors.New(why)
		}
		return err
	}
	return setting
}

func readNumber(r numberRange) func(string) (string, error) {
	return func(text string) (string, error) {
		n, err := r.read(text)
		return decimal(n), err
	}
}

func readClientMemory(text string) (string, error) {
	r := anySize
	text, percent := strings.CutSuffix(text, "%")
	if percent {
		r = anyCount
	}
	switch n, err := r.read(text); {
	case err != nil:
		return "", errors.New("argument must be a memory or percent value")
	case percent && n > 100:
		return "", errors.New("percentage argument must be less or equal to 100")
	default:
		return decimal(n), nil
	}
}

// readSavePoints reads pairs of seconds and changes.
func readSavePoints(text string) (string, error) {
	words := strings.Fields(text)
	for i, word := range words {
		if n, err := anyCount.read(word); err != nil || len(words)%2 != 0 || i%2 == 0 && n == 0 {
			return "", redisWords("Invalid save parameters")
		}
	}
	return strings.Join(words, " "), nil
}
