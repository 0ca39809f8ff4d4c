package kernel

import (
	"math"
	"slices"
)

var portable = routines{tile: tileGo, gelu: geluGo, softmax: softmaxGo, addNorm: addNormGo}

// tileGo keeps eight sums at a time, as many as every processor has registers for.
func tileGo(c, a, b Matrix, bias []float32, depth, _ int) {
	for row := 0; row < TileRows; row += 2 {
		upper, lower := a.From(row, 0).Values[:depth], a.From(row+1, 0).Values[:depth]
		for column := 0; column < TileColumns; column += 4 {
			u0, u1, u2, u3 := bias[column], bias[column+1], bias[column+2], bias[column+3]
			l0, l1, l2, l3 := u0, u1, u2, u3
			at := column
			for k, u := range upper {
				l, w := lower[k], b.Values[at:at+4:at+4]
				u0, l0 = u0+u*w[0], l0+l*w[0]
				u1, l1 = u1+u*w[1], l1+l*w[1]
				u2, l2 = u2+u*w[2], l2+l*w[2]
				u3, l3 = u3+u*w[3], l3+l*w[3]
				at += b.Stride
			}
			copy(c.From(row, column).Values, []float32{u0, u1, u2, u3})
			copy(c.From(row+1, column).Values, []float32{l0, l1, l2, l3})
		}
	}
}

func geluGo(x []float32) {
	for i, v := range x {
		x[i] = v / 2 * float32(1+math.Erf(float64(v)/math.Sqrt2))
	}
}

func softmaxGo(x []float32) {
	top, sum := slices.Max(x), float32(0)
	for i, v := range x {
		x[i] = float32(math.Exp(float64(v - top)))
		sum += x[i]
	}
	for i := range x {
		x[i] /= sum
	}
}

func addNormGo(x, addend, gain, bias []float32, epsilon float32) {
	var sum, squares float32
	for i := range x {
		x[i] += addend[i]
		sum += x[i]
	}
	mean := sum / float32(len(x))
	for _, v := range x {
		squares += (v - mean) * (v - mean)
	}
	scale := float32(1 / math.Sqrt(float64(squares/float32(len(x))+epsilon)))
	for i, v := range x {
		x[i] = (v-mean)*scale*gain[i] + bias[i]
	}
}
