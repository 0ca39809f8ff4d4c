#include "textflag.h"

// Each routine walks the CX values at DI, eight at a time, with AX as its index.
#define NEXT(loop) \
	ADDQ $8, AX; \
	CMPQ AX, CX; \
	JLT  loop

// FOLD combines the eight lanes of y with op, and leaves the result in each.
#define FOLD(op, y, spare) \
	VPERM2F128 $1, y, y, spare; \
	op         spare, y, y;     \
	VPERMILPS  $0x4E, y, spare; \
	op         spare, y, y;     \
	VPERMILPS  $0xB1, y, spare; \
	op         spare, y, y

// NUMBER defines a float32, and FILL puts one in every lane.
#define NUMBER(name, value) \
	DATA  name<>(SB)/4, $(value); \
	GLOBL name<>(SB), RODATA|NOPTR, $4

#define FILL(name, y) VBROADCASTSS name<>(SB), y

NUMBER(one, 1.0)
NUMBER(half, 0.5)
NUMBER(tailEnd, 6.0)
NUMBER(tail1, 0.0498673470)
NUMBER(tail2, 0.0211410061)
NUMBER(tail3, 0.0032776263)
NUMBER(tail4, 0.0000380036)
NUMBER(tail5, 0.0000488906)
NUMBER(tail6, 0.0000053830)
NUMBER(lowestScore, -50.0)
NUMBER(log2e, 1.4426950409)
NUMBER(ln2, 0.6931471806)
NUMBER(taylor3, 0.1666666667)
NUMBER(taylor4, 0.0416666667)
NUMBER(taylor5, 0.0083333333)
NUMBER(taylor6, 0.0013888889)

// GELU(x) is max(x, 0) - |x|Q(|x|), where Q is the normal distribution's tail.
// Q(t) is 1/(2p(t)^16) within 1.5e-7, for a polynomial p of degree six
// (Abramowitz and Stegun, 26.2.19).
//
// func geluAVX2(x []float32)
TEXT ·geluAVX2(SB), NOSPLIT, $0-24
	MOVQ x_base+0(FP), DI
	MOVQ x_len+8(FP), CX
	FILL(tail6, Y4)
	FILL(tail5, Y5)
	FILL(tail4, Y6)
	FILL(tail3, Y7)
	FILL(tail2, Y8)
	FILL(tail1, Y9)
	FILL(one, Y10)
	FILL(half, Y11)
	FILL(tailEnd, Y12)
	VXORPS Y13, Y13, Y13
	XORQ   AX, AX

loop:
	VMOVUPS      (DI)(AX*4), Y0
	VSUBPS       Y0, Y13, Y1
	VMAXPS       Y0, Y1, Y1
	VMINPS       Y12, Y1, Y1    // t = |x|, held at 6, where the tail is spent, to avoid slow subnormals
	VMOVAPS      Y4, Y2
	VFMADD213PS  Y5, Y1, Y2
	VFMADD213PS  Y6, Y1, Y2
	VFMADD213PS  Y7, Y1, Y2
	VFMADD213PS  Y8, Y1, Y2
	VFMADD213PS  Y9, Y1, Y2
	VFMADD213PS  Y10, Y1, Y2    // p(t)
	VMULPS       Y2, Y2, Y2
	VMULPS       Y2, Y2, Y2
	VMULPS       Y2, Y2, Y2
	VMULPS       Y2, Y2, Y2
	VDIVPS       Y2, Y1, Y1     // 2tQ(t)
	VMAXPS       Y0, Y13, Y0
	VFNMADD231PS Y11, Y1, Y0
	VMOVUPS      Y0, (DI)(AX*4)
	NEXT(loop)
	VZEROUPPER
	RET

