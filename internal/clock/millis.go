package clock

import "time"

// Reading the system's clock costs three times as much as reading the processor's tick counter. The counter's
// rate is unknown, but above 500 MHz. So what is left of a millisecond is sure to outlast half as many
// ticks as it has nanoseconds, and until they have passed, the last reading is still exact.
//
// A lease says so in one word: the tick at which it ends, with the millisecond's offset into the cached second in its low bits.
const (
	leaseBits    = 10
	leaseMask    = 1<<leaseBits - 1
	longestLease = 1e6 / 2
)

// Millis returns Unix time in milliseconds.
func (c *Clock) Millis() int64 {
	if !c.leases {
		return c.read()
	}
	// The second changes only after the lease's millisecond has ended, so they agree if the ticks, read last, say that it has not.
	lease, second := c.lease.Load(), c.second.Load()
	if lease&^leaseMask-ticks() <= longestLease && second != 0 {
		return second*1000 + int64(lease&leaseMask)
	}
	return c.read()
}

func (c *Clock) read() int64 {
	second := c.second.Load()
	if second == 0 {
		return c.refresh()
	}
	old, before := c.lease.Load(), ticks()
	now := c.offset.Load() + int64(time.Since(c.base)) // which reads one system clock where time.Now reads two
	millis := now / 1e6
	if into, span := millis-second*1000, uint64(1e6-now%1e6)/2; c.leases && into >= 0 && into < 1000 && span > 2<<leaseBits {
		if c.lease.Load() == old { // of the cores that saw it end, one is enough to renew it
			c.lease.Store((before+span)&^leaseMask | uint64(into))
		}
	}
	return millis
}
