package reputation

import (
	"math"
	"slices"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
)

const (
	// voiceCap is the most days of reports that one voice counts for, and
	// cohortCap the most that a whole cohort does: no more than one voice.
	voiceCap  = 5
	cohortCap = 5
	// A cohort's weight grows with its age, and is whole at matureAge.
	matureAge = 300 * day
	// Cohorts younger than newcomerAge share one pool, so that domains bought
	// around the turn of a cohort do not get two. It counts as under one report.
	newcomerAge    = 2 * cohortLength
	newcomerFactor = 0.15
	// The free pool may count as freeCap, plus as much as all the others do.
	freeFactor = 0.5
	freeCap    = 0.5
	// usualDiscord is how far honest voices come to disagree by chance.
	usualDiscord = 0.15
)

// A window is one way of weighing reports by their age.
type window struct {
	halfLife  time.Duration
	cohortCap float64
	// The factors of the pools whose weight does not come from their age.
	anchor, newcomer, free float64
}

var (
	longWindow = window{halfLife: 365 * day, cohortCap: cohortCap, anchor: 2, newcomer: newcomerFactor, free: freeFactor}
	// The recent window can sink a score in days, so it hears only those who
	// have earned a say.
	recentWindow = window{halfLife: 7 * day, cohortCap: 0.6 * cohortCap, anchor: 1}
)

// terms returns the factor of a pool's voices, and the cap on them all before
// that factor.
func (w window) terms(p *pool) (factor, limit float64) {
	switch {
	case p.class == catalog.ClassAnchor:
		return w.anchor, math.Inf(1)
	case p.class == catalog.ClassFree:
		return w.free, math.Inf(1) // see hearFree
	case p.class != catalog.ClassDomain:
		return 0, 0
	case p.age < newcomerAge:
		return w.newcomer, w.cohortCap
	default:
		return min(float64(p.age)/float64(matureAge), 1), w.cohortCap
	}
}

// A weighedPool is a pool as one window sees it.
type weighedPool struct {
	*pool
	// raw is before any cap on the pool, and counted after.
	raw, counted tally
	// tallies has one for each voice, before the pool's factor.
	tallies []tally
}

func weigh(pools []*pool, w window) []weighedPool {
	weighed := make([]weighedPool, len(pools))
	for i, p := range pools {
		weighed[i].pool = p
		factor, limit := w.terms(p)
		if factor == 0 {
			continue
		}
		var total tally
		tallies := make([]tally, len(p.voices))
		for j, v := range p.voices {
			tallies[j] = v.weigh(w.halfLife)
			total = total.plus(tallies[j])
		}
		weighed[i] = weighedPool{p, total.times(factor), total.capped(limit).times(factor), tallies}
	}
	return weighed
}

func (v *voice) weigh(halfLife time.Duration) tally {
	var t tally
	for _, o := range v.days {
		t = t.plus(tally{1, o.successes / o.reports}.times(decay(o.age, halfLife)))
	}
	return t.capped(voiceCap)
}

// sum adds up what counts of the pools of some classes.
func sum(pools []weighedPool, classes ...catalog.ReporterClass) tally {
	var total tally
	for _, p := range pools {
		if slices.Contains(classes, p.class) {
			total = total.plus(p.counted)
		}
	}
	return total
}

// credit returns the share of the domains' mass that is believed.
//
// Honest voices see the same agent, so their rates differ only by chance. When
// some always succeed and others mostly fail, one side is lying. Nothing says
// which, so both count for less, and the score falls back towards a newcomer's.
// This is the design effect of a clustered sample.
func credit(pools []weighedPool) float64 {
	return 1 / (1 + max(discord(pools)-usualDiscord, 0)*sum(pools, catalog.ClassDomain).mass)
}

// discord estimates the share of the variance in outcomes that lies between
// voices. It does not grow with the number of honest ones.
func discord(pools []weighedPool) float64 {
	earned := sum(pools, catalog.ClassAnchor, catalog.ClassDomain)
	var between, weight float64
	for _, p := range pools {
		if p.class == catalog.ClassFree || p.raw.mass == 0 {
			continue
		}
		var uncapped tally
		for _, t := range p.tallies {
			uncapped = uncapped.plus(t)
		}
		for i, t := range p.tallies {
			// One day's reports cannot tell a habit from chance.
			if days := float64(len(p.voices[i].days)); days > 1 {
				w, rate := p.counted.mass*t.mass/uncapped.mass, t.rate()
				distance, chance := rate-earned.rate(), rate*(1-rate)/(days-1)
				between, weight = between+w*(distance*distance-chance), weight+w
			}
		}
	}
	mean := earned.mean(priorMean, priorWeight)
	return between / (weight + priorWeight) / (mean * (1 - mean))
}
