package index

import "strings"

// A word that no visible unit holds may be mistyped, unfinished, or a longer
// form of one that is held.
const (
	// maxGuessedWords bounds the work of a query in another language.
	maxGuessedWords = 16
	maxGuesses      = 2

	// These are lengths in bytes. A short word is one slip away from too many others.
	shortestGuessed    = 4
	shortestCorrection = 5
	// A slip in the first letter is rare, and looked for only in a long word.
	shortestWithWrongStart = 7
	// longestEnding is what a longer form may add, as in "crypto-graphy".
	longestEnding = 6
)

// guess returns the known words that an unknown one is likeliest to stand for.
func (v *view) guess(word string, endsQuery bool, visible *selection) ([]string, error) {
	var kinds []func(string) []string
	switch voc := &v.vocabulary; {
	case len(word) >= shortestGuessed:
		kinds = append(kinds, voc.oneSlipFrom, voc.startingWith, voc.shorterForms)
	case endsQuery:
		kinds = append(kinds, voc.startingWith)
	}
	for _, candidates := range kinds {
		if guesses, err := v.commonest(candidates(word), maxGuesses, visible); err != nil || len(guesses) > 0 {
			return guesses, err
		}
	}
	return nil, nil
}

// oneSlipFrom returns the words that differ from one by a letter added, dropped
// or changed, or by two letters swapped.
func (voc *vocabulary) oneSlipFrom(word string) []string {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	if strings.Trim(word, letters) != "" {
		return nil
	}
	var words []string
	try := func(variant []byte) {
		if len(variant) >= shortestCorrection && voc.has(variant) {
			words = append(words, string(variant))
		}
	}
	tryEachLetter := func(variant []byte, at int) {
		for i := range len(letters) {
			variant[at] = letters[i]
			try(variant)
		}
	}
	room := make([]byte, len(word)+1)
	for at := range len(word) + 1 {
		head, tail := room[:copy(room, word[:at])], word[at:]
		if len(tail) >= 2 {
			try(append(append(head, tail[1], tail[0]), tail[2:]...))
		}
		if at == 0 && len(word) < shortestWithWrongStart {
			continue
		}
		tryEachLetter(append(append(head, 0), tail...), at)
		if tail != "" {
			tryEachLetter(append(head, tail...), at)
			try(append(head, tail[1:]...))
		}
	}
	return words
}

// shorterForms returns the known beginnings of a word.
func (voc *vocabulary) shorterForms(word string) []string {
	var words []string
	for end := max(shortestCorrection, len(word)-longestEnding); end < len(word); end++ {
		if voc.has([]byte(word[:end])) {
			words = append(words, word[:end])
		}
	}
	return words
}
