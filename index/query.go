package index

import (
	"slices"
	"strings"
)

// maxWords bounds the work of a query. A task of several paragraphs has fewer.
const maxWords = 256

// A queryWord is one of a query's distinct stems.
type queryWord struct {
	token
	times int
}

var (
	// askingWords are those with which people ask, and that say nothing of the task.
	askingWords = stemsOf("please thanks hi hello can will may might must want need like also just")
	// fillerWords say little of it, however rare they are in descriptions.
	fillerWords = stemsOf(`help assist tell know look try give show let provide kind possible able wonder interested hey really
		specific final first last next additional something anything thing way one us appreciate sure well include related`)
)

func stemsOf(words string) map[string]bool {
	stems := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		stems[stem(word).term] = true
	}
	return stems
}

// queryWords returns the words of a query that count. Stop words do only when
// there is nothing else, so that an agent called "Who" can be found.
func queryWords(text string) []queryWord {
	a := analyzers.Get().(*analyzer)
	defer analyzers.Put(a)
	words := make([]queryWord, 0, 16)
	var stopWords []queryWord
	for _, t := range a.tokens(text) {
		switch {
		case t.kind == stopWord || askingWords[t.term]:
			stopWords = addWord(stopWords, t)
		case t.kind != character:
			words = addWord(words, t)
		}
	}
	if len(words) == 0 {
		return stopWords
	}
	return words
}

func addWord(words []queryWord, t token) []queryWord {
	if at := slices.IndexFunc(words, func(w queryWord) bool { return w.term == t.term }); at >= 0 {
		words[at].times++
	} else if len(words) < maxWords {
		words = append(words, queryWord{t, 1})
	}
	return words
}

// isNumber is for an amount, a year or an id: more often the input to a task than its subject.
func (w queryWord) isNumber() bool { return strings.Trim(w.term, "0123456789") == "" }

// emphasis is how much a word matters to its query, whatever the catalog holds.
func (w queryWord) emphasis() float64 {
	const repeatSaturation = 0.7
	emphasis := float64(w.times) * (1 + repeatSaturation) / (float64(w.times) + repeatSaturation)
	switch {
	case fillerWords[w.term]:
		return 0.3 * emphasis
	case w.isNumber():
		return 0.5 * emphasis
	default:
		return emphasis
	}
}
