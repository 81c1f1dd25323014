//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// MATCH sets a bit of DX for each of the 32 offsets from at on where the trio starts.
#define MATCH(at) \
	VPCMPEQB  (SI)(at*1), Y0, Y3  \
	VPCMPEQB  (R9)(at*1), Y1, Y4  \
	VPCMPEQB  (R10)(at*1), Y2, Y5 \
	VPAND     Y3, Y4, Y4          \
	VPAND     Y4, Y5, Y5          \
	VPMOVMSKB Y5, DX

// func indexWide(t *Trio, b []byte, from int) int
TEXT ·indexWide(SB), NOSPLIT, $0-48
	MOVQ         t+0(FP), DI
	MOVQ         b_base+8(FP), SI
	MOVQ         b_len+16(FP), R8
	MOVQ         from+32(FP), AX
	VPBROADCASTB (Trio_Bytes+0)(DI), Y0
	VPBROADCASTB (Trio_Bytes+1)(DI), Y1
	VPBROADCASTB (Trio_Bytes+2)(DI), Y2
	MOVQ         Trio_Near(DI), R9
	MOVQ         Trio_Far(DI), R10
	SUBQ         R10, R8
	SUBQ         $32, R8                // the last block
	ADDQ         SI, R9
	ADDQ         SI, R10
	CMPQ         AX, R8
	JGE          last

block:
	MATCH(AX)
	TESTL DX, DX
	JNZ   found
	ADDQ  $32, AX
	CMPQ  AX, R8
	JLT   block

last: // It overlaps offsets that are done with, whose bits are shifted out.
	MOVQ  AX, CX
	SUBQ  R8, CX
	CMPQ  CX, $32
	JGE   none
	MATCH(R8)
	SHRL  CX, DX
	TESTL DX, DX
	JNZ   found

none:
	MOVQ $-1, ret+40(FP)
	VZEROUPPER
	RET

found:
	BSFL DX, DX
	ADDQ DX, AX
	MOVQ AX, ret+40(FP)
	VZEROUPPER
	RET
