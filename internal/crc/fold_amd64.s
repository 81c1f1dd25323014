//go:build !purego

#include "textflag.h"

// FOLD carries block forward by the distance that the multipliers stand for, and adds next. It spoils X7.
#define FOLD(multipliers, block, next) \
	VPCLMULQDQ $0x00, multipliers, block, X7    \
	VPCLMULQDQ $0x11, multipliers, block, block \
	VPXOR      next, X7, X7                     \
	VPXOR      X7, block, block

// It uses only the low halves of vectors, and so needs no VZEROUPPER.
//
// func fold(sum uint64, b []byte, by *[4]uint64) (first, second uint64)
TEXT ·fold(SB), NOSPLIT, $0-56
	MOVQ    b_base+8(FP), SI
	MOVQ    b_len+16(FP), CX
	MOVQ    by+32(FP), AX
	VMOVDQU (AX), X4
	VMOVDQU 16(AX), X5
	VMOVQ   sum+0(FP), X0
	VPXOR   (SI), X0, X0
	ADDQ    $16, SI
	SUBQ    $16, CX
	CMPQ    CX, $112        // three more blocks to start with, and a round of four
	JB      one

	// Four blocks at a time, so that their multiplications overlap.
	VMOVDQU (SI), X1
	VMOVDQU 16(SI), X2
	VMOVDQU 32(SI), X3
	ADDQ    $48, SI
	SUBQ    $48, CX

four:
	FOLD(X5, X0, (SI))
	FOLD(X5, X1, 16(SI))
	FOLD(X5, X2, 32(SI))
	FOLD(X5, X3, 48(SI))
	ADDQ $64, SI
	SUBQ $64, CX
	CMPQ CX, $64
	JAE  four
	FOLD(X4, X0, X1)
	FOLD(X4, X0, X2)
	FOLD(X4, X0, X3)

one:
	TESTQ CX, CX
	JZ    done
	FOLD(X4, X0, (SI))
	ADDQ  $16, SI
	SUBQ  $16, CX
	JMP   one

done:
	VMOVQ   X0, first+40(FP)
	VPEXTRQ $1, X0, second+48(FP)
	RET
