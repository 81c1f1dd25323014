package remote

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/limit"
)

var limitScripts = map[limit.Algorithm]*redis.Script{
	limit.TokenBucket:   luaScript(needsMemory, "limit", "limit_bucket"),
	limit.FixedWindow:   luaScript(needsMemory, "limit", "limit_fixed"),
	limit.SlidingWindow: luaScript(needsMemory, "limit", "limit_sliding"),
}

const (
	lowBits = 52 // of a count that is sent as a pair
	lowMask = 1<<lowBits - 1

	evictionCheckPeriod = time.Second
)

// LimitOptions configures [Limits].
type LimitOptions struct {
	// Prefix begins every key. The default is "marrow:".
	Prefix string

	// AllowEviction accepts a server that evicts keys when it is full, and so gives them a whole
	// allowance again. Without it, such a server gets [ErrEviction].
	AllowEviction bool
}

// Limits is a [limit.Backend] on one server, Sentinel set-up or Cluster. Limiters with the same
// rule and name share their counts. It has nothing to close.
type Limits struct {
	client  redis.UniversalClient
	options LimitOptions
}

// NewLimits returns a back end for [limit.Options]. It does no I/O.
func NewLimits(client redis.UniversalClient, o LimitOptions) (*Limits, error) {
	if client == nil {
		return nil, errNilClient
	}
	return &Limits{client, o}, nil
}

// Open implements [limit.Backend].
func (b *Limits) Open(r limit.Rule) (limit.Meter, error) {
	script := limitScripts[r.Algorithm]
	if script == nil || r.Limit < 1 || r.Per < 1 {
		return nil, fmt.Errorf("remote: %+v is not a valid rule", r)
	}
	rule := digestOf(fmt.Sprintf("%d %d %d %d %s", r.Algorithm, r.Limit, r.Per, r.Capacity(), r.Name))
	m := &meter{
		Limits: b, script: script, opened: time.Now(),
		prefix:     cmp.Or(b.options.Prefix, standardPrefix) + "limit:" + rule + ":",
		arithmetic: window{int64(r.Limit), unitsIn(r.Per, time.Microsecond)},
	}
	if r.Algorithm == limit.TokenBucket {
		m.arithmetic = newBucket(r)
	}
	return m, nil
}

// arithmetic is the half of an algorithm that Lua's numbers are too small for.
type arithmetic interface {
	// args returns a script's arguments.
	args(checkEviction bool, cost int64) []any
	// read turns a reply into the cost that would pass now, and the microseconds until a refused one does.
	read(r scriptReply, cost int64) (remaining, wait int64)
}

type meter struct {
	*Limits
	arithmetic
	script    *redis.Script
	prefix    string
	opened    time.Time
	nextCheck atomic.Int64 // for eviction, in time since opened
}

func (m *meter) Take(ctx context.Context, key string, cost int) (limit.Decision, error) {
	now := time.Since(m.opened)
	check := !m.options.AllowEviction && int64(now) >= m.nextCheck.Load()
	r, err := runScript(ctx, m.client, m.script, taggedKey(m.prefix, key), m.args(check, int64(cost))...)
	switch {
	case redis.IsOOMError(err):
		return limit.Decision{}, fmt.Errorf("%w: %w", limit.ErrFull, err)
	case err != nil:
		return limit.Decision{}, err
	case check:
		m.nextCheck.Store(int64(now + evictionCheckPeriod))
	}
	remaining, wait := m.read(r, int64(cost))
	if r.status == statusYes {
		return limit.Decision{Allowed: true, Remaining: int(remaining)}, nil
	}
	return limit.Decision{Remaining: int(remaining), RetryAfter: time.Duration(wait) * time.Microsecond}, nil
}

func (m *meter) Close() error { return nil }

// A window, fixed or sliding, counts costs.
type window struct{ limit, micros int64 }

func (w window) args(checkEviction bool, cost int64) []any {
	room := w.limit - cost
	return []any{checkEviction, cost >> lowBits, cost & lowMask, room >> lowBits, room & lowMask, cost > 0, w.micros}
}

func (w window) read(r scriptReply, _ int64) (remaining, wait int64) {
	return w.limit - (r.values[1]<<lowBits + r.values[2]), r.values[0]
}

// A bucket counts time in parts of 1/Limit nanoseconds, of which a token takes exactly Per.
type bucket struct {
	capacity     int64
	token, micro *big.Int
}

func newBucket(r limit.Rule) bucket {
	return bucket{int64(r.Capacity()), big.NewInt(int64(r.Per)), times(big.NewInt(int64(r.Limit)), int64(time.Microsecond))}
}

func times(x *big.Int, n int64) *big.Int { return new(big.Int).Mul(x, big.NewInt(n)) }

func pairOf(x *big.Int) (high, low int64) {
	var part big.Int
	return part.Rsh(x, lowBits).Int64(), part.And(x, big.NewInt(lowMask)).Int64()
}

// timeFor returns how long tokens take, as microseconds and a pair of parts.
func (b bucket) timeFor(tokens int64) (micros, high, low int64) {
	whole, parts := new(big.Int).QuoRem(times(b.token, tokens), b.micro, new(big.Int))
	high, low = pairOf(parts)
	return whole.Int64(), high, low
}

func (b bucket) args(checkEviction bool, cost int64) []any {
	price, priceHigh, priceLow := b.timeFor(cost)
	room, roomHigh, roomLow := b.timeFor(b.capacity - cost)
	microHigh, microLow := pairOf(b.micro)
	return []any{checkEviction, priceHigh, priceLow, roomHigh, roomLow, cost > 0, price, room, microHigh, microLow}
}

func (b bucket) read(r scriptReply, cost int64) (remaining, wait int64) {
	owed := times(b.micro, r.values[0])
	owed.Add(owed, times(big.NewInt(r.values[1]), 1<<lowBits)).Add(owed, big.NewInt(r.values[2]))
	have := new(big.Int).Sub(times(b.token, b.capacity), owed)
	spare := new(big.Int).Sub(have, times(b.token, cost))
	return have.Div(have, b.token).Int64(), -spare.Div(spare, b.micro).Int64() // Div rounds down, so the wait is rounded up
}
