package index

import (
	"math"
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
)

// A Meaning is a query's text as a model sees it.
type Meaning struct {
	// Model is the [Model.ID].
	Model  string
	Vector Vector
}

// Meaning is one more term of a query, whose impact in a passage is how close
// the two are. Working that out for every passage would be slow, so it is done
// for a shortlist: the best units by their words, and the nearest by their signs.
const (
	// meaningWeight is about that of three telling words.
	meaningWeight = 15
	// faintest is the closeness, from unrelated at 0 to identical at 1, at
	// which an impact begins.
	faintest = 0.05

	shortlistByWords = 200
	shortlistBySigns = 400
	// shortlistBySite leaves room for others beside a site's copies.
	shortlistBySite = 250
)

// blend adds a meaning to a query's terms, and reports whether it could.
func (v *view) blend(r *reading, meaning *Meaning, selected *selection) bool {
	model := v.embeddings.model
	if meaning == nil || r.addressOnly || meaning.Model != model.ID || len(meaning.Vector) != model.Dimensions {
		return false
	}
	nearest := v.nearestBySigns(meaning.Vector, selected)
	if len(nearest) == 0 {
		return false
	}
	m := measurer{view: v, query: meaning.Vector, length: meaning.Vector.length(), measured: map[slot]uint8{}}
	var closest uint8
	for _, s := range nearest {
		closest = max(closest, m.measure(s))
	}
	// A unit that still waits for its vectors is taken to be as close as the one
	// that its words put just ahead of it, so that it is found meanwhile.
	ahead := closest
	for _, u := range v.rank(newScorer(r, false), selected, shortlistByWords) {
		if v.vectors.of[u.slot] != nil {
			ahead = m.measure(u.slot)
		} else if ahead > 0 {
			m.postings.add(u.slot, ahead, []passageImpact{{impact: ahead}})
		}
	}
	if m.postings.sortFrom(0); len(m.postings.list) > 0 {
		r.terms = append(r.terms, term{postings: &m.postings, weight: wholeWeight(meaningWeight), kind: catalog.MatchedMeaning})
	}
	r.blended = true
	return true
}

// A measurer makes the postings of a meaning.
type measurer struct {
	view     *view
	query    Vector
	length   float64
	postings postings
	measured map[slot]uint8
}

// measure adds a unit that is close at all, and returns its impact.
func (m *measurer) measure(s slot) uint8 {
	best, done := m.measured[s]
	if done {
		return best
	}
	vectors, model := m.view.vectors.of[s], m.view.embeddings.model
	discount := passageDiscount(len(vectors.lengths))
	inPassages := make([]passageImpact, 0, 8)
	for number, length := range vectors.lengths {
		cosine := m.query.dot(vectors.values[number*model.Dimensions:]) / (m.length * float64(length))
		if impact := model.impact(cosine, discount); impact > 0 {
			inPassages, best = append(inPassages, passageImpact{passage: uint16(number), impact: impact}), max(best, impact)
		}
	}
	if m.measured[s] = best; best > 0 {
		// A skill far less close than the best is not one that matches.
		m.postings.add(s, best, slices.DeleteFunc(inPassages, func(in passageImpact) bool { return in.impact < best/2 }))
	}
	return best
}

func (m Model) impact(cosine, discount float64) uint8 {
	closeness := (cosine - m.Unrelated) / (1 - m.Unrelated)
	return uint8(math.Round(maxImpact * discount * min(1, max(0, closeness-faintest)/(1-faintest))))
}

// nearestBySigns returns the selected units that look closest to a vector.
func (v *view) nearestBySigns(query Vector, selected *selection) []slot {
	signs := query.appendSigns(nil)
	byDifferences := make([][]slot, 64*len(signs)+1)
	rest := v.vectors.signs
	for _, owner := range v.vectors.owners {
		// This is also the access check: selected holds only what the caller may see.
		if selected.Test(uint(owner.slot)) {
			differences := fewestDifferences(rest[:owner.words], signs)
			byDifferences[differences] = append(byDifferences[differences], owner.slot)
		}
		rest = rest[owner.words:]
	}
	var nearest []slot
	taken := map[site]int{}
	for _, equals := range byDifferences {
		// Slots depend on the order of writes, and keys do not.
		slices.SortFunc(equals, v.byKey)
		for _, s := range equals {
			site := v.units[s].site
			if taken[site]++; taken[site] <= shortlistBySite || selected.bulk != nil {
				nearest = append(nearest, s)
			}
			if len(nearest) == shortlistBySigns {
				return nearest
			}
		}
	}
	return nearest
}
