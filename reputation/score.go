package reputation

import (
	"slices"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
)

// A Report is an accepted report, as far as a score depends on it.
type Report struct {
	Reporter
	Success    bool      `json:"success"`
	Skill      string    `json:"skill,omitempty"`
	ReceivedAt time.Time `json:"received_at"`
}

// A History is all that an agent's score depends on, besides the settings and
// the time.
type History struct {
	Subject
	// Reports are those neither retracted nor replaced, in any order.
	Reports []Report `json:"reports"`
	// Retractions is shown, and changes no score.
	Retractions int `json:"retractions,omitzero"`
	// SuccessesFrom is when the agent may have changed hands. Earlier successes
	// stop counting, and earlier failures stay.
	SuccessesFrom time.Time `json:"successes_from,omitzero"`
	// Predecessor is a withdrawn or dead listing with the same endpoint, key or
	// owner. It can lower the score and never raise it, and so can its own.
	Predecessor *History `json:"predecessor,omitzero"`
}

// counting returns the reports that count.
func (h History) counting() []Report {
	if h.SuccessesFrom.IsZero() {
		return h.Reports
	}
	return slices.DeleteFunc(slices.Clone(h.Reports), func(r Report) bool { return r.Success && r.ReceivedAt.Before(h.SuccessesFrom) })
}

// Score rates an agent and each skill that has reports, in time linear in the
// number of reports.
func (s Settings) Score(h History, now time.Time) catalog.OutcomesDetail {
	reports := h.counting()
	all := jury{s.gather(h.Subject, reports, now), s.OpenCap, now}
	inherited := s.inherited(h.Predecessor, now)
	detail := catalog.OutcomesDetail{
		Estimate: all.estimate(min(all.prior(), inherited)),
		Formula:  Formula, AsOf: now.UTC(), Pools: all.describe(), Retractions: h.Retractions,
		Skills: map[string]catalog.Estimate{},
	}
	for skill, own := range bySkill(reports) {
		detail.Skills[skill] = jury{s.gather(h.Subject, own, now), s.OpenCap, now}.estimate(detail.Mean)
	}
	detail.Explanation = explain(detail, len(h.Reports)-len(reports), inherited < all.prior())
	return detail
}

// inherited returns the lowest prior among a line of predecessors.
func (s Settings) inherited(h *History, now time.Time) float64 {
	prior := priorMean
	for ; h != nil; h = h.Predecessor {
		prior = min(prior, jury{s.gather(h.Subject, h.counting(), now), s.OpenCap, now}.prior())
	}
	return prior
}

func bySkill(reports []Report) map[string][]Report {
	skills := map[string][]Report{}
	for _, r := range reports {
		if r.Skill != "" {
			skills[r.Skill] = append(skills[r.Skill], r)
		}
	}
	return skills
}
