package script

import (
	"cmp"
	"log/slog"
	"math"
	"time"
)

// Options configure scripting. In each number, zero means the default and a negative one means no limit.
type Options struct {
	// Timeout stops a script that has run for so long. The default is 30 seconds.
	Timeout time.Duration

	// MaxMemory stops a script that holds more bytes than this in Lua values and in its reply.
	// Garbage does not count, so the process may use up to three times as much. The default is 512 MiB.
	MaxMemory int64

	// MaxGrowth stops a script that goes on writing once it has added about so many bytes to the store.
	// If the store has a MaxMemory, they count from there. The default is 512 MiB.
	MaxGrowth int64

	// BusyThreshold is how long other connections wait for a script before they get BUSY. It is the
	// first value of the setting busy-reply-threshold. The default is five seconds.
	BusyThreshold time.Duration

	// Logger receives what scripts pass to redis.log. If it is nil, that is dropped.
	Logger *slog.Logger
}

func (o Options) withDefaults() Options {
	o.Timeout = limit(o.Timeout, 30*time.Second)
	o.MaxMemory = limit(o.MaxMemory, 512<<20)
	o.MaxGrowth = limit(o.MaxGrowth, 512<<20)
	o.BusyThreshold = cmp.Or(o.BusyThreshold, 5*time.Second)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	return o
}

func limit[N ~int64](given, usual N) N {
	if given < 0 {
		return math.MaxInt64
	}
	return cmp.Or(given, usual)
}
