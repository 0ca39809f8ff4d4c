package wordpiece

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxLiterals bounds the work for each character. BERT has five.
	maxLiterals = 256
	// maxID is far above the largest vocabulary, of half a million pieces.
	maxID = 1 << 24
)

// file is the part of tokenizer.json that decides the ids.
type file struct {
	Literals   []literal `json:"added_tokens"`
	Normalizer struct {
		Type         string `json:"type"`
		CleanText    bool   `json:"clean_text"`
		SplitChinese bool   `json:"handle_chinese_chars"`
		StripAccents *bool  `json:"strip_accents"`
		Lowercase    bool   `json:"lowercase"`
	} `json:"normalizer"`
	PreTokenizer struct {
		Type string `json:"type"`
	} `json:"pre_tokenizer"`
	Model struct {
		Type         string `json:"type"`
		Unknown      string `json:"unk_token"`
		Prefix       string `json:"continuing_subword_prefix"`
		MaxWordRunes int    `json:"max_input_chars_per_word"`
		// Vocabulary has another shape in other types of model.
		Vocabulary jsontext.Value `json:"vocab"`
	} `json:"model"`
}

// Parse reads a tokenizer.json.
func Parse(data []byte) (*Tokenizer, error) {
	var f file
	if err := json.Unmarshal(data, &f); err != nil {
		return nil, err
	}
	if err := f.checkSupported(); err != nil {
		return nil, err
	}
	t := &Tokenizer{
		continuations: map[string]int{},
		literals:      f.Literals,
		maxWordRunes:  f.Model.MaxWordRunes,
		splitChinese:  f.Normalizer.SplitChinese,
		stripAccents:  *cmp.Or(f.Normalizer.StripAccents, &f.Normalizer.Lowercase),
		lowercase:     f.Normalizer.Lowercase,
	}
	if err := json.Unmarshal(f.Model.Vocabulary, &t.starts); err != nil {
		return nil, fmt.Errorf("vocab: %w", err)
	}
	// Where two literals match, the longer wins.
	slices.SortFunc(t.literals, func(a, b literal) int { return len(b.Text) - len(a.Text) })
	ids := make([]int, 0, len(t.starts)+len(t.literals))
	for _, l := range t.literals {
		ids = append(ids, l.ID)
	}
	for piece, id := range t.starts {
		if rest, ok := strings.CutPrefix(piece, f.Model.Prefix); ok {
			t.continuations[rest] = id
		}
		ids = append(ids, id)
	}
	for _, needed := range []struct {
		piece string
		id    *int
	}{{"[CLS]", &t.first}, {"[SEP]", &t.last}, {f.Model.Unknown, &t.unknown}} {
		var ok bool
		if *needed.id, ok = t.starts[needed.piece]; !ok {
			return nil, fmt.Errorf("the vocabulary lacks %q", needed.piece)
		}
	}
	if slices.Min(ids) < 0 || slices.Max(ids) > maxID {
		return nil, fmt.Errorf("a token's id is not between 0 and %d", maxID)
	}
	t.size = slices.Max(ids) + 1
	return t, nil
}

func (f *file) checkSupported() error {
	switch {
	case f.Model.Type != "WordPiece":
		return fmt.Errorf("the tokenizer is of type %q, and only WordPiece is supported", f.Model.Type)
	case f.Normalizer.Type != "BertNormalizer" || !f.Normalizer.CleanText:
		return fmt.Errorf("the normalizer is %q, and only BertNormalizer with clean_text is supported", f.Normalizer.Type)
	case f.PreTokenizer.Type != "BertPreTokenizer":
		return fmt.Errorf("the pre-tokenizer is %q, and only BertPreTokenizer is supported", f.PreTokenizer.Type)
	case len(f.Literals) > maxLiterals:
		return fmt.Errorf("it has %d added tokens, and at most %d are supported", len(f.Literals), maxLiterals)
	}
	for _, l := range f.Literals {
		if l.Text == "" || l.Normalized || l.SingleWord {
			return fmt.Errorf("the added token %q is empty, normalized or single_word, which is not supported", l.Text)
		}
	}
	return nil
}
