//go:build !amd64 || purego

package clock

// With no counter, a ceiling is the time itself.
const hasTicks = false

func ticks() uint64 { return 0 }
