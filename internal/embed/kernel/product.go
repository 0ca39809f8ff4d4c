package kernel

import "slices"

// A Matrix is a view of rows that start Stride values apart. One that takes
// part in a product needs room for its rows rounded up to [TileRows], and those
// spare rows of the result are overwritten.
type Matrix struct {
	Values []float32
	Stride int
}

// From returns the view that starts at a row and a column.
func (m Matrix) From(row, column int) Matrix {
	return Matrix{m.Values[row*m.Stride+column:], m.Stride}
}

// Row returns one row.
func (m Matrix) Row(row int) []float32 { return m.Values[row*m.Stride:][:m.Stride] }

// cut panics unless the view is this large. Assembly checks no bounds.
func (m Matrix) cut(rows, columns int) Matrix {
	return Matrix{m.Values[:(rows-1)*m.Stride+columns], m.Stride}
}

func tile(c, a, b Matrix, bias []float32, depth, prefetch int) {
	active.tile(c.cut(TileRows, TileColumns), a.cut(TileRows, depth), b.cut(depth, TileColumns), bias[:TileColumns], depth, prefetch)
}

var noBias [TileColumns]float32

// Multiply sets c to a × b, where a is rows × depth and b is depth × columns.
// Rows and depth may be any positive numbers.
func Multiply(c, a, b Matrix, rows, depth, columns int) {
	for row := 0; row < rows; row += TileRows {
		for column := 0; column < columns; column += TileColumns {
			tile(c.From(row, column), a.From(row, 0), b.From(0, column), noBias[:], depth, 0)
		}
	}
}

// A Linear is a layer of weights and biases. The weights are packed in panels
// of [TileColumns] outputs, so that a tile reads them in order.
type Linear struct {
	inputs       int
	panels, bias []float32
}

// Pack fills the layer from a row of weights for each bias, reusing its memory.
// There may be any number of inputs and of biases: outputs are added, all zero,
// to fill the last panel.
func (l *Linear) Pack(weights Matrix, bias []float32, inputs int) {
	outputs := RoundUp(len(bias), TileColumns)
	l.inputs = inputs
	l.panels = slices.Grow(l.panels[:0], outputs*inputs)[:outputs*inputs]
	l.bias = append(append(l.bias[:0], bias...), noBias[:outputs-len(bias)]...)
	clear(l.panels[(outputs-TileColumns)*inputs:])
	for output := range bias {
		lane := output % TileColumns
		column := l.panels[(output-lane)*inputs+lane:]
		for input, weight := range weights.From(output, 0).Values[:inputs] {
			column[input*TileColumns] = weight
		}
	}
}

// blockValues is how much of the input passes over every panel before the next
// part starts: 288 KiB, which stays in the second-level cache.
const blockValues = 72 << 10

// Apply sets each of any number of rows of out to the layer's output for that row of in.
func (l *Linear) Apply(out, in Matrix, rows int) {
	panelSize := l.inputs * TileColumns
	block := RoundUp(max(blockValues/l.inputs, 1), TileRows)
	for first := 0; first < rows; first += block {
		for column := 0; column < len(l.bias); column += TileColumns {
			panel := Matrix{l.panels[column*l.inputs:], TileColumns}
			// The weights outgrow the caches, so four tiles fetch a quarter of the next panel each.
			prefetch := panelSize
			for row := first; row < min(first+block, rows); row += TileRows {
				tile(out.From(row, column), in.From(row, 0), panel, l.bias[column:], l.inputs, prefetch)
				prefetch = min(prefetch+panelSize/4, 2*panelSize-panelSize/4)
			}
		}
	}
}
