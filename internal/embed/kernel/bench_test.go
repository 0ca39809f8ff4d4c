package kernel

import (
	"math/rand/v2"
	"testing"
)

// BenchmarkMiniLM times the linear layers of all-MiniLM-L6-v2 for 24 tokens.
func BenchmarkMiniLM(b *testing.B) {
	const tokens, layers, hidden, wide = 24, 6, 384, 1536
	r := rand.New(rand.NewPCG(3, 0))
	var linears []Linear
	for range layers {
		for _, shape := range [][2]int{{hidden, 3 * hidden}, {hidden, hidden}, {hidden, wide}, {wide, hidden}} {
			var l Linear
			l.Pack(Matrix{random(r, shape[0]*shape[1], 1), shape[0]}, random(r, shape[1], 1), shape[0])
			linears = append(linears, l)
		}
	}
	in, out := random(r, tokens*wide, 1), make([]float32, tokens*wide)
	chosen := active
	defer func() { active = chosen }()
	for name, path := range map[string]routines{"chosen": chosen, "portable": portable} {
		active = path
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, l := range linears {
					l.Apply(Matrix{out, len(l.bias)}, Matrix{in, l.inputs}, tokens)
				}
			}
		})
	}
}