// exp(x) is 2^n exp(r), where n is the integer nearest to x/ln 2. Then |r| is
// at most 0.35, and seven terms of Taylor's series are within 2e-7.
//
// func softmaxAVX2(x []float32)
TEXT ·softmaxAVX2(SB), NOSPLIT, $0-24
	MOVQ x_base+0(FP), DI
	MOVQ x_len+8(FP), CX
	FILL(lowestScore, Y5)
	FILL(log2e, Y6)
	FILL(ln2, Y7)
	FILL(taylor6, Y8)
	FILL(taylor5, Y9)
	FILL(taylor4, Y10)
	FILL(taylor3, Y11)
	FILL(half, Y12)
	FILL(one, Y13)
	VMOVUPS (DI), Y3
	XORQ    AX, AX

top:
	VMAXPS (DI)(AX*4), Y3, Y3
	NEXT(top)
	FOLD(VMAXPS, Y3, Y0)
	VXORPS Y4, Y4, Y4
	XORQ   AX, AX

exp:
	VMOVUPS      (DI)(AX*4), Y0
	VSUBPS       Y3, Y0, Y0
	VMAXPS       Y0, Y5, Y0     // exp(-50) is as good as zero, and far from subnormal
	VMULPS       Y6, Y0, Y1
	VCVTPS2DQ    Y1, Y1         // n
	VCVTDQ2PS    Y1, Y2
	VFNMADD231PS Y7, Y2, Y0     // r
	VMOVAPS      Y8, Y2
	VFMADD213PS  Y9, Y0, Y2
	VFMADD213PS  Y10, Y0, Y2
	VFMADD213PS  Y11, Y0, Y2
	VFMADD213PS  Y12, Y0, Y2
	VFMADD213PS  Y13, Y0, Y2
	VFMADD213PS  Y13, Y0, Y2
	VPSLLD       $23, Y1, Y1
	VPADDD       Y1, Y2, Y2     // adding n to the exponent multiplies by 2^n
	VADDPS       Y2, Y4, Y4
	VMOVUPS      Y2, (DI)(AX*4)
	NEXT(exp)
	FOLD(VADDPS, Y4, Y0)
	VDIVPS Y4, Y13, Y4
	XORQ   AX, AX

share:
	VMULPS  (DI)(AX*4), Y4, Y0
	VMOVUPS Y0, (DI)(AX*4)
	NEXT(share)
	VZEROUPPER
	RET

// func addNormAVX2(x, addend, gain, bias []float32, epsilon float32)
TEXT ·addNormAVX2(SB), NOSPLIT, $0-100
	MOVQ x_base+0(FP), DI
	MOVQ x_len+8(FP), CX
	MOVQ addend_base+24(FP), SI
	MOVQ gain_base+48(FP), R8
	MOVQ bias_base+72(FP), R9
	FILL(one, Y6)
	VBROADCASTSS epsilon+96(FP), Y5
	VCVTSI2SSQ   CX, X0, X0
	VBROADCASTSS X0, Y4
	VXORPS       Y2, Y2, Y2
	VXORPS       Y3, Y3, Y3
	XORQ         AX, AX

add:
	VMOVUPS (DI)(AX*4), Y0
	VADDPS  (SI)(AX*4), Y0, Y0
	VMOVUPS Y0, (DI)(AX*4)
	VADDPS  Y0, Y2, Y2
	NEXT(add)
	FOLD(VADDPS, Y2, Y0)
	VDIVPS Y4, Y2, Y2 // the mean
	XORQ   AX, AX

spread:
	VSUBPS      (DI)(AX*4), Y2, Y0
	VFMADD231PS Y0, Y0, Y3
	NEXT(spread)
	FOLD(VADDPS, Y3, Y0)
	VDIVPS  Y4, Y3, Y3
	VADDPS  Y5, Y3, Y3
	VSQRTPS Y3, Y3
	VDIVPS  Y3, Y6, Y3 // one over the deviation
	XORQ    AX, AX

scale:
	VMOVUPS     (DI)(AX*4), Y0
	VSUBPS      Y2, Y0, Y0
	VMULPS      Y3, Y0, Y0
	VMOVUPS     (R8)(AX*4), Y1
	VFMADD213PS (R9)(AX*4), Y1, Y0
	VMOVUPS     Y0, (DI)(AX*4)
	NEXT(scale)
	VZEROUPPER
	RET
