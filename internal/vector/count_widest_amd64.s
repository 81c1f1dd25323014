//go:build !purego

#include "textflag.h"
#include "widest_amd64.h"

// func countWidest(b []byte) int64
TEXT ·countWidest(SB), NOSPLIT, $0-32
	MOVQ       b_base+0(FP), SI
	MOVQ       b_len+8(FP), CX
	TO_LINE(SI, DX)
	CMPQ       DX, CX
	CMOVQHI    CX, DX
	FIRST(DX)
	VMOVDQU8.Z (SI), K1, Z0
	VPOPCNTQ   Z0, Z0
	ADDQ       DX, SI
	SUBQ       DX, CX
	JMP        more

four:
	VPOPCNTQ (SI), Z1
	VPOPCNTQ 64(SI), Z2
	VPOPCNTQ 128(SI), Z3
	VPOPCNTQ 192(SI), Z4
	VPADDQ   Z2, Z1, Z1
	VPADDQ   Z4, Z3, Z3
	VPADDQ   Z3, Z1, Z1
	VPADDQ   Z1, Z0, Z0
	ADDQ     $256, SI
	SUBQ     $256, CX

more:
	CMPQ CX, $256
	JAE  four

one:
	CMPQ     CX, $64
	JB       rest
	VPOPCNTQ (SI), Z1
	VPADDQ   Z1, Z0, Z0
	ADDQ     $64, SI
	SUBQ     $64, CX
	JMP      one

rest:
	FIRST(CX)
	VMOVDQU8.Z (SI), K1, Z1
	VPOPCNTQ   Z1, Z1
	VPADDQ     Z1, Z0, Z0
	TOTAL
	MOVQ       AX, ret+24(FP)
	VZEROUPPER
	RET
