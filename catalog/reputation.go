package catalog

import "time"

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

// The answers to a probe.
const (
	// StateUp: the agent answered in its protocol.
	StateUp State = "up"
	// StateAuth: it asked properly for a credential. That counts as up, though
	// the protocol behind it is unverified.
	StateAuth State = "auth"
	// StateBroken: HTTP answered, and the protocol did not.
	StateBroken State = "broken"
	// StateDown: nothing answered.
	StateDown State = "down"
	// StateUnknown: there is no verdict, as after a 429, a refusal by the
	// registry's own policy or a local error. It never counts.
	StateUnknown State = "unknown"
)

// Answers reports whether the state counts as up.
func (s State) Answers() bool { return s == StateUp || s == StateAuth }

// Fails reports whether the state counts against an agent.
func (s State) Fails() bool { return s == StateBroken || s == StateDown }

// A Probe is one attempt to reach an agent without starting any work.
type Probe struct {
	State   State
	Latency time.Duration
	// Reason says why the state is not up. It may quote a stranger's text.
	Reason string
	At     time.Time
}

// A ReputationDetail is a [Reputation] with the evidence behind it.
type ReputationDetail struct {
	Score        float64            `json:"score"`
	Rating       Rating             `json:"rating"`
	Outcomes     OutcomesDetail     `json:"outcomes"`
	Availability AvailabilityDetail `json:"availability"`
}

// An Estimate is a rate of success, of an agent or of one of its skills.
type Estimate struct {
	// Score is Mean less a margin that shrinks as evidence grows.
	Score  float64 `json:"score"`
	Rating Rating  `json:"rating"`
	Mean   float64 `json:"mean"`
	// Interval is meant to hold the true rate nine times in ten.
	Interval [2]float64 `json:"interval"`
	Window   Window     `json:"window"`
	// Reports is how many there are, and Evidence how many those of anchors and
	// domains count as.
	Reports  int     `json:"reports"`
	Evidence float64 `json:"evidence"`
}

// A Window is the stretch of an agent's history that decided its mean.
type Window string

// The windows. The recent one decides only when it is much the worse.
const (
	WindowLong   Window = "long"
	WindowRecent Window = "recent"
)

// OutcomesDetail is how an agent's tasks went, and who says so.
type OutcomesDetail struct {
	Estimate
	// Formula is the version of the formula, and AsOf the time it was given.
	Formula int       `json:"formula"`
	AsOf    time.Time `json:"as_of"`
	Pools   []Pool    `json:"pools"`
	// Skills holds, by id, the skills that have reports. Any other skill has
	// the agent's own score.
	Skills      map[string]Estimate `json:"skills"`
	Retractions int                 `json:"retractions"`
	// Explanation says the same in sentences.
	Explanation []string `json:"explanation"`
}

// A Pool is the reporters who share one cap on their weight.
type Pool struct {
	Class ReporterClass `json:"class"`
	// Since is when the oldest cohort in a pool of domains opened.
	Since   time.Time `json:"since,omitzero"`
	Reports int       `json:"reports"`
	Voices  int       `json:"voices"`
	// Mass is the pool's weight before the caps, and Counted after them.
	Mass    float64 `json:"mass"`
	Counted float64 `json:"counted"`
	// Mean is the rate of success that the pool counts for.
	Mean float64 `json:"mean"`
}

// AvailabilityDetail is an [Availability] with the probes behind it.
type AvailabilityDetail struct {
	Availability
	// ProbedAt is the time of the last probe that reached a verdict.
	ProbedAt time.Time `json:"probed_at,omitzero"`
	// Inconclusive says why a later probe reached none.
	Inconclusive string `json:"inconclusive,omitempty"`
	// LatencyMS is a moving average over the probes that were answered.
	LatencyMS float64 `json:"latency_ms,omitzero"`
	// Uptime is the plain share of Days' observations that were up, or nil when
	// there are none. Coverage is the share of its quarter hours that have one.
	Uptime   *float64 `json:"uptime_30d,omitempty"`
	Coverage float64  `json:"coverage_30d"`
	// Days is the last 30 days in UTC, ending with today.
	Days []UptimeDay `json:"days"`
	// Failures is the latest few, newest first.
	Failures []Failure `json:"failures"`
}

// An UptimeDay counts one day's observations.
type UptimeDay struct {
	Date  string `json:"date"`
	Up    int    `json:"up"`
	Total int    `json:"total"`
}

// A Failure is a probe that failed, or the last of several that failed alike.
type Failure struct {
	At     time.Time `json:"at"`
	State  State     `json:"state"`
	Reason string    `json:"reason"`
	Count  int       `json:"count"`
}
