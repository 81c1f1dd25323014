//go:build !purego

package crc

import "golang.org/x/sys/cpu"

var canFold = cpu.X86.HasPCLMULQDQ && cpu.X86.HasAVX

// fold returns one block whose checksum from 0 is that of b from sum. It takes one or more whole blocks.
//
//go:noescape
func fold(sum uint64, b []byte, by *[4]uint64) (first, second uint64)
