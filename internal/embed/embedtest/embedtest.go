// Package embedtest makes a tiny BERT model, for tests that have no download.
//
// Its weights are random, so it knows no meanings: texts are close when they
// share words or letters.
package embedtest

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/internal/embed"
	"github.com/vouchdex/vouchdex/internal/embed/bert"
)

// The model's sizes.
const (
	Dimensions = 64
	MaxTokens  = 128
)

// Options vary the model. The zero value is a model that works.
type Options struct {
	// Seed chooses the weights, and so the ID.
	Seed uint64
	// Synonyms are groups of lower-case words. The words of a group are one
	// token, which lets a test find a text by a word that it does not contain.
	Synonyms [][]string
}

// Install puts a model named "tiny" in a data folder.
func Install(t testing.TB, dataDir string, options Options) embed.Model {
	t.Helper()
	model, err := embed.Install(t.Context(), dataDir, embed.Folder(Folder(t, options)))
	check(t, err)
	return model
}

// Folder writes a model's files to a temporary folder named "tiny", and returns its path.
func Folder(t testing.TB, options Options) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "tiny")
	check(t, os.Mkdir(dir, 0o700))
	pieces, size := vocabulary(options.Synonyms)
	config := bert.Config{
		Type: "bert", Activation: "gelu", Vocabulary: size, TokenTypes: 2, Positions: MaxTokens,
		Hidden: Dimensions, Intermediate: 2 * Dimensions, Layers: 2, Heads: 2, Epsilon: 1e-12,
	}
	for name, content := range map[string][]byte{
		"config.json":       encode(t, config),
		"tokenizer.json":    fmt.Appendf(nil, tokenizer, encode(t, pieces)),
		"model.safetensors": weights(t, config, options.Seed),
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	return dir
}

const tokenizer = `{
	"normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "lowercase": true},
	"pre_tokenizer": {"type": "BertPreTokenizer"},
	"model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": %s}
}`

func vocabulary(synonyms [][]string) (pieces map[string]int, size int) {
	groups := slices.Concat([][]string{{"[UNK]"}, {"[CLS]"}, {"[SEP]"}}, synonyms)
	for _, letter := range "abcdefghijklmnopqrstuvwxyz0123456789" {
		groups = append(groups, []string{string(letter)}, []string{"##" + string(letter)})
	}
	pieces = map[string]int{}
	for id, group := range groups {
		for _, piece := range group {
			pieces[piece] = id
		}
	}
	return pieces, len(groups)
}

type tensor struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// weights makes the words' embeddings large beside the rest, so that a token's
// state still says which token it is after the layers.
func weights(t testing.TB, c bert.Config, seed uint64) []byte {
	random, header := rand.New(rand.NewPCG(seed, 0)), map[string]tensor{}
	var data []byte
	add := func(name string, spread float64, shape ...int) {
		start, count, mean := len(data), 1, 0.0
		for _, n := range shape {
			count *= n
		}
		if strings.HasSuffix(name, "LayerNorm.weight") {
			mean = 1
		}
		for range count {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(mean+spread*random.NormFloat64())))
		}
		header[name] = tensor{"F32", shape, [2]int{start, len(data)}}
	}
	const small = 0.02
	withBias := func(name string, shape ...int) {
		add(name+".weight", small, shape...)
		add(name+".bias", small, shape[0])
	}
	add("embeddings.word_embeddings.weight", 1, c.Vocabulary, c.Hidden)
	add("embeddings.position_embeddings.weight", small, c.Positions, c.Hidden)
	add("embeddings.token_type_embeddings.weight", small, c.TokenTypes, c.Hidden)
	withBias("embeddings.LayerNorm", c.Hidden)
	for i := range c.Layers {
		layer := fmt.Sprintf("encoder.layer.%d.", i)
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			withBias(layer+"attention."+name, c.Hidden, c.Hidden)
		}
		withBias(layer+"attention.output.LayerNorm", c.Hidden)
		withBias(layer+"intermediate.dense", c.Intermediate, c.Hidden)
		withBias(layer+"output.dense", c.Hidden, c.Intermediate)
		withBias(layer+"output.LayerNorm", c.Hidden)
	}
	text := encode(t, header)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, data)
}

func encode[T any](t testing.TB, value T) []byte {
	data, err := json.Marshal(value, json.Deterministic(true))
	check(t, err)
	return data
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
