//go:build !purego

#include "textflag.h"

// SIFT is the loop for one width. It moves the block at BX on until that reaches the value at SI or is the last,
// and compares the value with all of it. Every value is written out, and R10 counts only those that stay:
// NEG and SBB make DX -1 for a match, and R9, which is -1 to drop the matches, inverts that.
#define SIFT(BROADCAST, EQUAL, SIGNED, width, value, advance, compare) \
advance:                        \
	CMPQ      BX, R8            \
	JEQ       compare           \
	ADDQ      $32, BX           \
	CMPQ      BX, R8            \
	CMOVQHI   R8, BX            \
value:                          \
	MOVQ      (SI), AX          \
	SIGNED    (32-width)(BX), DX \
	CMPQ      DX, AX            \
	JLT       advance           \
compare:                        \
	BROADCAST (SI), Y0          \
	EQUAL     (BX), Y0, Y0      \
	VPMOVMSKB Y0, DX            \
	MOVQ      AX, (DI)(R10*8)   \
	NEGL      DX                \
	SBBQ      DX, DX            \
	XORQ      R9, DX            \
	SUBQ      DX, R10           \
	ADDQ      $8, SI            \
	DECQ      CX                \
	JNZ       value             \
	JMP       done

// func siftWide(dst, values []int64, members []byte, width, drop int) (n int)
TEXT ·siftWide(SB), NOSPLIT, $0-96
	MOVQ dst_base+0(FP), DI
	MOVQ values_base+24(FP), SI
	MOVQ values_len+32(FP), CX
	MOVQ members_base+48(FP), BX
	MOVQ members_len+56(FP), R8
	LEAQ -32(BX)(R8*1), R8      // the last block
	MOVQ drop+80(FP), R9
	NEGQ R9
	XORQ R10, R10
	CMPQ width+72(FP), $4
	JLT  value2
	JEQ  value4
	JMP  value8
	SIFT(VPBROADCASTW, VPCMPEQW, MOVWQSX, 2, value2, advance2, compare2)
	SIFT(VPBROADCASTD, VPCMPEQD, MOVLQSX, 4, value4, advance4, compare4)
	SIFT(VPBROADCASTQ, VPCMPEQQ, MOVQ, 8, value8, advance8, compare8)

done:
	MOVQ R10, n+88(FP)
	VZEROUPPER
	RET
