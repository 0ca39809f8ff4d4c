package bert

import (
	"fmt"
	"slices"

	"github.com/vouchdex/vouchdex/internal/embed/kernel"
)

// Config is the part of a model's config.json that shapes the network.
type Config struct {
	Type         string  `json:"model_type"`
	Activation   string  `json:"hidden_act"`
	PositionType string  `json:"position_embedding_type,omitempty"`
	Vocabulary   int     `json:"vocab_size"`
	TokenTypes   int     `json:"type_vocab_size"`
	Positions    int     `json:"max_position_embeddings"`
	Hidden       int     `json:"hidden_size"`
	Intermediate int     `json:"intermediate_size"`
	Layers       int     `json:"num_hidden_layers"`
	Heads        int     `json:"num_attention_heads"`
	Epsilon      float32 `json:"layer_norm_eps"`
}

// maxSize is far above any real size, and keeps a product of two from overflowing.
const maxSize = 1 << 24

// Validate says why this package cannot run such a network, if it cannot.
func (c Config) Validate() error {
	sizes := []int{c.Vocabulary, c.TokenTypes, c.Positions, c.Hidden, c.Intermediate, c.Layers, c.Heads}
	switch {
	case c.Type != "bert":
		return fmt.Errorf(`model_type is %q, and only "bert" is supported`, c.Type)
	case c.Activation != "gelu":
		return fmt.Errorf(`hidden_act is %q, and only "gelu" is supported`, c.Activation)
	case c.PositionType != "" && c.PositionType != "absolute":
		return fmt.Errorf(`position_embedding_type is %q, and only "absolute" is supported`, c.PositionType)
	case slices.Min(sizes) < 1 || slices.Max(sizes) > maxSize || c.Epsilon <= 0:
		return fmt.Errorf("a size or layer_norm_eps is missing, not above 0, or above %d", maxSize)
	case c.Hidden%(c.Heads*kernel.TileColumns) != 0 || c.Intermediate%kernel.TileColumns != 0:
		return fmt.Errorf("intermediate_size, and hidden_size over num_attention_heads, must be multiples of %d", kernel.TileColumns)
	default:
		return nil
	}
}

func (c Config) headSize() int { return c.Hidden / c.Heads }
