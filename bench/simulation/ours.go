package simulation

import (
	"slices"
	"time"

	"github.com/vouchdex/vouchdex/reputation"
)

// Ours is the registry's score under its default settings.
func Ours(w *World) []float64 { return w.score(reputation.Settings{}) }

// OursAnchored is the registry's score with 30 anchors and an open_cap of 8.
func OursAnchored(w *World) []float64 {
	return w.score(reputation.Settings{Anchors: w.anchors(), OpenCap: new(8.0)})
}

func (w *World) score(settings reputation.Settings) []float64 {
	scores := make([]float64, len(w.Agents))
	for i, history := range w.histories() {
		scores[i] = settings.Score(history, w.now()).Score
	}
	return scores
}

// opening is day 0, the first instant of a cohort.
var opening = reputation.CohortOf(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)).Opened()

func timeOf(day float64) time.Time { return opening.Add(time.Duration(day * 24 * float64(time.Hour))) }

// now returns the time at which the world is scored.
func (w *World) now() time.Time { return timeOf(w.Days) }

// histories returns what the registry would have stored of each agent.
func (w *World) histories() []reputation.History {
	reporters := w.identify()
	histories := make([]reputation.History, len(w.Agents))
	for i, agent := range w.Agents {
		histories[i].Domain = agent.Domain
		if agent.Predecessor >= 0 {
			histories[i].Predecessor = &histories[agent.Predecessor]
		}
	}
	for _, r := range w.Reports {
		h := &histories[r.Agent]
		h.Reports = append(h.Reports, reputation.Report{Reporter: reporters[r.Reporter], Success: r.Success, ReceivedAt: timeOf(r.Day)})
	}
	return histories
}

// identify puts each reporter in the cohort of its operator's first report.
func (w *World) identify() []reputation.Reporter {
	first := slices.Repeat([]float64{w.Days}, len(w.Reporters))
	for _, r := range w.Reports {
		first[r.Reporter] = min(first[r.Reporter], r.Day)
	}
	reporters, arrivals := make([]reputation.Reporter, len(w.Reporters)), map[string]float64{}
	for i, did := range w.Reporters {
		reporters[i], _ = reputation.Identify(did) // the world makes only well-formed DIDs
		if arrival, seen := arrivals[reporters[i].Voice]; !seen || first[i] < arrival {
			arrivals[reporters[i].Voice] = first[i]
		}
	}
	for i, r := range reporters {
		reporters[i].Cohort = reputation.CohortOf(timeOf(arrivals[r.Voice]))
	}
	return reporters
}
