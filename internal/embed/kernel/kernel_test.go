package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func random(r *rand.Rand, n int, spread float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(r.NormFloat64() * spread)
	}
	return values
}

func near(t *testing.T, what string, want, got []float32, margin float64) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(margin, margin)); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// onBothPaths runs a test on this processor's routines, and on the portable ones.
func onBothPaths(t *testing.T, test func(*testing.T, *rand.Rand)) {
	chosen := active
	defer func() { active = chosen }()
	for name, path := range map[string]routines{"chosen": chosen, "portable": portable} {
		active = path
		t.Run(name, func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 0))) })
	}
}

func TestLinearMatchesTheDefinition(t *testing.T) {
	onBothPaths(t, func(t *testing.T, r *rand.Rand) {
		var layer Linear // reused, so that what an earlier size left behind would show
		for round := range 60 {
			rows, inputs, outputs := 1+r.IntN(20), 1+r.IntN(40), 1+r.IntN(40)
			if round == 0 {
				rows, inputs = 50, blockValues/20 // several blocks
			}
			weights, bias := Matrix{random(r, outputs*inputs, 0.2), inputs}, random(r, outputs, 1)
			in := Matrix{random(r, RoundUp(rows, TileRows)*inputs, 1), inputs}
			width := RoundUp(outputs, TileColumns)
			out := Matrix{random(r, RoundUp(rows, TileRows)*width, 1), width}
			layer.Pack(weights, bias, inputs)
			layer.Apply(out, in, rows)
			for row := range rows {
				want := make([]float32, width)
				for output := range outputs {
					sum := float64(bias[output])
					for i, weight := range weights.Row(output) {
						sum += float64(weight) * float64(in.Row(row)[i])
					}
					want[output] = float32(sum)
				}
				near(t, "a row", want, out.Row(row), 1e-4)
			}
		}
	})
}

func TestMultiplyWritesOnlyItsColumns(t *testing.T) {
	onBothPaths(t, func(t *testing.T, r *rand.Rand) {
		const rows, columns, stride = 2 * TileRows, 2 * TileColumns, 50
		for depth := 1; depth < 12; depth++ {
			a, b := Matrix{random(r, rows*stride, 1), stride}, Matrix{random(r, depth*stride, 1), stride}
			got := Matrix{random(r, rows*stride, 1), stride}
			want := Matrix{slices.Clone(got.Values), stride}
			for row := range rows {
				clear(want.Row(row)[3:][:columns])
				for k := range depth {
					for column := range columns {
						want.Row(row)[3+column] += a.Row(row)[k] * b.Row(k)[column]
					}
				}
			}
			Multiply(got.From(0, 3), a, b, rows, depth, columns)
			near(t, "the product", want.Values, got.Values, 1e-5)
		}
	})
}

func TestRowRoutinesAgreeWithThePortableOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	for _, spread := range []float64{0, 1e-3, 1, 3, 30, 1e6} {
		for n := TileColumns; n <= 8*TileColumns; n += TileColumns {
			x, addend, norm := random(r, n, spread), random(r, n, spread), Norm{random(r, n, 1), random(r, n, 1), 1e-12}
			for name, pair := range map[string][2]func([]float32){
				"GELU":    {geluGo, GELU},
				"softmax": {softmaxGo, Softmax},
				"norm":    {func(x []float32) { addNormGo(x, addend, norm.Gain, norm.Bias, norm.Epsilon) }, func(x []float32) { norm.Add(x, addend) }},
			} {
				want, got := slices.Clone(x), slices.Clone(x)
				pair[0](want)
				pair[1](got)
				near(t, name, want, got, 3e-6)
			}
		}
	}
}

func TestABadSizePanicsBeforeAssemblyRuns(t *testing.T) {
	full := Matrix{make([]float32, TileColumns*TileColumns), TileColumns}
	for name, misuse := range map[string]func(){
		"no spare rows": func() { Multiply(Matrix{make([]float32, TileColumns), TileColumns}, full, full, 1, 1, TileColumns) },
		"a ragged row":  func() { GELU(make([]float32, 5)) },
		"an empty row":  func() { Softmax(nil) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("it did not panic")
				}
			}()
			misuse()
		})
	}
}
