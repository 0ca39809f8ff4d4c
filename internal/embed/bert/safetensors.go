package bert

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/x448/float16"
)

// maxHeader is a hundred times the header of a 24-layer model.
const maxHeader = 4 << 20

// A tensorFile is in the safetensors format: the header's length, a JSON header
// that says where each tensor lies, and the values.
type tensorFile struct {
	values  *io.SectionReader
	entries map[string]entry
}

type entry struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

func openTensors(file io.ReaderAt, size int64) (*tensorFile, error) {
	var length int64
	whole := io.NewSectionReader(file, 0, size)
	if binary.Read(whole, binary.LittleEndian, &length) != nil || length < 0 || length > min(maxHeader, size-8) {
		return nil, errors.New("it is not a safetensors file; if Git fetched it, run git lfs pull")
	}
	var entries map[string]entry
	if err := json.UnmarshalRead(io.LimitReader(whole, length), &entries); err != nil {
		return nil, fmt.Errorf("its header is damaged: %w", err)
	}
	f := &tensorFile{io.NewSectionReader(file, 8+length, size-8-length), map[string]entry{}}
	for name, e := range entries {
		f.entries[strings.TrimPrefix(name, "bert.")] = e // a model saved with a task's head has the prefix
	}
	return f, nil
}

// A numberType is how values are stored.
type numberType struct {
	size   int
	decode func([]byte) float32
}

var numberTypes = map[string]numberType{
	"F32":  {4, func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) }},
	"F16":  {2, func(b []byte) float32 { return float16.Frombits(binary.LittleEndian.Uint16(b)).Float32() }},
	"BF16": {2, func(b []byte) float32 { return math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16) }},
}

// A tensor is read from its file on demand.
type tensor struct {
	numberType
	bytes *io.SectionReader
	count int
}

// find returns a tensor once it is known to have this shape and to lie within the file.
func (f *tensorFile) find(name string, shape ...int) (tensor, error) {
	e, found := f.entries[name]
	kind, supported := numberTypes[e.Type]
	start, end := e.Offsets[0], e.Offsets[1]
	count := int64(1)
	for _, n := range shape {
		count *= int64(n)
	}
	switch {
	case !found:
		return tensor{}, fmt.Errorf("it lacks the tensor %s", name)
	case !supported:
		return tensor{}, fmt.Errorf("%s is of type %q, and only F32, F16 and BF16 are supported", name, e.Type)
	case !slices.Equal(e.Shape, shape):
		return tensor{}, fmt.Errorf("%s has the shape %v, where config.json implies %v", name, e.Shape, shape)
	case start < 0 || end < start || end-start != count*int64(kind.size):
		return tensor{}, fmt.Errorf("the offsets of %s do not fit its shape", name)
	case end > f.values.Size():
		return tensor{}, fmt.Errorf("it is cut short, before the end of %s", name)
	default:
		return tensor{kind, io.NewSectionReader(f.values, start, end-start), int(count)}, nil
	}
}

// read fills values from the index first on. It grows and reuses a buffer of the caller's.
func (t tensor) read(values []float32, first int, buffer *[]byte) error {
	*buffer = resized(*buffer, len(values)*t.size)
	if _, err := t.bytes.ReadAt(*buffer, int64(first)*int64(t.size)); err != nil {
		return fmt.Errorf("reading the model's weights: %w", err)
	}
	for i := range values {
		values[i] = t.decode((*buffer)[i*t.size:])
	}
	return nil
}

// resized returns a slice of length n, in the memory of s if that is enough.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
