// Package reputation turns what the registry observed of an agent into a
// cautious estimate that a task sent to it now succeeds. It is all pure functions.
package reputation

import (
	"math"

	"github.com/vouchdex/vouchdex/catalog"
)

const (
	// priorMean is the success rate assumed of an agent that nobody has
	// reported on, and priorWeight how many reports that assumption is worth.
	priorMean   = 0.7
	priorWeight = 2
	// unknownAvailability is assumed of an agent that has not been probed.
	unknownAvailability = 0.9
)

// Unrated returns the reputation of an agent of which nothing has been observed:
// the assumed success rate, less one standard deviation.
func Unrated() catalog.Reputation {
	outcomes := priorMean - math.Sqrt(priorMean*(1-priorMean)/(priorWeight+1))
	return catalog.Reputation{
		Score:        round(outcomes * unknownAvailability),
		Rating:       catalog.Unrated,
		Outcomes:     catalog.Outcomes{Score: round(outcomes)},
		Availability: catalog.Availability{Value: unknownAvailability, State: catalog.StateUnknown},
	}
}

func round(x float64) float64 { return math.Round(x*1e4) / 1e4 }
