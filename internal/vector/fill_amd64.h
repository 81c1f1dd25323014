// FILL repeats a word across the register y, whose low half is x. It spoils AX.
#define FILL(word, x, y) \
	MOVQ         $word, AX \
	VMOVQ        AX, x     \
	VPBROADCASTQ x, y
