// Package conform is what the conformance suites of back ends share: running a check on a real or a fake clock.
package conform

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// Short is how long the leases and windows last that a check sees out.
const Short = 60 * time.Millisecond

// Long outlasts any check.
const Long = time.Hour

// Clock is the kind of time that checks run in. On a real one they bound times from
// both sides by what they measure, so that a slow machine cannot fail them.
type Clock struct{ Fake bool }

// Run runs a check as a subtest: in a synctest bubble on a fake clock, and otherwise in parallel.
func (c Clock) Run(t *testing.T, name string, check func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		if c.Fake {
			synctest.Test(t, check)
			return
		}
		t.Parallel()
		check(t)
	})
}

// Grain is how coarse a back end's clock may be.
func (c Clock) Grain() time.Duration {
	if c.Fake {
		return 0
	}
	return 2 * time.Millisecond
}

// Delay is how late something may be that should happen at once.
func (c Clock) Delay() time.Duration {
	if c.Fake {
		return time.Nanosecond
	}
	return 20 * time.Second
}

// Between checks that a duration is from least to most, give or take the grain.
func (c Clock) Between(t *testing.T, got, least, most time.Duration, what string) {
	t.Helper()
	assert.GreaterOrEqual(t, got, least-c.Grain(), what)
	assert.LessOrEqual(t, got, most+c.Grain(), what)
}

// Ended returns a context that has been cancelled.
func Ended() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}
