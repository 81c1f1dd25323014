package clock

// Most deadlines are far off, and to know that is cheaper than to know the time. The cached second
// would do, but its timer can be late by any amount in a process that was frozen. So it is trusted
// only for a number of ticks, of a counter whose rate is unknown but above 500 MHz.
const (
	trustedTicks = 1 << 32
	margin       = 10_000 // milliseconds: the cached second, and the 8.6 that those ticks can take
)

// Ceiling returns [Clock.Millis], or up to ten seconds more. A deadline that is not before it has not passed.
func (c *Clock) Ceiling() int64 {
	if hasTicks && ticks()-c.ticks.Load() < trustedTicks { // before second, which is then at least as new
		if second := c.second.Load(); second != 0 {
			return second*1000 + margin
		}
	}
	return c.Millis()
}
