//go:build !purego

package vector

import "golang.org/x/sys/cpu"

var wide = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// Each of these takes one or more whole blocks.

//go:noescape
func countWide(b []byte) int64

//go:noescape
func indexWide(t *Trio, b []byte, from int) int

//go:noescape
func andWide(dst, x, y []byte)

//go:noescape
func andNotWide(dst, x, y []byte)

//go:noescape
func orWide(dst, x, y []byte)

//go:noescape
func raiseWide(dst, src *Registers)

//go:noescape
func siftWide(dst, values []int64, members []byte, width, drop int) (n int)
