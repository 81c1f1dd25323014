//go:build !linux && !darwin

package bench

import "time"

// threadTime stands still where there is no such clock, and the figure is then left out.
func threadTime() time.Duration { return 0 }
