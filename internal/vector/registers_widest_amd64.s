//go:build !purego

#include "textflag.h"
#include "widest_amd64.h"

// A block is 64 registers in 48 bytes. This gives each word six of the bytes, which hold eight registers.
DATA sixes<>+0(SB)/8, $0x0505050403020100
DATA sixes<>+8(SB)/8, $0x0b0b0b0a09080706
DATA sixes<>+16(SB)/8, $0x111111100f0e0d0c
DATA sixes<>+24(SB)/8, $0x1717171615141312
DATA sixes<>+32(SB)/8, $0x1d1d1d1c1b1a1918
DATA sixes<>+40(SB)/8, $0x2323232221201f1e
DATA sixes<>+48(SB)/8, $0x2929292827262524
DATA sixes<>+56(SB)/8, $0x2f2f2f2e2d2c2b2a
GLOBL sixes<>(SB), RODATA|NOPTR, $64

// This takes the low three bytes of every four.
DATA threes<>+0(SB)/8, $0x0908060504020100
DATA threes<>+8(SB)/8, $0x141211100e0d0c0a
DATA threes<>+16(SB)/8, $0x1e1d1c1a19181615
DATA threes<>+24(SB)/8, $0x2928262524222120
DATA threes<>+32(SB)/8, $0x343231302e2d2c2a
DATA threes<>+40(SB)/8, $0x3e3d3c3a39383635
DATA threes<>+48(SB)/8, $0x0000000000000000
DATA threes<>+56(SB)/8, $0x0000000000000000
GLOBL threes<>(SB), RODATA|NOPTR, $64

// FILL repeats a word across z. It spoils AX.
#define FILL(word, z) \
	MOVQ         $word, AX \
	VPBROADCASTQ AX, z

// PREPARE sets what UNPACK needs. Z14 has the bit at which each register of a word starts.
#define PREPARE \
	VMOVDQU64 sixes<>(SB), Z15 \
	FILL(0x2a241e18120c0600, Z14)

// UNPACK gives each register of a block a byte of z, whose top two bits may hold anything.
// It loads 64 bytes, as a mask would halve its speed.
#define UNPACK(block, z) \
	VPERMB         block, Z15, z \
	VPMULTISHIFTQB z, Z14, z

// FROM_END has UNPACK take the last 48 of those bytes, so that the last block is read with nothing after it.
#define FROM_END \
	FILL(0x1010101010101010, Z0) \
	VPADDB Z0, Z15, Z15

// RAISE does the blocks at DI and SI, which it loads from so many bytes on.
// It stores in two parts, as the next load would wait for a masked store that overlaps it.
#define RAISE(from) \
	UNPACK(from(DI), Z0)      \
	UNPACK(from(SI), Z1)      \
	VPANDQ        Z13, Z0, Z0 \
	VPANDQ        Z13, Z1, Z1 \
	VPMAXUB       Z1, Z0, Z0  \
	VPMADDUBSW    Z12, Z0, Z0 \
	VPMADDWD      Z11, Z0, Z0 \
	VPERMB        Z0, Z10, Z0 \
	VMOVDQU       Y0, (DI)    \
	VEXTRACTI32X4 $2, Z0, 32(DI)

// func raiseWidest(dst, src *Registers)
TEXT ·raiseWidest(SB), NOSPLIT, $0-16
	MOVQ      dst+0(FP), DI
	MOVQ      src+8(FP), SI
	MOVQ      $255, CX          // blocks before the last
	PREPARE
	FILL(0x3f3f3f3f3f3f3f3f, Z13)
	FILL(0x4001400140014001, Z12) // times 1 and 1<<6, which joins two registers
	FILL(0x1000000110000001, Z11) // times 1 and 1<<12, which joins two pairs
	VMOVDQU64 threes<>(SB), Z10

block:
	RAISE(0)
	ADDQ $48, DI
	ADDQ $48, SI
	DECQ CX
	JNZ  block
	FROM_END
	RAISE(-16)
	VZEROUPPER
	RET

// PLANE looks up one byte of the weight of each register in Z0, and adds those to the words of sum. It spoils Z1.
#define PLANE(i, sum) \
	VPERMB  (64*i)(BX), Z0, Z1 \
	VPSADBW Z13, Z1, Z1        \
	VPADDQ  Z1, sum, sum

// WEIGH adds a block to the sums of the planes in Z2 to Z9, and to Z12, the bits that any register has.
#define WEIGH(block) \
	UNPACK(block, Z0)  \
	VPORQ Z0, Z12, Z12 \
	PLANE(0, Z2)       \
	PLANE(1, Z3)       \
	PLANE(2, Z4)       \
	PLANE(3, Z5)       \
	PLANE(4, Z6)       \
	PLANE(5, Z7)       \
	PLANE(6, Z8)       \
	PLANE(7, Z9)

// CARRY moves Z0 up by a byte, and adds the next lower plane.
#define CARRY(sum) \
	VPSLLQ $8, Z0, Z0 \
	VPADDQ sum, Z0, Z0

// func weighWidest(r *Registers, w *Weights) (sum uint64, high bool)
TEXT ·weighWidest(SB), NOSPLIT, $0-25
	MOVQ  r+0(FP), SI
	MOVQ  w+8(FP), BX // whose planes come first
	MOVQ  $255, CX
	PREPARE
	VPXOR X2, X2, X2
	VPXOR X3, X3, X3
	VPXOR X4, X4, X4
	VPXOR X5, X5, X5
	VPXOR X6, X6, X6
	VPXOR X7, X7, X7
	VPXOR X8, X8, X8
	VPXOR X9, X9, X9
	VPXOR X12, X12, X12
	VPXOR X13, X13, X13

block:
	WEIGH((SI))
	ADDQ $48, SI
	DECQ CX
	JNZ  block
	FROM_END
	WEIGH(-16(SI))

	VMOVDQA64 Z9, Z0
	CARRY(Z8)
	CARRY(Z7)
	CARRY(Z6)
	CARRY(Z5)
	CARRY(Z4)
	CARRY(Z3)
	CARRY(Z2)
	TOTAL
	MOVQ      AX, sum+16(FP)
	FILL(0x2020202020202020, Z1)
	VPTESTMB  Z1, Z12, K1
	KORTESTQ  K1, K1
	SETNE     high+24(FP)
	VZEROUPPER
	RET
