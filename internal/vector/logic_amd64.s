//go:build !purego

#include "textflag.h"

// LOGIC is the body of a func(dst, x, y []byte), which takes 64 bytes a turn. It loads y first, as that is the one that VPANDN inverts.
#define LOGIC(OP) \
	MOVQ    dst_base+0(FP), DI   \
	MOVQ    x_base+24(FP), SI    \
	MOVQ    y_base+48(FP), DX    \
	MOVQ    y_len+56(FP), CX     \
	XORQ    AX, AX               \
	PCALIGN $64                  \
block:                           \
	VMOVDQU (DX)(AX*1), Y0       \
	VMOVDQU 32(DX)(AX*1), Y1     \
	OP      (SI)(AX*1), Y0, Y0   \
	OP      32(SI)(AX*1), Y1, Y1 \
	VMOVDQU Y0, (DI)(AX*1)       \
	VMOVDQU Y1, 32(DI)(AX*1)     \
	ADDQ    $64, AX              \
	CMPQ    AX, CX               \
	JB      block                \
	VZEROUPPER                   \
	RET

TEXT ·andWide(SB), NOSPLIT, $0-72
	LOGIC(VPAND)

TEXT ·andNotWide(SB), NOSPLIT, $0-72
	LOGIC(VPANDN)

TEXT ·orWide(SB), NOSPLIT, $0-72
	LOGIC(VPOR)
