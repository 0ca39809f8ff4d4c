// Package wordpiece turns text into BERT's token ids, as Hugging Face's
// tokenizers library does. It reads no further into a text than the ids need.
package wordpiece

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Tokenizer is safe for concurrent use.
type Tokenizer struct {
	// starts has the pieces that begin a word, and continuations those that
	// follow, without their prefix.
	starts, continuations map[string]int
	// literals are tokens such as [SEP], which stand for themselves anywhere in a text.
	literals             []literal
	first, last, unknown int
	maxWordRunes         int
	size                 int

	splitChinese, stripAccents, lowercase bool
}

type literal struct {
	Text string `json:"content"`
	ID   int    `json:"id"`
	// The reference matches a token differently if either is set.
	Normalized bool `json:"normalized"`
	SingleWord bool `json:"single_word"`
}

// Size is one more than the highest id.
func (t *Tokenizer) Size() int { return t.size }

// Encode returns at most limit ids, counting the two that enclose every text.
func (t *Tokenizer) Encode(text string, limit int) []int {
	e := encoding{Tokenizer: t, ids: []int{t.first}}
	for text != "" && len(e.ids) < limit-1 {
		text = text[e.read(text):]
	}
	e.endWord()
	return append(e.ids[:min(len(e.ids), limit-1)], t.last)
}

// An encoding is a text part of the way through.
type encoding struct {
	*Tokenizer
	ids  []int
	word []byte
}

// read takes one literal or character from text, and returns its length.
func (e *encoding) read(text string) int {
	for _, l := range e.literals {
		if strings.HasPrefix(text, l.Text) {
			e.endWord()
			e.ids = append(e.ids, l.ID)
			return len(l.Text)
		}
	}
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case isDropped(r):
	case e.splitChinese && unicode.Is(chinese, r):
		e.endWord()
		e.normalize(text[:size])
		e.endWord()
	default:
		e.normalize(text[:size])
	}
	return size
}

func (e *encoding) normalize(character string) {
	if e.stripAccents {
		character = norm.NFD.String(character)
	}
	for _, r := range character {
		switch {
		case e.stripAccents && unicode.Is(unicode.Mn, r):
		case e.lowercase && r == 'İ': // the one letter whose lower case is two characters
			e.add('i')
			e.add('\u0307')
		case e.lowercase:
			e.add(unicode.ToLower(r))
		default:
			e.add(r)
		}
	}
}

func (e *encoding) add(r rune) {
	switch {
	case unicode.IsSpace(r):
		e.endWord()
	case unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r):
		e.endWord()
		e.word = utf8.AppendRune(e.word, r)
		e.endWord()
	default:
		e.word = utf8.AppendRune(e.word, r)
	}
}

// endWord spells the word with the longest pieces that fit, from the left. A
// word that cannot be spelt to its end is one unknown token.
func (e *encoding) endWord() {
	rest, before, pieces := e.word, len(e.ids), e.starts
	e.word = e.word[:0]
	if utf8.RuneCount(rest) > e.maxWordRunes {
		e.ids = append(e.ids, e.unknown)
		return
	}
	for len(rest) > 0 {
		id, size := longestPiece(pieces, rest)
		if size == 0 {
			e.ids = append(e.ids[:before], e.unknown)
			return
		}
		e.ids, rest, pieces = append(e.ids, id), rest[size:], e.continuations
	}
}

func longestPiece(pieces map[string]int, word []byte) (id, size int) {
	for size = len(word); size > 0; size-- {
		if id, ok := pieces[string(word[:size])]; ok {
			return id, size
		}
	}
	return 0, 0
}

func isDropped(r rune) bool {
	return r != '\t' && r != '\n' && r != '\r' && (r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co))
}

// chinese has the ideographs that are each a word. The ranges are the
// reference's, which differ a little from Unicode's blocks.
var chinese = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x3400, Hi: 0x4DBF, Stride: 1}, {Lo: 0x4E00, Hi: 0x9FFF, Stride: 1}, {Lo: 0xF900, Hi: 0xFAFF, Stride: 1}},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1}, {Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1}, {Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}
