package index

import (
	"cmp"
	"slices"
	"strings"
)

// maxTerms bounds the work of a query. A task of several paragraphs has fewer.
const maxTerms = 256

// A term is one of a query's, with what the index knows of it.
type term struct {
	*postings
	rarity uint32
}

// askingWords are the stems with which people ask, and that say nothing of the task.
var askingWords = strings.Fields("pleas thank hi hello can will may might must want need like also just")

// queryTerms returns the distinct terms of a query. Stop words count only when
// there is nothing else, so that an agent called "Who" can be found.
func queryTerms(text string) []string {
	a := analyzers.Get().(*analyzer)
	defer analyzers.Put(a)
	var terms, stopWords []string
	for _, t := range a.analyze(make([]token, 0, 32), text) {
		switch {
		case t.kind == stopWord || slices.Contains(askingWords, t.term):
			if !slices.Contains(stopWords, t.term) {
				stopWords = append(stopWords, t.term)
			}
		case (t.kind == plain || t.kind == joined) && len(terms) < maxTerms && !slices.Contains(terms, t.term):
			terms = append(terms, t.term)
		}
	}
	if len(terms) == 0 {
		return stopWords
	}
	return terms
}

func (v *view) lookUp(text string) ([]term, error) {
	words, typical := queryTerms(text), v.typical()
	terms := make([]term, 0, len(words))
	for _, word := range words {
		p, err := v.postingsOf(word, typical)
		if err != nil {
			return nil, err
		}
		// A word that nothing holds suggests a task that nobody can do. An amount does not.
		if p.holders > 0 || strings.Trim(word, "0123456789") != "" {
			terms = append(terms, term{p, rarity(p.holders, v.count)})
		}
	}
	return terms, nil
}

// A scorer gives the exact score of any one unit for a query.
type scorer struct {
	// terms are those that some unit holds.
	terms []term
	// highest is the score of a perfect match, were there one for every term.
	highest uint32
	// A unit with less than leastScore, or fewer than leastTerms, is no hit.
	leastScore uint32
	leastTerms int
	// passages are the scores of the passages of the unit last scored.
	passages []uint32
	found    []occurrence
}

func newScorer(terms []term, fitOnly bool) *scorer {
	s := &scorer{leastScore: 1}
	for _, t := range terms {
		s.highest += 2 * maxImpact * t.rarity
	}
	if fitOnly {
		s.leastScore = max(1, uint32(fitShare(len(terms))*float64(s.highest)))
		// One shared word is no fit: who can order a cake cannot order a taxi.
		s.leastTerms = min(2, len(terms))
	}
	s.terms = slices.DeleteFunc(terms, func(t term) bool { return t.holders == 0 })
	return s
}

func (s *scorer) score(unit slot) uint32 {
	// The details are far apart in memory. Finding them all before reading any
	// lets the processor fetch them side by side.
	s.found = s.found[:0]
	for i := range s.terms {
		if at, ok := s.terms[i].find(unit); ok {
			s.found = append(s.found, occurrence{term: &s.terms[i], at: at})
		}
	}
	if len(s.found) < s.leastTerms {
		return 0
	}
	var whole uint32
	for i := range s.found {
		o := &s.found[i]
		o.detail = o.term.details[o.at]
		whole += o.term.rarity * uint32(o.impact)
	}

	s.passages = s.passages[:0]
	var bestPassage uint32
	for _, o := range s.found {
		bestPassage = max(bestPassage, s.addTo(o.passage, o.term.rarity*uint32(o.inFirst)))
		for next, last := o.more, o.more == 0; !last; next++ {
			in := o.term.inPassages[next]
			bestPassage, last = max(bestPassage, s.addTo(in.passage, o.term.rarity*uint32(in.impact))), in.last
		}
	}
	return whole + bestPassage
}

// An occurrence is a term of the query in the unit being scored.
type occurrence struct {
	term *term
	at   int
	detail
}

// addTo adds to a passage's score, and returns that.
func (s *scorer) addTo(passage uint16, score uint32) uint32 {
	for len(s.passages) <= int(passage) {
		s.passages = append(s.passages, 0)
	}
	s.passages[passage] += score
	return s.passages[passage]
}

// bestSkill returns the passage number of the best matching skill of the unit
// last scored, or 0 if none matches.
func (s *scorer) bestSkill() (best int) {
	for number := 1; number < len(s.passages); number++ {
		if s.passages[number] > 0 && (best == 0 || s.passages[number] > s.passages[best]) {
			best = number
		}
	}
	return best
}

// bestSkills is bestSkill for as many skills as a result shows.
func (s *scorer) bestSkills() []int {
	var matching []int
	for number := 1; number < len(s.passages); number++ {
		if s.passages[number] > 0 {
			matching = append(matching, number)
		}
	}
	slices.SortStableFunc(matching, func(a, b int) int { return cmp.Compare(s.passages[b], s.passages[a]) })
	return matching[:min(len(matching), shownSkills)]
}
