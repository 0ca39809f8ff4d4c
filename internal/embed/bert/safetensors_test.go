package bert

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
)

func pairFile(numberType, values string) []byte {
	header := fmt.Sprintf(`{"__metadata__": {"format": "pt"}, "bert.pair": {"dtype": %q, "shape": [2], "data_offsets": [0, %d]}}  `, numberType, len(values))
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+values...)
}

func findPair(file []byte) (tensor, error) {
	tensors, err := openTensors(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return tensor{}, err
	}
	return tensors.find("pair", 2)
}

func TestEachNumberTypeIsRead(t *testing.T) {
	for numberType, values := range map[string]string{"F32": "\x00\x00\xc0\x3f\x00\x00\x00\xc0", "F16": "\x00\x3e\x00\xc0", "BF16": "\xc0\x3f\x00\xc0"} {
		got := make([]float32, 2)
		pair, err := findPair(pairFile(numberType, values))
		if err == nil {
			err = pair.read(got, 0, new([]byte))
		}
		if err != nil || !slices.Equal(got, []float32{1.5, -2}) {
			t.Errorf("%s gives %v (%v)", numberType, got, err)
		}
	}
}

func FuzzATensorThatIsFoundCanBeRead(f *testing.F) {
	f.Add(pairFile("F16", "abcd"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if pair, err := findPair(file); err == nil {
			if err := pair.read(make([]float32, 2), 0, new([]byte)); err != nil {
				t.Error(err)
			}
		}
	})
}
