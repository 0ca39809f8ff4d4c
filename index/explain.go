package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
)

// explain accounts for the rank of the unit last scored.
func (s *scorer) explain(r ranked, score uint64) *catalog.Explanation {
	best := slices.Index(s.passages, slices.Max(s.passages))
	explanation := &catalog.Explanation{
		Score: rounded(r.score / point), Points: rounded(float64(score) / point),
		Reputation: rounded(r.boosted / float64(score)), Crowding: rounded(r.score / r.boosted),
	}
	var room [1]passageImpact
	for _, held := range s.found {
		inUnit, inPassages := held.impacts(held.detail, &room)
		shares := uint64(inUnit)
		if at := slices.IndexFunc(inPassages, func(in passageImpact) bool { return int(in.passage) == best }); at >= 0 {
			shares += passageShares * uint64(inPassages[at].impact)
		}
		explanation.Matches = append(explanation.Matches, catalog.MatchPoints{Kind: held.kind, Text: held.text, Points: rounded(float64(held.weight*shares) / point)})
	}
	slices.SortStableFunc(explanation.Matches, func(a, b catalog.MatchPoints) int { return cmp.Compare(b.Points, a.Points) })
	return explanation
}

func rounded(number float64) float64 { return math.Round(number*1e4) / 1e4 }
