package embed

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/vouchdex/vouchdex/internal/embed/bert"
	"github.com/vouchdex/vouchdex/internal/embed/wordpiece"
)

const (
	// maxTextBytes bounds the reading of a text that yields few tokens, such as
	// one long word. Prose fills 512 tokens with 3 KB.
	maxTextBytes = 64 << 10
	// batchTokens is enough work to hide the fetching of the weights from memory.
	batchTokens = 128
)

// A local model runs in this process.
type local struct {
	name, id string
	recipe
	tokenizer *wordpiece.Tokenizer
	encoder   *bert.Encoder
	// weights is read as texts arrive. It closes when the model is collected.
	weights *os.File
}

func (m *local) Name() string { return m.name }
func (m *local) ID() string   { return m.id }

func (m *local) Embed(ctx context.Context, role Role, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for len(vectors) < len(texts) {
		batch, err := m.encoder.Encode(ctx, m.nextBatch(role, texts[len(vectors):]), m.pooling)
		if err != nil {
			return nil, err
		}
		for _, vector := range batch {
			if err := normalize(vector); err != nil {
				return nil, fmt.Errorf("%s is damaged: %w", weightsFile, err)
			}
		}
		vectors = append(vectors, batch...)
	}
	return vectors, nil
}

// nextBatch returns the tokens of the first few texts.
func (m *local) nextBatch(role Role, texts []string) (batch [][]int) {
	tokens := 0
	for _, text := range texts {
		ids := m.tokenize(role, text)
		batch = append(batch, ids)
		if tokens += len(ids); tokens >= batchTokens {
			break
		}
	}
	return batch
}

func (m *local) tokenize(role Role, text string) []int {
	text = m.prompts[role] + clip(text, maxTextBytes)
	if m.lowercase {
		text = strings.ToLower(text)
	}
	return m.tokenizer.Encode(text, m.maxTokens)
}
