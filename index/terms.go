package index

import (
	"cmp"
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
)

// A term is one reason for a unit to match a query: a word, a guess at a word,
// a name, an address or a meaning. All are scored alike.
type term struct {
	*postings
	weight uint64
	kind   catalog.MatchKind
	// text is the word as it is spelt, and stem as it is indexed.
	text, stem string
	// asked is the word of the query that it stands for.
	asked string
}

// A reading is a query's text as terms that some visible unit holds.
type reading struct {
	terms []term
	// units is how many are visible.
	units int
	// words is how many the text has, and perfect what a unit would score
	// that matched them all perfectly.
	words   int
	perfect uint64
	// oneSite says that the text names a site, all of whose entries are wanted.
	oneSite bool
	// addressOnly says that it is a known address, and has no other terms.
	addressOnly bool
	// blended says that meaning has a say, though no unit may be close.
	blended bool
}

// guessWeight is what a guess at an unknown word counts for.
const guessWeight = 0.6

func (v *view) read(query *Query, visible *selection) (*reading, error) {
	words := queryWords(query.Text)
	r := &reading{terms: make([]term, 0, len(words)+1), units: visible.units}
	guessed := 0
	for i, word := range words {
		p, holders, err := v.postingsOf(word.term, visible)
		if err != nil {
			return nil, err
		}
		weight := wholeWeight(word.emphasis() * rarity(holders, visible.units))
		switch spelling := cmp.Or(word.word(), word.term); {
		case holders > 0:
			r.terms = append(r.terms, term{p, weight, catalog.MatchedWord, spelling, word.term, spelling})
		case word.isNumber():
			continue // a word that nothing holds suggests a task that nobody can do; an amount does not
		case guessed < maxGuessedWords:
			guessed++
			if weight, err = v.addGuesses(r, words, i, weight, visible); err != nil {
				return nil, err
			}
		}
		r.words++
		r.perfect += weight * maxImpact * allShares
	}
	return r, v.addExactTerms(r, query, visible)
}

// addGuesses adds terms for a word that nothing holds. It returns the weight
// that the word has as the likeliest guess, or else the one it was given.
func (v *view) addGuesses(r *reading, words []queryWord, at int, weight uint64, visible *selection) (uint64, error) {
	word := words[at]
	guesses, err := v.guess(word.word(), at == len(words)-1, visible)
	for i, guess := range guesses {
		stem := stem(guess).term
		if slices.ContainsFunc(words, func(w queryWord) bool { return w.term == stem }) ||
			slices.ContainsFunc(r.terms, func(t term) bool { return t.stem == stem }) {
			continue
		}
		p, holders, err := v.postingsOf(stem, visible)
		if err != nil {
			return 0, err
		}
		if holders == 0 {
			continue
		}
		ifRight := word.emphasis() * rarity(holders, visible.units)
		if r.terms = append(r.terms, term{p, wholeWeight(guessWeight * ifRight), catalog.MatchedGuess, guess, stem, word.word()}); i == 0 {
			weight = wholeWeight(ifRight)
		}
	}
	return weight, err
}

func (r *reading) guesses() []catalog.Guess {
	var guesses []catalog.Guess
	for _, t := range r.terms {
		if t.kind == catalog.MatchedGuess {
			guesses = append(guesses, catalog.Guess{Word: t.asked, As: t.text})
		}
	}
	return guesses
}
