package index

import (
	"bytes"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/char/asciifolding"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"golang.org/x/text/unicode/norm"
)

// A token is a term, and how it came from the text.
type token struct {
	term string
	kind tokenKind
	// spelling is the marked term for the word as it is written, if it is one
	// to complete or to correct a slip to.
	spelling string
}

func (t token) word() string { return strings.TrimPrefix(t.spelling, spellingMark) }

type tokenKind uint8

const (
	// plain is a word, a part of an identifier, or two characters of an unspaced script.
	plain tokenKind = iota
	// joined is an identifier as a whole, beside its parts: "github" finds "GitHub".
	joined
	// character is one character of an unspaced run, beside its pairs.
	character
	// stopWord is a word too common to count, except in a name.
	stopWord
)

const (
	// maxWord is longer than any word; what goes on beyond it is data.
	maxWord = 64
	// maxRemembered bounds an analyzer's memory. The commonest words are back at once.
	maxRemembered = 1 << 16
)

// An analyzer turns text into tokens. It remembers words, as stemming is most
// of the work, and so is for one goroutine at a time.
type analyzer struct {
	remembered map[string][]token
	// These are reused from one call to the next.
	latest      []token
	frequencies map[string]weight
}

var analyzers = sync.Pool{New: func() any {
	return &analyzer{remembered: map[string][]token{}, frequencies: map[string]weight{}}
}}

// tokens returns those of a text. They are good until the next call.
func (a *analyzer) tokens(text string) []token {
	tokens := a.latest[:0]
	text = norm.NFKC.String(text)
	for text != "" {
		word, rest, unspaced := nextWord(text)
		switch {
		case unspaced:
			tokens = appendPairs(tokens, word)
		case word != "" && len(word) <= maxWord:
			tokens = append(tokens, a.tokensOf(word)...)
		}
		text = rest
	}
	a.latest = tokens
	return tokens
}

// count returns a passage's weighted length, and the weighted frequencies of
// its terms, which are good until the next call. It passes on the spellings of
// the words in its main text.
func (a *analyzer) count(p passage, isProfile bool, spelt func(string)) (frequencies map[string]weight, length weight) {
	clear(a.frequencies)
	for _, part := range p {
		for _, t := range a.tokens(part.text) {
			if t.kind == stopWord && (!isProfile || part.weight != nameWeight) {
				continue
			}
			if a.frequencies[t.term] = min(a.frequencies[t.term]+part.weight, maxFrequency); t.kind == plain {
				length += part.weight
			}
			if t.spelling != "" && part.weight >= exampleWeight {
				spelt(t.spelling)
			}
		}
	}
	return a.frequencies, length
}

func (a *analyzer) tokensOf(word string) []token {
	tokens, ok := a.remembered[word]
	if !ok {
		if len(a.remembered) == maxRemembered {
			clear(a.remembered)
		}
		tokens = wordTokens(word)
		a.remembered[strings.Clone(word)] = tokens
	}
	return tokens
}

func wordTokens(word string) []token {
	whole := stem(word)
	var tokens []token
	if parts := splitIdentifier(word); len(parts) > 1 {
		for _, part := range parts {
			if utf8.RuneCountInString(part) > 1 {
				tokens = append(tokens, stem(part))
			}
		}
	}
	if len(tokens) > 0 {
		whole.kind = joined
	}
	return append(tokens, whole)
}

var (
	folder    = asciifolding.New()
	stemmer   = en.NewEnglishStemmerFilter()
	stopWords = sync.OnceValue(func() analysis.TokenMap {
		words := analysis.NewTokenMap()
		_ = words.LoadBytes(en.EnglishStopWords) // reading from memory cannot fail
		return words
	})
)

// fold drops case and accents.
func fold(text string) []byte { return bytes.ToLower(folder.Filter([]byte(text))) }

// shortestSpelling is in bytes. Nobody needs help to type a shorter word.
const shortestSpelling = 3

func stem(word string) token {
	folded := fold(word)
	if stopWords()[string(folded)] {
		return token{term: string(folded), kind: stopWord}
	}
	var t token
	if len(folded) >= shortestSpelling && !bytes.ContainsAny(folded, "0123456789'") {
		t.spelling = spellingMark + string(folded)
	}
	t.term = string(stemmer.Filter(analysis.TokenStream{{Term: folded}})[0].Term)
	return t
}

// appendPairs appends each pair of neighbouring characters in a run, and each
// character, so that a word of one character can be found too.
func appendPairs(tokens []token, run string) []token {
	if utf8.RuneCountInString(run) == 1 {
		return append(tokens, token{term: run})
	}
	previous := -1
	for i, r := range run {
		end := i + utf8.RuneLen(r)
		if previous >= 0 {
			tokens = append(tokens, token{term: run[previous:end]})
		}
		tokens, previous = append(tokens, token{term: run[i:end], kind: character}), i
	}
	return tokens
}
