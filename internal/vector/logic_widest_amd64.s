//go:build !purego

#include "textflag.h"
#include "widest_amd64.h"

// PART does the n bytes from R8 on, for n below 64.
#define PART(n) \
	FIRST(n)                      \
	VMOVDQU8.Z (SI)(R8*1), K1, Z0 \
	VMOVDQU8.Z (DX)(R8*1), K1, Z1 \
	VPXORQ     Z1, Z0, Z0         \
	VMOVDQU8   Z0, K1, (DI)(R8*1)

// func xorWidest(dst, x, y []byte)
TEXT ·xorWidest(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ y_base+48(FP), DX
	MOVQ y_len+56(FP), CX
	XORQ R8, R8
	TO_LINE(DI, R9)
	PART(R9)
	MOVQ R9, R8
	LEAQ -64(CX), R9        // the last offset that has a whole line
	JMP  more

	PCALIGN $32

line:
	VMOVDQU64 (SI)(R8*1), Z0
	VPXORQ    (DX)(R8*1), Z0, Z0
	VMOVDQA64 Z0, (DI)(R8*1)
	ADDQ      $64, R8

more:
	CMPQ R8, R9
	JLE  line
	SUBQ R8, CX
	PART(CX)
	VZEROUPPER
	RET
