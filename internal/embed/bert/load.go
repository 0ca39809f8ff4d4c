package bert

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/vouchdex/vouchdex/internal/embed/kernel"
)

// Load reads a network from a safetensors file, which must stay open while the
// encoder is in use.
func Load(config Config, file io.ReaderAt, size int64) (*Encoder, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	tensors, err := openTensors(file, size)
	if err != nil {
		return nil, err
	}
	e := &Encoder{config: config}
	if e.words, err = tensors.find("embeddings.word_embeddings.weight", config.Vocabulary, config.Hidden); err != nil {
		return nil, err
	}
	l := loader{Config: config, tensors: tensors}
	e.positions, e.norm = l.positions(), l.norm("embeddings.LayerNorm")
	for i := 0; i < config.Layers && l.err == nil; i++ {
		e.layers = append(e.layers, l.layer(fmt.Sprintf("encoder.layer.%d.", i)))
	}
	if l.err != nil {
		return nil, l.err
	}
	return e, nil
}

// A loader reads tensors through one pair of buffers, so that loading leaves
// little garbage. After its first error it reads nothing.
type loader struct {
	Config
	tensors *tensorFile
	bytes   []byte
	values  []float32
	err     error
}

// borrow returns a tensor's values, which last until the next call.
func (l *loader) borrow(name string, shape ...int) []float32 {
	var t tensor
	if l.err == nil {
		t, l.err = l.tensors.find(name, shape...)
	}
	if l.err != nil {
		return nil
	}
	l.values = resized(l.values, t.count)
	l.err = t.read(l.values, 0, &l.bytes)
	return l.values
}

func (l *loader) copy(name string, shape ...int) []float32 {
	return slices.Clone(l.borrow(name, shape...))
}

// positions includes the embedding of token type 0, which every token of a single text has.
func (l *loader) positions() kernel.Matrix {
	positions := l.copy("embeddings.position_embeddings.weight", l.Positions, l.Hidden)
	if types := l.borrow("embeddings.token_type_embeddings.weight", l.TokenTypes, l.Hidden); l.err == nil {
		for i := range positions {
			positions[i] += types[i%l.Hidden]
		}
	}
	return kernel.Matrix{Values: positions, Stride: l.Hidden}
}

func (l *loader) layer(prefix string) layer {
	return layer{
		// Scaling the queries here saves scaling every attention score.
		query:         l.linear(prefix+"attention.self.query", l.Hidden, l.Hidden, float32(1/math.Sqrt(float64(l.headSize())))),
		key:           l.linear(prefix+"attention.self.key", l.Hidden, l.Hidden, 1),
		value:         l.linear(prefix+"attention.self.value", l.Hidden, l.Hidden, 1),
		merge:         l.linear(prefix+"attention.output.dense", l.Hidden, l.Hidden, 1),
		attentionNorm: l.norm(prefix + "attention.output.LayerNorm"),
		expand:        l.linear(prefix+"intermediate.dense", l.Hidden, l.Intermediate, 1),
		contract:      l.linear(prefix+"output.dense", l.Intermediate, l.Hidden, 1),
		outputNorm:    l.norm(prefix + "output.LayerNorm"),
	}
}

func (l *loader) linear(name string, inputs, outputs int, scale float32) (linear kernel.Linear) {
	bias := l.copy(name+".bias", outputs)
	weights := l.borrow(name+".weight", outputs, inputs)
	if l.err != nil {
		return linear
	}
	for _, values := range [][]float32{bias, weights} {
		for i := range values {
			values[i] *= scale
		}
	}
	linear.Pack(kernel.Matrix{Values: weights, Stride: inputs}, bias, inputs)
	return linear
}

func (l *loader) norm(name string) kernel.Norm {
	return kernel.Norm{Gain: l.copy(name+".weight", l.Hidden), Bias: l.copy(name+".bias", l.Hidden), Epsilon: l.Epsilon}
}
