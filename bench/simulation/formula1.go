package simulation

import (
	"math"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/reputation"
)

// Formula1 is the baseline that the registry's formula has to beat: the same
// voices and cohorts under fixed caps, and the lower of a slow and a fast mean.
func Formula1(w *World) []float64 {
	reporters, testimonies := w.identify(), make([]testimony, len(w.Agents))
	for i := range testimonies {
		testimonies[i] = testimony{}
	}
	for _, r := range w.Reports {
		if reporter := reporters[r.Reporter]; reporter.Voice != w.Agents[r.Agent].Domain {
			testimonies[r.Agent].add(reporter, r)
		}
	}
	scores := make([]float64, len(w.Agents))
	for i, agent := range w.Agents {
		t := testimonies[i]
		prior := min(0.7, t.weigh(w, 730, false).towards(0.7))
		if agent.Predecessor >= 0 {
			prior = min(prior, testimonies[agent.Predecessor].weigh(w, 730, false).towards(0.7))
		}
		slow := t.weigh(w, 90, false)
		mean := min(slow.towards(prior), t.weigh(w, 14, true).towards(slow.towards(prior)))
		// Rounding hides the order in which the maps were summed.
		scores[i] = math.Round(1e4*max(0, mean-math.Sqrt(mean*(1-mean)/(slow.weight+3)))) / 1e4
	}
	return scores
}

// A testimony is one agent's reports, by cohort, voice and day.
type testimony map[reputation.Cohort]map[string]map[int]average

// freeCohort stands for the pool of keys.
const freeCohort reputation.Cohort = 0

func (t testimony) add(by reputation.Reporter, r Report) {
	if by.Class == catalog.ClassFree {
		by.Cohort = freeCohort
	}
	if t[by.Cohort] == nil {
		t[by.Cohort] = map[string]map[int]average{}
	}
	if t[by.Cohort][by.Voice] == nil {
		t[by.Cohort][by.Voice] = map[int]average{}
	}
	day := t[by.Cohort][by.Voice][int(r.Day)]
	day.add(r.value(), 1)
	t[by.Cohort][by.Voice][int(r.Day)] = day
}

func (t testimony) weigh(w *World, halfLife float64, fast bool) (total average) {
	for cohort, voices := range t {
		factor, limit := min(max(w.now().Sub(cohort.Opened()).Hours()/24/90, 0.25), 1), 2.0
		switch {
		case cohort == freeCohort && fast:
			continue
		case cohort == freeCohort:
			factor = 0.25
		case fast:
			limit = 1
		}
		var pool average
		for _, days := range voices {
			var voice average
			for day, reports := range days {
				voice.add(reports.or(0), math.Exp2((float64(day)+0.5-w.Days)/halfLife))
			}
			pool.add(voice.or(0), min(voice.weight, 2))
		}
		total.add(pool.or(0), factor*min(pool.weight, limit))
	}
	return total
}

// towards returns the mean after two more reports at a prior.
func (a average) towards(prior float64) float64 { return (a.sum + 2*prior) / (a.weight + 2) }
