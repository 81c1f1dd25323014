//go:build !linux

package vector

import "testing"

// fenced has no fences here.
func fenced(*testing.T) []byte { return make([]byte, 64<<10) }
