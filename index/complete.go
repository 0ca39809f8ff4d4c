package index

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Complete returns a text with its last word finished in the commonest ways
// among the units that some audiences may see.
func (ix *Index) Complete(text string, audiences []string, limit int) ([]string, error) {
	start := 0
	if at := strings.LastIndexFunc(text, func(r rune) bool { return !isWordRune(r) || isUnspaced(r) }); at >= 0 {
		_, size := utf8.DecodeRuneInString(text[at:])
		start = at + size
	}
	var words []string
	err := ix.reading(func(v *view) (err error) {
		words = v.vocabulary.startingWith(string(fold(norm.NFKC.String(text[start:]))))
		words, err = v.commonest(words, limit, v.selection(&Filter{Audiences: audiences}))
		return err
	})
	for i, word := range words {
		words[i] = text[:start] + word
	}
	return words, err
}
