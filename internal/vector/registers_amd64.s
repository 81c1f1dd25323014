//go:build !purego

#include "textflag.h"
#include "fill_amd64.h"

// Three bytes a, b, c hold four registers. Spread out as the 16-bit words ab and bc, none is cut:
//
//	ab: ....111111000000    bc: 333333222222....
//
// The low half of a vector gets bytes 0 to 15 of a block of 24, and the high half bytes 8 to 23.
DATA spread<>+0(SB)/8, $0x0504040302010100
DATA spread<>+8(SB)/8, $0x0b0a0a0908070706
DATA spread<>+16(SB)/8, $0x0908080706050504
DATA spread<>+24(SB)/8, $0x0f0e0e0d0c0b0b0a
GLOBL spread<>(SB), RODATA|NOPTR, $32

// SPREAD loads the 32 registers at p into y, given spread in Y15.
#define SPREAD(p, x, y) \
	VMOVDQU     (p), x         \
	VINSERTI128 $1, 8(p), y, y \
	VPSHUFB     Y15, y, y

// These undo spread in each half: the first takes a, b and c, and the second the other copy of b.
DATA gather<>+0(SB)/8, $0x0908070504030100
DATA gather<>+8(SB)/8, $0x808080800f0d0c0b
DATA gather<>+16(SB)/8, $0x0a80800680800280
DATA gather<>+24(SB)/8, $0x80808080800e8080
GLOBL gather<>(SB), RODATA|NOPTR, $32

// func raiseWide(dst, src *Registers)
TEXT ·raiseWide(SB), NOSPLIT, $0-16
	MOVQ           dst+0(FP), DI
	MOVQ           src+8(FP), SI
	MOVQ           $512, CX
	VBROADCASTI128 gather<>+0(SB), Y11
	VBROADCASTI128 gather<>+16(SB), Y12
	FILL(0x03f0003f03f0003f, X13, Y13) // registers 0 and 2
	FILL(0xfc000fc0fc000fc0, X14, Y14) // 1 and 3
	VMOVDQU        spread<>(SB), Y15

block:
	SPREAD(DI, X0, Y0)
	SPREAD(SI, X1, Y1)
	VPAND   Y13, Y0, Y2
	VPAND   Y13, Y1, Y3
	VPMAXUW Y2, Y3, Y2
	VPAND   Y14, Y0, Y0
	VPAND   Y14, Y1, Y1
	VPMAXUW Y0, Y1, Y0
	VPOR    Y2, Y0, Y0

	VPSHUFB Y12, Y0, Y1
	VPSHUFB Y11, Y0, Y0
	VPOR    Y1, Y0, Y0

	// Each half has 12 bytes. The second covers the four spare ones of the first.
	VEXTRACTI128 $1, Y0, X1
	VMOVDQU      X0, (DI)
	VMOVQ        X1, 12(DI)
	VPEXTRD      $2, X1, 20(DI)
	ADDQ         $24, DI
	ADDQ         $24, SI
	DECQ         CX
	JNZ          block
	VZEROUPPER
	RET
