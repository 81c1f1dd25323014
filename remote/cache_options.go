package remote

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/cache"
)

// CacheOptions configure a [Cache]. It needs a Name, and a bound in Local.
type CacheOptions[V any] struct {
	// Name is shared by the instances of one cache, and holds none of "#{}".
	// A key lies in Redis at NAME#key, and the channels begin with NAME# too.
	Name string
	// TTL is how long a value lives in Redis. The default is Local.TTL, or without one an hour.
	TTL time.Duration
	// Codec is [Gob] by default.
	Codec Codec[V]

	// Local configures each instance's own level, with these differences:
	//   - TTL shortens the life of a local copy, which never outlives the entry in Redis. Sliding is refused.
	//   - Jitter, NotFoundTTL and RefreshAhead apply to Redis too.
	//   - StaleWhileRefresh and StaleOnError add their time to TTL and MaxStale. Neither serves a value that was invalidated.
	//   - Breaker guards only the source. MaxLoads counts a load from its read of Redis on.
	//   - A load that takes longer than OrphanTimeout loses its lease, and is not stored.
	//   - OnError also hears of Redis and the codec, with an empty key if no one key is concerned. It must not load that key.
	Local cache.Options[string, V]

	// Timeout bounds each round trip to Redis. The default is half a second.
	Timeout time.Duration
	// MaxStale is how long an instance that is cut off may serve a value that has been replaced.
	// It checks its subscription three times as often. The default is 3 seconds, and the least 100 ms.
	MaxStale time.Duration
	// TrustFailover keeps using entries after a failover, a restart or a slot's move, and needs no INFO command.
	// That spares the source, but a value whose invalidation a failover lost is then served until its TTL ends.
	TrustFailover bool
}

// complete checks the options and fills in their defaults.
func (o *CacheOptions[V]) complete(client redis.UniversalClient) error {
	o.TTL = cmp.Or(o.TTL, o.Local.TTL, time.Hour)
	o.Timeout, o.MaxStale = cmp.Or(o.Timeout, time.Second/2), cmp.Or(o.MaxStale, 3*time.Second)
	o.Local.OrphanTimeout = cmp.Or(o.Local.OrphanTimeout, time.Minute)
	if o.Codec == nil {
		o.Codec = Gob[V]{}
	}
	_, ring := client.(*redis.Ring)
	switch {
	case client == nil || ring:
		return cacheInvalid("the client is nil, or a Ring, whose shards share no messages")
	case o.Name == "" || strings.ContainsAny(o.Name, "#{}"):
		return cacheInvalid(`Name is empty or holds one of "#{}"`)
	case o.TTL < 0 || o.Local.TTL < 0:
		return cacheInvalid("TTL is negative")
	case o.Timeout < 0:
		return cacheInvalid("Timeout is negative")
	case o.MaxStale < 100*time.Millisecond:
		return cacheInvalid("MaxStale is under 100 ms")
	case o.Local.Sliding:
		return cacheInvalid("Local.Sliding would let a copy outlive the entry in Redis")
	case !(o.Local.Jitter >= 0 && o.Local.Jitter < 1):
		return cacheInvalid("Local.Jitter is not from 0 to just under 1")
	case o.Local.RefreshAhead >= o.TTL:
		return cacheInvalid("Local.RefreshAhead is not shorter than TTL")
	}
	return nil
}

func cacheInvalid(what string) error { return fmt.Errorf("%w: %s", cache.ErrInvalid, what) }

func (o *CacheOptions[V]) jittered(ttl time.Duration) time.Duration {
	return ttl - time.Duration(float64(ttl)*o.Local.Jitter*rand.Float64())
}

// localTTL returns the TTL of a copy that must be gone by a deadline, for [cache.Cache.SetLoadTTL].
// Unless unheardSince is zero, a change after that time may go unheard.
func (o *CacheOptions[V]) localTTL(deadline, unheardSince time.Time) time.Duration {
	const rounding = 2 * time.Millisecond // each level counts whole milliseconds
	ttl := max(time.Until(deadline), 0) - rounding
	if o.Local.TTL > 0 {
		ttl = min(ttl, o.jittered(o.Local.TTL))
	}
	if !unheardSince.IsZero() {
		ttl = min(ttl, o.jittered(o.MaxStale)-time.Since(unheardSince))
	}
	return cmp.Or(ttl, -1)
}
