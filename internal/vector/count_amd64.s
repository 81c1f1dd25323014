//go:build !purego

#include "textflag.h"
#include "fill_amd64.h"

// The number of set bits in 0 to 15.
DATA nibbleCounts<>+0(SB)/8, $0x0302020102010100
DATA nibbleCounts<>+8(SB)/8, $0x0403030203020201
GLOBL nibbleCounts<>(SB), RODATA|NOPTR, $16

// COLUMNS adds b and c to sum, each bit in a column of its own. It leaves the carry in b, and spoils Y0.
#define COLUMNS(sum, b, c) \
	VPXOR c, b, Y0     \
	VPAND c, b, b      \
	VPAND Y0, sum, c   \
	VPXOR Y0, sum, sum \
	VPOR  c, b, b

// PAIR adds 64 bytes to the ones.
#define PAIR(at, carry) \
	VMOVDQU at(SI), carry   \
	VMOVDQU (at+32)(SI), Y1 \
	COLUMNS(Y8, carry, Y1)

// TALLY adds the set bits of y to the words of Y11, by looking up each nibble. It spoils y and Y0.
#define TALLY(y) \
	VPSRLW  $4, y, Y0   \
	VPAND   Y12, y, y   \
	VPAND   Y12, Y0, Y0 \
	VPSHUFB y, Y13, y   \
	VPSHUFB Y0, Y13, Y0 \
	VPADDB  Y0, y, y    \
	VPSADBW Y14, y, y   \
	VPADDQ  y, Y11, Y11

// WORDS adds the set bits of 32 bytes to DX. The integer units would otherwise be idle.
#define WORDS(at) \
	POPCNTQ at(SI), R8       \
	POPCNTQ (at+8)(SI), R9   \
	POPCNTQ (at+16)(SI), R10 \
	POPCNTQ (at+24)(SI), R11 \
	ADDQ    R9, R8           \
	ADDQ    R11, R10         \
	ADDQ    R8, DX           \
	ADDQ    R10, DX

// This is Harley and Seal's method: it adds eight vectors column by column, and counts only the carries.
//
// func countWide(b []byte) int64
TEXT ·countWide(SB), NOSPLIT, $0-32
	MOVQ           b_base+0(FP), SI
	MOVQ           b_len+8(FP), CX
	VPXOR          Y8, Y8, Y8               // ones
	VPXOR          Y9, Y9, Y9               // twos
	VPXOR          Y10, Y10, Y10            // fours
	VPXOR          Y11, Y11, Y11            // the count of eights
	FILL(0x0f0f0f0f0f0f0f0f, X12, Y12)
	VBROADCASTI128 nibbleCounts<>(SB), Y13
	VPXOR          Y14, Y14, Y14
	XORQ           DX, DX

block:
	PAIR(0, Y2)
	WORDS(256)
	PAIR(64, Y3)
	COLUMNS(Y9, Y2, Y3)
	WORDS(288)
	PAIR(128, Y4)
	PAIR(192, Y5)
	WORDS(320)
	COLUMNS(Y9, Y4, Y5)
	COLUMNS(Y10, Y2, Y4)
	WORDS(352)
	TALLY(Y2)
	ADDQ $384, SI
	SUBQ $384, CX
	JA   block

	// Each column that is left is worth half of the one before.
	VPADDQ Y11, Y11, Y11
	TALLY(Y10)
	VPADDQ Y11, Y11, Y11
	TALLY(Y9)
	VPADDQ Y11, Y11, Y11
	TALLY(Y8)

	VEXTRACTI128 $1, Y11, X0
	VPADDQ       X0, X11, X11
	VPSRLDQ      $8, X11, X0
	VPADDQ       X0, X11, X11
	VMOVQ        X11, AX
	ADDQ         DX, AX
	MOVQ         AX, ret+24(FP)
	VZEROUPPER
	RET
