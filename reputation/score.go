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
	reports, prior := h.counting(), s.prior(h.Predecessor, now)
	agent := s.judge(s.gather(h.Subject, reports, now), prior)
	detail := catalog.OutcomesDetail{
		Estimate: agent.estimate(agent.evidence), Formula: Formula, AsOf: now.UTC(),
		Pools: describe(agent.pools), Skills: map[string]catalog.Estimate{}, Retractions: h.Retractions,
	}
	// A skill starts from the agent's mean and keeps its margin, so that neither
	// renaming a skill nor naming one in a report moves its score by itself.
	for skill, own := range bySkill(reports) {
		detail.Skills[skill] = s.judge(s.gather(h.Subject, own, now), agent.earned).estimate(agent.evidence)
	}
	detail.Explanation = explain(detail, circumstances{credit: agent.credit, prior: prior, voided: len(h.Reports) - len(reports)})
	return detail
}

// prior returns the mean that the successor of a listing starts from.
func (s Settings) prior(predecessor *History, now time.Time) float64 {
	if predecessor == nil {
		return priorMean
	}
	pools := s.gather(predecessor.Subject, predecessor.counting(), now)
	return min(priorMean, s.judge(pools, s.prior(predecessor.Predecessor, now)).earned)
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
