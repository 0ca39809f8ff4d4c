package simulation

import "math"

// A Method gives each of a world's agents a score from 0 to 1.
type Method func(*World) []float64

// PlainMean is the share of reports that are successes.
func PlainMean(w *World) []float64 { return smoothedMean(w, 0, math.Inf(1)) }

// Beta is the Beta reputation system, with a half-life of 90 days.
func Beta(w *World) []float64 { return smoothedMean(w, 2, 90) }

func smoothedMean(w *World, priorWeight, halfLife float64) []float64 {
	means := make([]average, len(w.Agents))
	for _, r := range w.Reports {
		means[r.Agent].add(r.value(), math.Exp2((r.Day-w.Days)/halfLife))
	}
	scores := make([]float64, len(means))
	for i, mean := range means {
		mean.add(0.5, priorWeight)
		scores[i] = mean.or(0.5)
	}
	return scores
}

// FairnessGoodness is the method of Kumar and others (2016). An agent's goodness
// is the mean of its ratings, each scaled by its rater's fairness, and a rater
// is fair as far as its ratings agree with goodness.
func FairnessGoodness(w *World) []float64 {
	const rounds = 20 // the error at least halves in each
	edges := ratings(w)
	fairness, goodness := make([]average, len(w.Reporters)), make([]average, len(w.Agents))
	for range rounds {
		clear(goodness)
		for _, e := range edges {
			goodness[e.agent].add(fairness[e.reporter].or(1)*e.rating.or(0), 1)
		}
		clear(fairness)
		for _, e := range edges {
			fairness[e.reporter].add(1-math.Abs(e.rating.or(0)-goodness[e.agent].or(0))/2, 1)
		}
	}
	scores := make([]float64, len(goodness))
	for i, g := range goodness {
		scores[i] = (g.or(0) + 1) / 2
	}
	return scores
}

// An edge is all that one reporter says of one agent, from -1 to 1.
type edge struct {
	reporter, agent int
	rating          average
}

func ratings(w *World) []edge {
	var edges []edge
	index := map[[2]int]int{}
	for _, r := range w.Reports {
		i, seen := index[[2]int{r.Reporter, r.Agent}]
		if !seen {
			i = len(edges)
			index[[2]int{r.Reporter, r.Agent}], edges = i, append(edges, edge{reporter: r.Reporter, agent: r.Agent})
		}
		edges[i].rating.add(2*r.value()-1, 1)
	}
	return edges
}

func (r Report) value() float64 {
	if r.Success {
		return 1
	}
	return 0
}

// An average is a weighted mean in the making.
type average struct{ sum, weight float64 }

func (a *average) add(value, weight float64) { a.sum, a.weight = a.sum+value*weight, a.weight+weight }

// or returns the mean, or a default when nothing was added.
func (a average) or(otherwise float64) float64 {
	if a.weight == 0 {
		return otherwise
	}
	return a.sum / a.weight
}
