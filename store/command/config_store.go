package command

import (
	"math"
	"strings"
	"time"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store"
)

// storeOption is a setting that lives in the store's options.
type storeOption struct {
	get func(*store.Options) string
	set func(*store.Options, string) error
}

func storeSettings() []Setting {
	type (
		options = store.Options
		config  = object.Config
	)
	return []Setting{
		numberOption("maxmemory", anySize, 1, func(o *options) *int64 { return &o.MaxMemory }),
		numberOption("maxkeys", anyCount, 1, func(o *options) *int { return &o.MaxKeys }),
		{Name: "maxmemory-policy", option: &storeOption{func(o *options) string { return o.Policy.String() }, setPolicy}},
		numberOption("maxmemory-samples", numberRange{parseSettingInt, 1, 64}, 1, func(o *options) *int { return &o.Samples }),
		numberOption("lfu-log-factor", anySmallInt, 1, func(o *options) *int { return &o.LFU.LogFactor }),
		numberOption("lfu-decay-time", anySmallInt, time.Minute, func(o *options) *time.Duration { return &o.LFU.Decay }),
		{Name: "notify-keyspace-events", option: &storeOption{func(o *options) string { return o.KeyspaceEvents.String() }, setEvents}},
		{Name: "activedefrag", option: &storeOption{func(o *options) string { return showSwitch(o.AutoCompact) }, setAutoCompact}},

		threshold("hash-max-listpack-entries", anyCount, func(c *config) *int { return &c.HashMaxListpackEntries }),
		threshold("hash-max-listpack-value", anySize, func(c *config) *int { return &c.HashMaxListpackValue }),
		threshold("set-max-intset-entries", anyCount, func(c *config) *int { return &c.SetMaxIntsetEntries }),
		threshold("set-max-listpack-entries", anyCount, func(c *config) *int { return &c.SetMaxListpackEntries }),
		threshold("set-max-listpack-value", anyCount, func(c *config) *int { return &c.SetMaxListpackValue }),
		threshold("zset-max-listpack-entries", anyCount, func(c *config) *int { return &c.ZSetMaxListpackEntries }),
		threshold("zset-max-listpack-value", anySize, func(c *config) *int { return &c.ZSetMaxListpackValue }),
		threshold("list-max-listpack-size", numberRange{parseListSize, math.MinInt32, math.MaxInt32}, func(c *config) *int { return &c.ListMaxListpackSize }),
		threshold("list-compress-depth", anySmallInt, func(c *config) *int { return &c.ListCompressDepth }),
		threshold("stream-node-max-bytes", anySize, func(c *config) *int { return &c.StreamNodeMaxBytes }),
		threshold("stream-node-max-entries", anyCount, func(c *config) *int { return &c.StreamNodeMaxEntries }),
		threshold("stream-idmp-duration", numberRange{parseSettingInt, 1, 86400}, func(c *config) *int { return &c.StreamIDMPDuration }),
		threshold("stream-idmp-maxsize", numberRange{parseSettingInt, 1, 10000}, func(c *config) *int { return &c.StreamIDMPMaxSize }),
		threshold("hll-sparse-max-bytes", anySize, func(c *config) *int { return &c.HLLSparseMaxBytes }),
	}
}

// numberOption returns a setting that counts a field in some unit. A value too large for the field gives its largest.
func numberOption[T ~int | ~int64](name string, r numberRange, unit T, field func(*store.Options) *T) Setting {
	get := func(o *store.Options) string { return decimal(int64(*field(o) / unit)) }
	set := func(o *store.Options, text string) error {
		n, err := r.read(text)
		if n = min(n, math.MaxInt64/int64(unit)); int64(T(n)) != n {
			n = math.MaxInt32
		}
		*field(o) = T(n) * unit
		return err
	}
	return Setting{Name: name, option: &storeOption{get, set}}
}

// threshold returns a setting of the encodings, with its name from the days of ziplists if it had one.
func threshold(name string, r numberRange, field func(*object.Config) *int) Setting {
	setting := numberOption(name, r, 1, func(o *store.Options) *int { return field(&o.Encodings) })
	if old := strings.Replace(name, "listpack", "ziplist", 1); old != name && !strings.HasPrefix(name, "set-") {
		setting.Alias = old
	}
	return setting
}

// parseListSize reads any size below the last one that means something as that one, as Redis treats it.
func parseListSize(text string) (int64, error) {
	const largestListpacks = -5
	n, err := parseSettingInt(text)
	if n >= math.MinInt32 {
		n = max(n, largestListpacks)
	}
	return n, err
}

// readPolicy has Redis's policies in the order of its error.
var readPolicy = readOneOf("volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl", "volatile-lrm",
	"allkeys-lru", "allkeys-lfu", "allkeys-random", "allkeys-lrm", "noeviction", "adaptive")

func setPolicy(o *store.Options, text string) (err error) {
	if text, err = readPolicy(text); err == nil {
		o.Policy, err = store.ParsePolicy(text)
	}
	return err
}

func setEvents(o *store.Options, text string) (err error) {
	if o.KeyspaceEvents, err = store.ParseEvents(text); err != nil {
		return redisWords("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.")
	}
	return nil
}

func setAutoCompact(o *store.Options, text string) (err error) {
	text, err = readSwitch(text)
	o.AutoCompact = text == "yes"
	return err
}
