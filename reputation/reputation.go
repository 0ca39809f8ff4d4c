// Package reputation turns what the registry observed of an agent into a
// cautious estimate that a task sent to it now succeeds.
//
// It is all pure functions. Every input is explicit and can be written as JSON,
// so that anyone who holds the reports can recompute a score.
// docs/reputation.md gives the formula, and what it does not defend against.
package reputation

import (
	"math"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
)

const day = 24 * time.Hour

// The share of its relevance that a search result keeps with the worst
// outcomes, and with the worst availability.
const (
	outcomesFloor     = 0.6
	availabilityFloor = 0.5
)

// Unrated returns the reputation of an agent of which nothing has been observed.
func Unrated() catalog.Reputation {
	return Combine(Settings{}.Score(History{}, time.Time{}).Estimate, Uptime{}.Availability(time.Time{}))
}

// Combine returns the short form of a reputation, from the estimate for an
// agent or for one of its skills.
func Combine(outcomes catalog.Estimate, availability catalog.Availability) catalog.Reputation {
	return catalog.Reputation{
		Score:        round(outcomes.Score * availability.Value),
		Rating:       outcomes.Rating,
		Outcomes:     catalog.Outcomes{Score: outcomes.Score},
		Availability: availability,
	}
}

// Detail returns the full form of a reputation.
func Detail(outcomes catalog.OutcomesDetail, availability catalog.AvailabilityDetail) catalog.ReputationDetail {
	short := Combine(outcomes.Estimate, availability.Availability)
	return catalog.ReputationDetail{Score: short.Score, Rating: short.Rating, Outcomes: outcomes, Availability: availability}
}

// Multiplier returns what a search result's relevance is multiplied by, from
// 0.3 to 1. It takes the outcomes score of the matched skill, or of the agent,
// and the value of its availability.
func Multiplier(outcomes, availability float64) float64 {
	return (outcomesFloor + (1-outcomesFloor)*outcomes) * (availabilityFloor + (1-availabilityFloor)*availability)
}

// decay returns what is left after some time. Nothing grows before its time,
// as it otherwise would when two replicas' clocks differ.
func decay(elapsed, halfLife time.Duration) float64 {
	return math.Exp2(-float64(max(elapsed, 0)) / float64(halfLife))
}

// periods counts the whole periods from 1970 to a time.
func periods(t time.Time, period time.Duration) int64 { return t.Unix() / int64(period/time.Second) }

// periodStart is the inverse of periods.
func periodStart(n int64, period time.Duration) time.Time {
	return time.Unix(n*int64(period/time.Second), 0).UTC()
}

func round(x float64) float64 { return math.Round(x*1e4) / 1e4 }
