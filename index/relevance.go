package index

import "math"

// A calibration turns a score into the chance that the best result with such a
// score is a right answer. It is a logistic model of the score and of what a
// perfect match would score, both in points and as logarithms: a longer task
// has more words that no description repeats.
type calibration struct{ base, score, perfect float64 }

// These were fitted on labelled tasks, half of which had their right answers removed.
var (
	keywordCalibration = calibration{base: -1, score: 3, perfect: -1.2}
	blendedCalibration = calibration{base: -5, score: 3, perfect: -0.6}
)

// leastFit is the relevance below which a unit is no answer to a task.
const leastFit = 0.25

// offset is the log-odds of a score of one point.
func (c calibration) offset(perfect uint64) float64 {
	return c.base + c.perfect*math.Log(float64(max(1, perfect))/point)
}

func (c calibration) relevance(score, perfect uint64) float64 {
	return 1 / (1 + math.Exp(-c.offset(perfect)-c.score*math.Log(float64(score)/point)))
}

// leastScore is the lowest score whose relevance is leastFit.
func (c calibration) leastScore(perfect uint64) uint64 {
	return uint64(math.Ceil(point * math.Exp((math.Log(leastFit/(1-leastFit))-c.offset(perfect))/c.score)))
}
