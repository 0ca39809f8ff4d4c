package index

import "math"

// A calibration turns a score into the chance that a best result with that
// score is a right answer. It is a logistic model of three logarithms: of the
// score, of a perfect match's, and of the number of units. A longer task and a
// larger catalog both have more that matches by accident.
type calibration struct {
	base, score, perfect, units float64
	// atLeastShare keeps the relevance from falling below the score's share of
	// a perfect match. A word or two can never score many points.
	atLeastShare bool
}

// These were fitted on labelled tasks, many with their right answers removed,
// in catalogs of up to largestFitted units.
var (
	keywordCalibration = calibration{base: -0.39, score: 2.76, perfect: -0.73, units: -0.28, atLeastShare: true}
	blendedCalibration = calibration{base: -4.28, score: 2.95, perfect: -0.28, units: -0.32}
)

const (
	largestFitted = 2000
	// leastFit is the relevance below which a unit is no answer to a task.
	leastFit = 0.3
)

// A gauge is a calibration for one query.
type gauge struct {
	// offset is the log-odds of a score of one point.
	offset, slope float64
	// perfect is what shares are taken of. It is infinite where they do not count.
	perfect float64
}

func (c calibration) gauge(perfect uint64, units int) gauge {
	g := gauge{slope: c.score, perfect: math.Inf(1)}
	g.offset = c.base + c.perfect*math.Log(max(1, float64(perfect)/point)) + c.units*math.Log(float64(min(max(1, units), largestFitted)))
	if c.atLeastShare {
		g.perfect = float64(perfect)
	}
	return g
}

func (g gauge) relevance(score uint64) float64 {
	chance := 1 / (1 + math.Exp(-g.offset-g.slope*math.Log(float64(score)/point)))
	return max(chance, min(1, float64(score)/g.perfect))
}

// leastScore is the lowest score whose relevance is leastFit.
func (g gauge) leastScore() uint64 {
	byChance := point * math.Exp((math.Log(leastFit/(1-leastFit))-g.offset)/g.slope)
	return uint64(max(1, math.Ceil(min(byChance, leastFit*g.perfect))))
}
