package kernel

import "golang.org/x/sys/cpu"

func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		active = routines{tile: tileAVX2, gelu: geluAVX2, softmax: softmaxAVX2, addNorm: addNormAVX2}
	}
}

func tileAVX2(c, a, b Matrix, bias []float32, depth, prefetch int)
func geluAVX2(x []float32)
func softmaxAVX2(x []float32)
func addNormAVX2(x, addend, gain, bias []float32, epsilon float32)
