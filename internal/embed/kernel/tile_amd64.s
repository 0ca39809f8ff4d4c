#include "textflag.h"

// Y0-Y11 hold the tile, two registers to a row. Each step of the depth loads a
// row of b into Y12 and Y13, and adds it to each of the tile's rows, times that
// row's value in a. Twelve sums that do not wait for each other keep both of a
// core's FMA units busy.

#define ROW(value, left, right) \
	VBROADCASTSS value, Y14;      \
	VFMADD231PS  Y12, Y14, left;  \
	VFMADD231PS  Y13, Y14, right

#define STEP(offset) \
	VMOVUPS (BX), Y12;               \
	VMOVUPS 32(BX), Y13;             \
	ADDQ    R9, BX;                  \
	ROW(offset(AX), Y0, Y1);         \
	ROW(offset(AX)(R8*1), Y2, Y3);   \
	ROW(offset(AX)(R8*2), Y4, Y5);   \
	ROW(offset(DX), Y6, Y7);         \
	ROW(offset(DX)(R8*1), Y8, Y9);   \
	ROW(offset(DX)(R8*2), Y10, Y11)

#define START(left, right) \
	VMOVUPS (SI), left;    \
	VMOVUPS 32(SI), right

#define STORE(left, right) \
	VMOVUPS left, (DI);     \
	VMOVUPS right, 32(DI);  \
	LEAQ    (DI)(R10*4), DI

// func tileAVX2(c, a, b Matrix, bias []float32, depth, prefetch int)
TEXT ·tileAVX2(SB), NOSPLIT, $0-136
	MOVQ c_Values_base+0(FP), DI
	MOVQ c_Stride+24(FP), R10
	MOVQ a_Values_base+32(FP), AX
	MOVQ a_Stride+56(FP), R8
	MOVQ b_Values_base+64(FP), BX
	MOVQ b_Stride+88(FP), R9
	MOVQ bias_base+96(FP), SI
	MOVQ depth+120(FP), CX
	MOVQ prefetch+128(FP), R11
	SHLQ $2, R8                // strides in bytes
	SHLQ $2, R9
	LEAQ (R8)(R8*2), DX        // AX walks row 0 of a, and DX row 3
	ADDQ AX, DX
	LEAQ (BX)(R11*4), R11      // it may point anywhere: a prefetch never faults

	START(Y0, Y1)
	START(Y2, Y3)
	START(Y4, Y5)
	START(Y6, Y7)
	START(Y8, Y9)
	START(Y10, Y11)
	CMPQ CX, $4
	JLT  one

four:
	PREFETCHT1 (R11)
	STEP(0)
	STEP(4)
	STEP(8)
	STEP(12)
	ADDQ $64, R11
	ADDQ $16, AX
	ADDQ $16, DX
	SUBQ $4, CX
	CMPQ CX, $4
	JGE  four

one:
	TESTQ CX, CX
	JLE   done
	STEP(0)
	ADDQ $4, AX
	ADDQ $4, DX
	DECQ CX
	JMP  one

done:
	STORE(Y0, Y1)
	STORE(Y2, Y3)
	STORE(Y4, Y5)
	STORE(Y6, Y7)
	STORE(Y8, Y9)
	STORE(Y10, Y11)
	VZEROUPPER
	RET
