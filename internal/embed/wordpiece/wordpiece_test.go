package wordpiece

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var pieces = strings.Fields("[UNK] [CLS] [SEP] un unaff ##able ##ord ##a cafe Café , $ 天 a")

func tokenizerFile(lowercase bool) []byte {
	var vocabulary []string
	for id, piece := range pieces {
		vocabulary = append(vocabulary, fmt.Sprintf("%q: %d", piece, id))
	}
	return fmt.Appendf(nil, `{
		"added_tokens": [{"id": 2, "content": "[SEP]"}],
		"normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "strip_accents": null, "lowercase": %t},
		"pre_tokenizer": {"type": "BertPreTokenizer"},
		"model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 12, "vocab": {%s}}
	}`, lowercase, strings.Join(vocabulary, ","))
}

func TestEncode(t *testing.T) {
	for _, c := range []struct {
		text, want string
		cased      bool
	}{
		{text: "Unaffordable unable", want: "unaff ##ord ##able un ##able"},
		{text: "CAFÉ,cafe\u0301$", want: "cafe , cafe $"},
		{text: "Café cafe CAFE", want: "Café cafe [UNK]", cased: true},
		{text: "unablex a", want: "[UNK] a"},
		{text: "a天气a", want: "a 天 [UNK] a"},
		{text: "u\x00n\u200B\xffable\u00A0a", want: "un ##able a"},
		{text: "a[SEP]a", want: "a [SEP] a"},
		{text: strings.Repeat("a", 13), want: "[UNK]"},
		{text: "a a a a unaffordable", want: "a a a a unaff ##ord"},
	} {
		tokenizer, err := Parse(tokenizerFile(!c.cased))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, id := range tokenizer.Encode(c.text, 8) {
			got = append(got, pieces[id])
		}
		if want := strings.Fields("[CLS] " + c.want + " [SEP]"); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", c.text, got, want)
		}
	}
}

func FuzzParseAndEncode(f *testing.F) {
	f.Add(tokenizerFile(true), "Unaffordable café, 天[SEP]\xff")
	f.Fuzz(func(t *testing.T, file []byte, text string) {
		tokenizer, err := Parse(file)
		if err != nil {
			return
		}
		if ids := tokenizer.Encode(text, 8); len(ids) < 2 || len(ids) > 8 || slices.Min(ids) < 0 || slices.Max(ids) >= tokenizer.Size() {
			t.Errorf("got %v from a vocabulary of %d", ids, tokenizer.Size())
		}
	})
}
