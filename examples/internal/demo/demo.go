// Package demo keeps the examples' main functions short. The code that they demonstrate does not use it.
package demo

import (
	"log"
	"sync/atomic"
	"time"
)

// Check ends the program if there is an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must returns v, or ends the program if there is an error.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Close closes c, and ends the program if that fails.
func Close(c interface{ Close() error }) { Check(c.Close()) }

// Clock moves only when it is told to, so that an example can show a month in a millisecond.
// A real program leaves the store on the system's clock.
type Clock struct{ elapsed atomic.Int64 }

// Now starts at 09:00 UTC on 1 March 2027.
func (c *Clock) Now() time.Time {
	return time.Date(2027, time.March, 1, 9, 0, 0, 0, time.UTC).Add(time.Duration(c.elapsed.Load()))
}

// Advance moves the clock on.
func (c *Clock) Advance(d time.Duration) { c.elapsed.Add(int64(d)) }
