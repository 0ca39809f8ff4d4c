package index

import (
	"cmp"
	"slices"
)

// A scorer gives the exact score of any one unit for a query.
type scorer struct {
	*reading
	gauge gauge
	// A unit with less than leastScore, or fewer than leastWords, is no hit.
	leastScore uint64
	leastWords int

	// These are about the unit last scored.
	passages []uint64
	found    []heldTerm
}

type heldTerm struct {
	*term
	at     int
	detail detail
}

func newScorer(r *reading, fitOnly bool) *scorer {
	calibration := keywordCalibration
	if r.blended {
		calibration = blendedCalibration
	}
	s := &scorer{reading: r, gauge: calibration.gauge(r.perfect, r.units), leastScore: 1, passages: make([]uint64, 0, 16), found: make([]heldTerm, 0, len(r.terms))}
	if fitOnly {
		s.leastScore = s.gauge.leastScore()
	}
	if fitOnly && !r.blended {
		// One shared word is no fit: who can order a cake cannot order a taxi.
		s.leastWords = min(2, r.words)
	}
	return s
}

func (s *scorer) score(unit slot) uint64 {
	// The details are far apart in memory. Finding them all before reading any
	// lets the processor fetch them side by side.
	found, count := s.found[:len(s.terms)], 0
	for i := range s.terms {
		at, one := s.terms[i].find(unit)
		found[count].term, found[count].at = &s.terms[i], at
		count += one
	}
	s.found = found[:count]
	if s.leastWords > 1 && s.holdsOneWord() {
		return 0
	}
	for i, held := range s.found {
		s.found[i].detail = held.details[held.at]
	}

	clear(s.passages)
	var whole, bestPassage uint64
	var room [1]passageImpact
	for _, held := range s.found {
		inUnit, inPassages := held.impacts(held.detail, &room)
		whole += held.weight * uint64(inUnit)
		for _, in := range inPassages {
			for len(s.passages) <= int(in.passage) {
				s.passages = append(s.passages, 0)
			}
			s.passages[in.passage] += held.weight * uint64(in.impact)
			bestPassage = max(bestPassage, s.passages[in.passage])
		}
	}
	return whole + passageShares*bestPassage
}

// holdsOneWord reports whether all that was found stands for one word of the query.
func (s *scorer) holdsOneWord() bool {
	return !slices.ContainsFunc(s.found, func(held heldTerm) bool { return held.asked == "" || held.asked != s.found[0].asked })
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
	matching := make([]int, 0, shownSkills)
	for number := 1; number < len(s.passages); number++ {
		if s.passages[number] > 0 {
			matching = append(matching, number)
		}
	}
	slices.SortStableFunc(matching, func(a, b int) int { return cmp.Compare(s.passages[b], s.passages[a]) })
	return matching[:min(len(matching), shownSkills)]
}
