package lock

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

const (
	defaultTTL      = 30 * time.Second
	defaultLatchTTL = 24 * time.Hour
	defaultTimeout  = 2 * time.Second

	minDuration = time.Millisecond
)

// Options configures a [Locker]. The zero value gives locks inside this process.
type Options struct {
	// Backend keeps the locks. Nil means a new [Local]. The Locker does not close one that it is given.
	Backend Backend

	// TTL and MaxHold are the defaults for [Terms]: 30 seconds, and no limit.
	TTL, MaxHold time.Duration

	// Timeout limits each call to the back end, and so how long a waiter that has died
	// can hold up the line. The default is 2 seconds.
	Timeout time.Duration
}

// Terms says how long a lock's leases last. A zero duration means the one in [Options].
type Terms struct {
	// TTL is how long a lease lasts without renewal. The watchdog renews it every third of that.
	TTL time.Duration

	// Fixed turns the watchdog off: the lease ends after TTL, unless [Lease.Extend] is called.
	Fixed bool

	// MaxHold ends a lease this long after it was granted, whatever renews it.
	// Without it, a lease that is never unlocked lasts until its Locker closes or its process ends.
	MaxHold time.Duration
}

func (o Options) check() error {
	return errors.Join(optional("Options.TTL", o.TTL), optional("Options.MaxHold", o.MaxHold), optional("Options.Timeout", o.Timeout))
}

// or fills in the defaults, and checks the result.
func (t Terms) or(defaults Terms) (Terms, error) {
	err := cmp.Or(optional("Terms.TTL", t.TTL), optional("Terms.MaxHold", t.MaxHold))
	t.MaxHold = cmp.Or(t.MaxHold, defaults.MaxHold)
	t.TTL = min(cmp.Or(t.TTL, defaults.TTL), t.MaxHold)
	return t, err
}

func optional(field string, d time.Duration) error {
	if d == 0 {
		return nil
	}
	return required(field, d)
}

func required(field string, d time.Duration) error {
	if d < minDuration {
		return fmt.Errorf("%w: %s is %v, and must be at least %v", ErrInvalid, field, d, minDuration)
	}
	return nil
}

func checkName(name string, shape Shape) error {
	if name == "" || len(name) > MaxNameLen {
		return fmt.Errorf("%w: a name has from 1 to %d bytes, not %d", ErrInvalid, MaxNameLen, len(name))
	}
	if shape.Capacity < 1 || shape.Capacity > MaxCapacity {
		return fmt.Errorf("%w: %v: the size must be from 1 to %d", ErrInvalid, shape, MaxCapacity)
	}
	return nil
}
