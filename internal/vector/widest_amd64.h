// FIRST sets K1 to the first n bytes of a vector, for n below 64. Bytes outside a mask are not touched. It spoils AX.
#define FIRST(n) \
	MOVQ  $-1, AX   \
	BZHIQ n, AX, AX \
	KMOVQ AX, K1

// TO_LINE sets n to the bytes from p up to the start of a cache line. A vector that straddles two costs double.
#define TO_LINE(p, n) \
	MOVQ p, n \
	NEGQ n    \
	ANDQ $63, n

// TOTAL sets AX to the sum of the words of Z0. It spoils Z0 and Z1.
#define TOTAL \
	VEXTRACTI64X4 $1, Z0, Y1 \
	VPADDQ        Y1, Y0, Y0 \
	VEXTRACTI128  $1, Y0, X1 \
	VPADDQ        X1, X0, X0 \
	VPSRLDQ       $8, X0, X1 \
	VPADDQ        X1, X0, X0 \
	VMOVQ         X0, AX
