package index

import (
	"math"
	"math/bits"
	"slices"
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
}

func newPassageVectors(vectors []Vector) *passageVectors {
	p := &passageVectors{values: slices.Concat(vectors...), lengths: make([]float32, len(vectors))}
	for i, v := range vectors {
		p.lengths[i] = float32(v.length())
	}
	return p
}

// vectorsBySlot holds a view's vectors.
type vectorsBySlot struct {
	// of is nil for a unit that has none yet.
	of []*passageVectors
	// signs has those of every passage, in one piece so that reading them all is
	// quick. owners says whose they are, in order. Some may be dead.
	signs  []uint64
	owners []signOwner
}

type signOwner struct {
	slot  slot
	words uint32
}

func (all *vectorsBySlot) set(s slot, p *passageVectors) {
	if p == nil || all.of[s] != nil {
		return
	}
	before := len(all.signs)
	for v := range slices.Chunk(p.values, len(p.values)/len(p.lengths)) {
		all.signs = v.appendSigns(all.signs)
	}
	all.of[s], all.owners = p, append(all.owners, signOwner{s, uint32(len(all.signs) - before)})
}

// fewestDifferences returns in how many signs the nearest of some passages differs from a query.
//
//go:noinline // so that the loop has the registers to itself
func fewestDifferences(passages, query []uint64) int {
	fewest := 64 * len(query)
	for ; len(passages) >= len(query); passages = passages[len(query):] {
		differences := 0
		for i, word := range passages[:len(query)] {
			differences += bits.OnesCount64(word ^ query[i])
		}
		fewest = min(fewest, differences)
	}
	return fewest
}
