package index

import (
	"math"
	"math/bits"
)

// A Vector is a text's embedding, with one signed byte for each dimension.
type Vector []byte

// Quantize returns an embedding as a [Vector]. Only its direction is kept.
func Quantize(embedding []float32) Vector {
	largest := math.SmallestNonzeroFloat64
	for _, x := range embedding {
		largest = max(largest, math.Abs(float64(x)))
	}
	v := make(Vector, len(embedding))
	for i, x := range embedding {
		v[i] = byte(int8(math.Round(float64(x) / largest * math.MaxInt8)))
	}
	return v
}

func (v Vector) dot(other Vector) float64 {
	var sum int
	for i, x := range other[:len(v)] {
		sum += int(int8(x)) * int(int8(v[i]))
	}
	return float64(sum)
}

func (v Vector) length() float64 { return math.Sqrt(max(1, v.dot(v))) }

// Cosine returns how alike two vectors of one model are, from -1 to 1.
func (v Vector) Cosine(other Vector) float64 { return v.dot(other) / (v.length() * other.length()) }

// appendSigns appends a bit for each dimension. The number of signs in which two
// vectors differ is a rough measure of their angle, and a very quick one.
func (v Vector) appendSigns(signs []uint64) []uint64 {
	for i, x := range v {
		if i%64 == 0 {
			signs = append(signs, 0)
		}
		signs[len(signs)-1] |= uint64(x>>7) << (i % 64)
	}
	return signs
}

// passageVectors are the vectors of a unit's passages, end to end.
type passageVectors struct {
	values  Vector
	lengths []float32
	signs   []uint64
}

func newPassageVectors(vectors []Vector) *passageVectors {
	dimensions := len(vectors[0])
	p := &passageVectors{make(Vector, 0, len(vectors)*dimensions), make([]float32, len(vectors)), make([]uint64, 0, len(vectors)*((dimensions+63)/64))}
	for i, v := range vectors {
		p.values, p.lengths[i], p.signs = append(p.values, v...), float32(v.length()), v.appendSigns(p.signs)
	}
	return p
}

// fewestDifferences returns in how many signs the nearest passage differs from those given.
func (p *passageVectors) fewestDifferences(signs []uint64) int {
	fewest := 64 * len(signs)
	for rest := p.signs; len(rest) >= len(signs); rest = rest[len(signs):] {
		differences := 0
		for i, word := range signs {
			differences += bits.OnesCount64(word ^ rest[i])
		}
		fewest = min(fewest, differences)
	}
	return fewest
}
