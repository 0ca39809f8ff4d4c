// Package kernel is the float32 arithmetic of a transformer: in assembly where
// the processor has AVX2 and FMA, and in plain Go elsewhere.
//
// No row's result depends on the rows beside it, so a text has the same vector
// in any batch.
package kernel

// A product is made in tiles of this size, which fill twelve of AVX2's sixteen
// registers. Every length given to this package is a multiple of TileColumns,
// unless its comment says otherwise.
const (
	TileRows    = 6
	TileColumns = 16
)

// RoundUp returns the least multiple of step that is not below n.
func RoundUp(n, step int) int { return (n + step - 1) / step * step }

// routines are the inner loops. They trust their arguments, which the exported
// functions check.
type routines struct {
	// tile sets one tile of c to bias + a × b. As it goes, it may ask the cache
	// for the depth/4 lines that start prefetch values after b.
	tile    func(c, a, b Matrix, bias []float32, depth, prefetch int)
	gelu    func(x []float32)
	softmax func(x []float32)
	addNorm func(x, addend, gain, bias []float32, epsilon float32)
}

// active is replaced at start-up if the processor allows it.
var active = portable

// GELU applies the Gaussian error linear unit in place.
func GELU(x []float32) { active.gelu(whole(x)) }

// Softmax turns scores into shares that add up to one, in place.
func Softmax(x []float32) { active.softmax(whole(x)) }

// A Norm is a layer normalisation.
type Norm struct {
	Gain, Bias []float32
	Epsilon    float32
}

// Add sets x to the normalised sum of x and addend.
func (n Norm) Add(x, addend []float32) {
	active.addNorm(whole(x), addend[:len(x)], n.Gain[:len(x)], n.Bias[:len(x)], n.Epsilon)
}

func whole(x []float32) []float32 {
	if len(x) == 0 || len(x)%TileColumns != 0 {
		panic("kernel: a length is not a multiple of TileColumns")
	}
	return x
}
