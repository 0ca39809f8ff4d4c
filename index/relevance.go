package index

import "math"

// A calibration turns a score into the chance that a best result with that
// score is a right answer. It is a logistic model of the logarithms of the
// score and of a perfect match's, in points: a longer task has more words to
// match by accident.
type calibration struct {
	base, score, perfect float64
	// atLeastShare keeps the relevance from falling below the score's share of
	// a perfect match. A word or two can never score many points.
	atLeastShare bool
	// leastFit is the relevance below which a unit is no answer to a task.
	leastFit float64
}

// These were fitted on labelled tasks, many with their right answers removed.
var (
	keywordCalibration = calibration{base: -3.11, score: 2.79, perfect: -0.49, atLeastShare: true, leastFit: 0.2}
	blendedCalibration = calibration{base: -6.8, score: 2.87, perfect: -0.06, leastFit: 0.25}
)

// offset is the log-odds of a score of one point.
func (c calibration) offset(perfect uint64) float64 {
	return c.base + c.perfect*math.Log(max(1, float64(perfect)/point))
}

func (c calibration) relevance(score, perfect uint64) float64 {
	relevance := 1 / (1 + math.Exp(-c.offset(perfect)-c.score*math.Log(float64(score)/point)))
	if c.atLeastShare {
		return max(relevance, min(1, float64(score)/float64(perfect)))
	}
	return relevance
}

// leastScore is the lowest score whose relevance is leastFit.
func (c calibration) leastScore(perfect uint64) uint64 {
	least := point * math.Exp((math.Log(c.leastFit/(1-c.leastFit))-c.offset(perfect))/c.score)
	if c.atLeastShare {
		least = min(least, c.leastFit*float64(perfect))
	}
	return uint64(max(1, math.Ceil(least)))
}
