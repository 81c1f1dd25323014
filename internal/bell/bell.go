// Package bell wakes a goroutine without waiting for it.
package bell

import "context"

// Bell remembers one ring, until someone receives from it. Make one with [New].
type Bell chan struct{}

// New returns a bell that has not been rung.
func New() Bell { return make(Bell, 1) }

// Ring never blocks. Rings that nobody has heard count as one.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// Wait returns nil at the next ring, or else the context's error.
func (b Bell) Wait(ctx context.Context) error {
	select {
	case <-b:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
