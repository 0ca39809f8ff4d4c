package reputation

import (
	"math"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
)

// Formula is the version of the formula. It rises with any change that can
// move a score.
const Formula = 1

const (
	priorMean     = 0.7
	priorWeight   = 2
	ratedEvidence = 3
	z90           = 1.645
)

type jury struct {
	pools   []*pool
	openCap *float64
	now     time.Time
}

type tally struct{ mass, successes float64 }

func (t tally) mean(prior float64) float64 {
	return (t.successes + priorWeight*prior) / (t.mass + priorWeight)
}

func (j jury) weigh(halfLife time.Duration, recent bool) (total tally, pools []catalog.Pool) {
	var open float64
	for _, p := range j.pools {
		factor, limit := 0.0, 0.0
		switch p.class {
		case catalog.ClassAnchor:
			factor, limit = 2, math.Inf(1)
		case catalog.ClassDomain:
			factor = min(max(float64(j.now.Sub(p.cohort.Opened()))/float64(90*day), 0.25), 1)
			limit = 2 * factor
			if recent {
				limit = factor
			}
		case catalog.ClassFree:
			if !recent {
				factor, limit = 0.25, 0.5
			}
		}
		var t tally
		for _, v := range p.voices {
			var n, s float64
			for _, o := range v.days {
				w := decay(o.age, halfLife)
				n, s = n+w, s+w*o.successes/o.reports
			}
			if n > 0 {
				t.mass += min(n, 2) * factor
				t.successes += min(n, 2) * factor * s / n
			}
		}
		d := catalog.Pool{Class: p.class, Reports: p.reports, Voices: len(p.voices), Mass: t.mass, Counted: min(t.mass, limit)}
		if t.mass > 0 {
			d.Mean = t.successes / t.mass
		}
		if p.class == catalog.ClassDomain {
			d.Since = p.cohort.Opened()
		}
		if p.class != catalog.ClassAnchor {
			open += d.Counted
		}
		pools = append(pools, d)
	}
	for i := range pools {
		p := &pools[i]
		if p.Class != catalog.ClassAnchor && j.openCap != nil && open > *j.openCap {
			p.Counted *= *j.openCap / open
		}
		total.mass += p.Counted
		total.successes += p.Counted * p.Mean
	}
	return total, pools
}

func (j jury) prior() float64 {
	t, _ := j.weigh(730*day, false)
	return min(priorMean, t.mean(priorMean))
}

func (j jury) describe() []catalog.Pool {
	_, pools := j.weigh(90*day, false)
	for i := range pools {
		p := &pools[i]
		p.Mass, p.Counted, p.Mean = round(p.Mass), round(p.Counted), round(p.Mean)
	}
	return pools
}

func (j jury) estimate(prior float64) catalog.Estimate {
	long, _ := j.weigh(90*day, false)
	recent, _ := j.weigh(14*day, true)
	e := catalog.Estimate{Mean: long.mean(prior), Window: catalog.WindowLong, Rating: catalog.Rated, Evidence: round(long.mass)}
	if mean := recent.mean(e.Mean); round(mean) < round(e.Mean) {
		e.Mean, e.Window = mean, catalog.WindowRecent
	}
	for _, p := range j.pools {
		e.Reports += p.reports
	}
	if long.mass == 0 {
		e.Rating = catalog.Unrated
	} else if long.mass < ratedEvidence {
		e.Rating = catalog.Provisional
	}
	sd := math.Sqrt(e.Mean * (1 - e.Mean) / (long.mass + priorWeight + 1))
	e.Score, e.Interval = round(max(e.Mean-sd, 0)), [2]float64{round(max(e.Mean-z90*sd, 0)), round(min(e.Mean+z90*sd, 1))}
	e.Mean = round(e.Mean)
	return e
}
