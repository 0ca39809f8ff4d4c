// Package bert runs a BERT encoder on the calling goroutine.
package bert

import (
	"context"
	"math"
	"sync"

	"github.com/vouchdex/vouchdex/internal/embed/kernel"
)

// An Encoder is a loaded network. It is safe for concurrent use.
type Encoder struct {
	config Config
	// words stays in the file. It is half of a small model, and a text needs
	// only its own rows.
	words     tensor
	positions kernel.Matrix
	norm      kernel.Norm
	layers    []layer
}

type layer struct {
	query, key, value, merge  kernel.Linear
	expand, contract          kernel.Linear
	attentionNorm, outputNorm kernel.Norm
}

// Pooling is how the states of a text's tokens become one vector.
type Pooling int

// The kinds of pooling.
const (
	Mean Pooling = iota
	FirstToken
)

// Encode returns a vector for each text. A text has at least one token and at
// most [Config.Positions], each below [Config.Vocabulary]. The texts share one
// pass over the weights, and do not affect each other's vectors.
func (e *Encoder) Encode(ctx context.Context, texts [][]int, pooling Pooling) ([][]float32, error) {
	p := passes.Get().(*pass)
	defer passes.Put(p)
	p.start(e.config, texts)
	if err := p.embed(e, texts); err != nil {
		return nil, err
	}
	for i := range e.layers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p.apply(&e.layers[i])
	}
	vectors := make([][]float32, len(texts))
	for i, text := range p.texts {
		if pooling == FirstToken {
			text.rows = 1
		}
		vectors[i] = p.mean(text)
	}
	return vectors, nil
}

// A pass is the working memory of one call. Its matrices have a row for each
// token, text after text, with no padding between.
type pass struct {
	Config
	texts []span
	rows  int

	state, update, wide          kernel.Matrix
	query, key, value, attention kernel.Matrix
	// scores and keys are for one head of one text.
	scores kernel.Matrix
	keys   kernel.Linear
	zeros  []float32
	bytes  []byte
}

type span struct{ first, rows int }

var passes = sync.Pool{New: func() any { return new(pass) }}

func (p *pass) start(config Config, texts [][]int) {
	p.Config, p.texts, p.rows = config, p.texts[:0], 0
	for _, text := range texts {
		p.texts = append(p.texts, span{p.rows, len(text)})
		p.rows += len(text)
	}
	for _, m := range []*kernel.Matrix{&p.state, &p.update, &p.query, &p.key, &p.value, &p.attention} {
		reshape(m, p.rows, p.Hidden)
	}
	reshape(&p.wide, p.rows, p.Intermediate)
	p.zeros = resized(p.zeros, p.rows)
}

// reshape leaves room for a tile that starts at the last row.
func reshape(m *kernel.Matrix, rows, columns int) {
	*m = kernel.Matrix{Values: resized(m.Values, (rows+kernel.TileRows)*columns), Stride: columns}
}

func (p *pass) embed(e *Encoder, texts [][]int) error {
	for i, text := range texts {
		for position, id := range text {
			row := p.state.Row(p.texts[i].first + position)
			if err := e.words.read(row, id*p.Hidden, &p.bytes); err != nil {
				return err
			}
			e.norm.Add(row, e.positions.Row(position))
		}
	}
	return nil
}

func (p *pass) apply(l *layer) {
	l.query.Apply(p.query, p.state, p.rows)
	l.key.Apply(p.key, p.state, p.rows)
	l.value.Apply(p.value, p.state, p.rows)
	// In order, as a text's last tile spills into the rows of the next.
	for _, text := range p.texts {
		for head := range p.Heads {
			p.attend(text, head*p.headSize())
		}
	}
	l.merge.Apply(p.update, p.attention, p.rows)
	p.addUpdate(l.attentionNorm)

	l.expand.Apply(p.wide, p.state, p.rows)
	kernel.GELU(p.wide.Values[:p.rows*p.Intermediate])
	l.contract.Apply(p.update, p.wide, p.rows)
	p.addUpdate(l.outputNorm)
}

// attend runs the head that starts at a column over one text.
func (p *pass) attend(text span, column int) {
	reshape(&p.scores, text.rows, kernel.RoundUp(text.rows, kernel.TileColumns))
	p.keys.Pack(p.key.From(text.first, column), p.zeros[:text.rows], p.headSize())
	p.keys.Apply(p.scores, p.query.From(text.first, column), text.rows)
	for row := range text.rows {
		scores := p.scores.Row(row)
		for padding := text.rows; padding < len(scores); padding++ {
			scores[padding] = float32(math.Inf(-1))
		}
		kernel.Softmax(scores)
	}
	kernel.Multiply(p.attention.From(text.first, column), p.scores, p.value.From(text.first, column), text.rows, text.rows, p.headSize())
}

func (p *pass) addUpdate(norm kernel.Norm) {
	for row := range p.rows {
		norm.Add(p.state.Row(row), p.update.Row(row))
	}
}

func (p *pass) mean(text span) []float32 {
	mean := make([]float32, p.Hidden)
	for row := range text.rows {
		for i, v := range p.state.Row(text.first + row) {
			mean[i] += v / float32(text.rows)
		}
	}
	return mean
}
