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
	shortestUnfinished = 3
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
	case len(word) >= shortestUnfinished && endsQuery:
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
	variant := make([]byte, 0, maxWord+1)
	try := func(head, middle, tail string) {
		variant = append(append(append(variant[:0], head...), middle...), tail...)
		if len(variant) >= shortestCorrection && voc.atMost[string(variant)] > 0 {
			words = append(words, string(variant))
		}
	}
	for at := range len(word) + 1 {
		head, tail := word[:at], word[at:]
		if len(tail) >= 2 {
			try(head, string([]byte{tail[1], tail[0]}), tail[2:])
		}
		if at == 0 && len(word) < shortestWithWrongStart {
			continue
		}
		for i := range len(letters) {
			if try(head, letters[i:i+1], tail); tail != "" {
				try(head, letters[i:i+1], tail[1:])
			}
		}
		if tail != "" {
			try(head, "", tail[1:])
		}
	}
	return words
}

// shorterForms returns the longest known beginnings of a word.
func (voc *vocabulary) shorterForms(word string) []string {
	var words []string
	for end := max(shortestCorrection, len(word)-longestEnding); end < len(word); end++ {
		if voc.atMost[word[:end]] > 0 {
			words = append(words, word[:end])
		}
	}
	return words
}
