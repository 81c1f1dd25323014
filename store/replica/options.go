package replica

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/store"
)

// Options shape a [Replica]. The zero value is ready to use.
type Options struct {
	// Store shapes the local store. It holds all that the primary does, so MaxMemory and MaxKeys must be 0.
	// Its HLLSparseMaxBytes gives way to the primary's, if CONFIG GET is allowed there.
	Store store.Options

	// Timeout is how long a link may be silent before it is dialled again. It must be
	// above the primary's repl-ping-replica-period, of 10 s by default. Zero means a minute.
	Timeout time.Duration

	// SkipUnsupported passes over functions and over values that marrow cannot hold, such as
	// a module's, and counts them in [Status]. Without it they stop the replica.
	SkipUnsupported bool

	// ServeStale leaves the data readable, as it was, after the replica has stopped for
	// good. Reads still fail if it stopped in the middle of a transaction.
	ServeStale bool

	// CountInWait lets the primary's WAIT count this replica. It is off because the replica can never take over:
	// a write that only it had would be lost in a failover, after WAIT had called it safe.
	// While it is off the primary lists the replica at offset 0, and otherwise a byte behind, which keeps FAILOVER from choosing it.
	CountInWait bool

	// AnnouncePort is the port at which the primary lists the replica, if you serve it. Sentinel then watches it.
	AnnouncePort int
}

func (o *Options) validate(primary *redis.UniversalOptions) error {
	switch {
	case primary == nil:
		return errors.New("replica: the primary's options are nil")
	case slices.ContainsFunc(primary.Addrs, isURL): // errors name the address, and this one may hold a password
		return errors.New("replica: Addrs takes host:port, and not a URL or credentials")
	case primary.DB < 0 || primary.DB >= store.Databases:
		return fmt.Errorf("replica: DB is %d, and must be from 0 to %d", primary.DB, store.Databases-1)
	case o.Store.MaxMemory != 0 || o.Store.MaxKeys != 0:
		return errors.New("replica: Store.MaxMemory and Store.MaxKeys must be 0, since a replica holds all its primary's keys")
	case o.Timeout < 0:
		return errors.New("replica: Timeout is negative")
	case o.AnnouncePort < 0 || o.AnnouncePort > 65535:
		return errors.New("replica: AnnouncePort must be from 0 to 65535")
	}
	return nil
}

// isURL leaves alone a socket's path, and an abstract name that starts with @.
func isURL(addr string) bool {
	return !strings.HasPrefix(addr, "/") && (strings.Contains(addr, "://") || strings.LastIndex(addr, "@") > 0)
}

// timing is the timeouts and retries of both kinds of options, with their defaults. A zero timeout is none.
type timing struct {
	dial, read, write, silence time.Duration
	leastPause, mostPause      time.Duration
	retries                    int
}

func timingOf(primary *redis.UniversalOptions, opts *Options) timing {
	t := timing{
		dial:       setting(primary.DialTimeout, 5*time.Second),
		read:       setting(primary.ReadTimeout, 5*time.Second),
		silence:    setting(opts.Timeout, time.Minute),
		leastPause: max(setting(primary.MinRetryBackoff, 10*time.Millisecond), time.Millisecond),
		retries:    setting(primary.MaxRetries, 3),
	}
	t.write = setting(primary.WriteTimeout, t.read)
	t.mostPause = max(setting(primary.MaxRetryBackoff, time.Second), t.leastPause)
	return t
}

// setting reads a number as go-redis does: zero is the default, and a negative one is none.
func setting[T int | time.Duration](given, usual T) T { return max(cmp.Or(given, usual), 0) }
