//go:build !purego

package vector

import "golang.org/x/sys/cpu"

var (
	wide = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

	// The first processors with AVX-512 lower their clock for it. They have no VBMI, and so are left out.
	widest = wide && cpu.X86.HasBMI2 && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VPOPCNTDQ
)

// Each of these takes one or more whole blocks. None checks a length.

//go:noescape
func countWide(b []byte) int64

//go:noescape
func andWide(dst, x, y []byte)

//go:noescape
func andNotWide(dst, x, y []byte)

//go:noescape
func orWide(dst, x, y []byte)

//go:noescape
func raiseWide(dst, src *Registers)

// siftWide takes one or more values.
//
//go:noescape
func siftWide(dst, values []int64, members []byte, width, drop int) (n int)

// indexWide takes any bytes in which a trio could start at a block of offsets or more.
//
//go:noescape
func indexWide(t *Trio, b []byte, from int) int

// These use AVX-512. They take any length, but for xorWidest, which takes a block or more.

//go:noescape
func xorWidest(dst, x, y []byte)

//go:noescape
func countWidest(b []byte) int64

//go:noescape
func raiseWidest(dst, src *Registers)

//go:noescape
func weighWidest(r *Registers, w *Weights) (sum uint64, high bool)
