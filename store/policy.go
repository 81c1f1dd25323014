package store

import (
	"fmt"
	"strings"

	"github.com/marrow/marrow/internal/evict"
)

// Policy chooses the keys that go when the store is full. The volatile ones
// choose only among keys with a TTL, and act as [NoEviction] when there are none.
type Policy uint8

// Redis's ten policies, and one of marrow's own.
const (
	NoEviction     Policy = iota // refuse the write with [ErrOOM]
	AllKeysLRU                   // least recently used
	AllKeysLFU                   // least frequently used
	AllKeysLRM                   // least recently modified
	AllKeysRandom                // any
	VolatileLRU                  // least recently used
	VolatileLFU                  // least frequently used
	VolatileLRM                  // least recently modified
	VolatileRandom               // any
	VolatileTTL                  // soonest to expire

	// Adaptive learns from the traffic when keys come back, and evicts the one
	// least likely to earn its space. It is the best choice for a cache.
	Adaptive
)

var policies = [...]struct {
	name  string
	order evict.Order
}{
	NoEviction:     {"noeviction", evict.Unranked},
	AllKeysLRU:     {"allkeys-lru", evict.LRU},
	AllKeysLFU:     {"allkeys-lfu", evict.LFU},
	AllKeysLRM:     {"allkeys-lrm", evict.LRM},
	AllKeysRandom:  {"allkeys-random", evict.Unranked},
	VolatileLRU:    {"volatile-lru", evict.LRU},
	VolatileLFU:    {"volatile-lfu", evict.LFU},
	VolatileLRM:    {"volatile-lrm", evict.LRM},
	VolatileRandom: {"volatile-random", evict.Unranked},
	VolatileTTL:    {"volatile-ttl", evict.Unranked},
	Adaptive:       {"adaptive", evict.Adaptive},
}

// String returns the name that Redis's maxmemory-policy setting uses.
func (p Policy) String() string {
	if int(p) >= len(policies) {
		return fmt.Sprintf("Policy(%d)", p)
	}
	return policies[p].name
}

// ParsePolicy is the inverse of [Policy.String]. It ignores letter case.
func ParsePolicy(name string) (Policy, error) {
	names := make([]string, len(policies))
	for p, policy := range policies {
		if strings.EqualFold(name, policy.name) {
			return Policy(p), nil
		}
		names[p] = policy.name
	}
	return 0, invalid(fmt.Sprintf("policy %q is not one of %s", name, strings.Join(names, ", ")))
}

func (p Policy) volatile() bool { return p >= VolatileLRU && p <= VolatileTTL }

// evictsFreely reports whether the policy can repay anything that fits in the store.
func (p Policy) evictsFreely() bool { return p != NoEviction && !p.volatile() }

// evictable counts the keys of a tally that the policy may choose from.
func (p Policy) evictable(t tally) int64 {
	switch {
	case p == NoEviction:
		return 0
	case p.volatile():
		return t.volatile()
	}
	return t.keys
}
