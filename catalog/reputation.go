package catalog

// Reputation is what the registry saw an agent do.
type Reputation struct {
	// Score is Outcomes.Score × Availability.Value: a cautious estimate that a
	// task sent now succeeds.
	Score        float64      `json:"score"`
	Rating       Rating       `json:"rating"`
	Outcomes     Outcomes     `json:"outcomes"`
	Availability Availability `json:"availability"`
}

// Rating says how much evidence stands behind a score.
type Rating string

// The ratings, from no evidence to enough.
const (
	Unrated     Rating = "unrated"
	Provisional Rating = "provisional"
	Rated       Rating = "rated"
)

// Outcomes is how an agent's tasks went.
type Outcomes struct {
	Score float64 `json:"score"`
}

// Availability is how often an agent answers.
type Availability struct {
	Value float64 `json:"value"`
	State State   `json:"state"`
}

// State is an agent's latest answer to a probe.
type State string

// StateUnknown is the state of an agent that no probe has reached a verdict on.
const StateUnknown State = "unknown"
