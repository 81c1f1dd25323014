//go:build !purego

package clock

const hasTicks = true

// ticks reads the processor's time-stamp counter. Unlike the system's clock, it
// does not wait for earlier loads, so a caller's cache misses still overlap.
func ticks() uint64
