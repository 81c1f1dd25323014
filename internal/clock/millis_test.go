package clock

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// However the goroutines are delayed, a reading must lie between those of the system's clock around it.
func TestMillisAreExact(t *testing.T) {
	var c Clock
	c.InitSteady()
	defer c.Stop()
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			for before := c.Elapsed(); before < time.Second+50*time.Millisecond; {
				millis, after := c.Millis(), c.Elapsed()
				if millis < before.Milliseconds() || millis > after.Milliseconds() {
					assert.Failf(t, "inexact", "%d is not between %v and %v", millis, before, after)
					return
				}
				before = after
			}
		})
	}
	wg.Wait()
}

func TestALeaseFromAnotherCounterIsIgnored(t *testing.T) {
	var c Clock
	c.InitSteady()
	defer c.Stop()
	c.Second()
	c.lease.Store((ticks()+1<<40)&^leaseMask | 999) // as if the counter had started again
	before := c.Elapsed().Milliseconds()
	millis := c.Millis()
	assert.GreaterOrEqual(t, millis, before)
	assert.LessOrEqual(t, millis, c.Elapsed().Milliseconds())
}
