package cache

import (
	"math"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/marrow/marrow/internal/expiry"
)

// standing is what an entry is good for, from the least to the most.
type standing uint8

const (
	missing  standing = iota
	fallback          // expired, and only for StaleOnError
	absent            // a remembered ErrNotFound
	stale             // expired, and within StaleWhileRefresh
	due               // live, and within RefreshAhead
	fresh
)

// windows are the options that are measured from a deadline, in milliseconds.
type windows struct{ ahead, stale, fallback, grace int64 }

func (o *Options[K, V]) windows() windows {
	ceil := func(d time.Duration) int64 { return lastMillisecond(0, d) + 1 }
	w := windows{ahead: ceil(o.RefreshAhead), stale: ceil(o.StaleWhileRefresh), fallback: ceil(o.StaleOnError)}
	w.grace = max(w.stale, w.fallback)
	return w
}

// lastMillisecond returns the one in which a TTL from now ends.
func lastMillisecond(now, ttl time.Duration) int64 {
	return int64((uint64(now)+uint64(ttl)+1e6-1)/1e6) - 1
}

func (c *Cache[K, V]) now() int64 { return c.clock.Elapsed().Milliseconds() }

func (c *Cache[K, V]) judge(s *stamp) standing {
	if s.lasting() {
		return fresh
	}
	return c.judgeTimed(s)
}

// judgeTimed needs the exact time only near the end of an entry's life.
func (c *Cache[K, V]) judgeTimed(s *stamp) standing {
	if c.windows.judge(s, c.clock.Ceiling()) == fresh {
		return fresh
	}
	return c.windows.judge(s, c.now())
}

func (w *windows) judge(s *stamp, now int64) standing {
	switch late := now - s.deadline(); {
	case s.absent():
		if late <= 0 {
			return absent
		}
	case late <= 0:
		if late > -w.ahead && s.load()&aheadBit != 0 {
			return due
		}
		return fresh
	case late <= w.stale:
		return stale
	case late <= w.fallback:
		return fallback
	}
	return missing
}

// end returns the last millisecond in which an entry is good for anything.
func (w *windows) end(s *stamp) int64 {
	if deadline := s.deadline(); deadline != expiry.Never && !s.absent() {
		return deadline + w.grace
	}
	return s.deadline()
}

// expiring returns the terms of an entry that is stored now, with a TTL above zero.
func (c *Cache[K, V]) expiring(ttl time.Duration, cost uint32) terms {
	if c.opts.Jitter > 0 {
		ttl -= time.Duration(float64(ttl) * c.opts.Jitter * rand.Float64())
	}
	t := terms{note: note{cost: cost, span: float32(lastMillisecond(0, ttl) + 1)}}
	t.setDeadline(lastMillisecond(c.clock.Elapsed(), ttl))
	if ttl > c.opts.RefreshAhead { // or else every Load would reload it
		t.state |= aheadBit
	}
	return t
}

func (c *Cache[K, V]) termsFor(ttl time.Duration, cost uint32) terms {
	if ttl == 0 {
		return terms{note: note{cost: cost}}
	}
	return c.expiring(ttl, cost)
}

// weigh returns an entry's cost, which is 0 without MaxCost.
func (c *Cache[K, V]) weigh(key K, value V) (uint32, error) {
	if c.opts.Cost == nil {
		return 0, nil
	}
	cost := max(c.opts.Cost(key, value), 1)
	if cost > min(c.opts.MaxCost, math.MaxUint32) {
		return 0, ErrTooLarge
	}
	return uint32(cost), nil
}

// weighAbsent returns the cost of a remembered ErrNotFound, which has no value to ask Cost about.
// It is the entry's bytes, up to a share of MaxCost, which may not be in bytes. A key
// far longer than that does not fit, as it would take memory that nothing counts.
func (c *Cache[K, V]) weighAbsent(key K) (cost uint32, fits bool) {
	if c.opts.Cost == nil {
		return 0, true
	}
	const shares, shortKey = 1024, 1024
	length, most := textIn(reflect.ValueOf(&key).Elem()), min(c.opts.MaxCost/shares, math.MaxUint32)
	return uint32(max(min(Overhead[K, V]()+length, most), 1)), length <= max(most, shortKey)
}
