package reputation

import (
	"math"

	"github.com/vouchdex/vouchdex/catalog"
)

// Formula is the version of the formula. It rises with any change that can
// move a score. Its constants come from the simulation in bench/simulation.
const Formula = 2

const (
	// priorMean is the rate of success assumed of an agent that nobody has
	// reported on, and priorWeight how many reports that assumption is worth.
	priorMean   = 0.7
	priorWeight = 8
	// ratedEvidence is where a score stops being provisional. It is also the
	// evidence that an agent's spread starts from.
	ratedEvidence = 3
	// z90 is half the width of a 90% interval, in standard deviations.
	z90 = 1.645
	// The margin shrinks as a power of the evidence, and far more slowly than a
	// standard deviation does, or being popular would pass for being good.
	marginEvidence = 0.75
	marginPower    = 0.15

	// The recent rate starts from the long one, at this weight. It is taken for
	// bad luck until it is alarmGap lower, and believed from fullAlarmGap.
	recentPriorWeight = 0.5
	alarmGap          = 0.30
	fullAlarmGap      = 0.36

	// freePull is the most that free identities move a score either way. No
	// number of them can then change it by more than 5 points.
	freePull = 0.025
)

// A tally is a weight of reports, and how much of it is success.
type tally struct{ mass, successes float64 }

func (t tally) plus(other tally) tally {
	return tally{t.mass + other.mass, t.successes + other.successes}
}

func (t tally) times(factor float64) tally { return tally{t.mass * factor, t.successes * factor} }

// capped scales a tally down to a limit, keeping its rate.
func (t tally) capped(limit float64) tally {
	if t.mass <= limit {
		return t
	}
	return t.times(limit / t.mass)
}

// rate is 0 for an empty tally.
func (t tally) rate() float64 {
	if t.mass == 0 {
		return 0
	}
	return t.successes / t.mass
}

// mean returns the rate, drawn towards a prior of some weight.
func (t tally) mean(prior, weight float64) float64 {
	return t.plus(tally{weight, weight * prior}).rate()
}

// A verdict is what some reports say of an agent or of a skill.
type verdict struct {
	pools []weighedPool
	// earned is the mean that anchors and domains give, and evidence their mass.
	earned, evidence float64
	// pull is what free identities add to that.
	pull   float64
	window catalog.Window
	// credit is the share of the domains' mass left after they contradict each other.
	credit float64
}

// judge weighs pools of reports against a prior.
func (s Settings) judge(pools []*pool, prior float64) verdict {
	long, recent := weigh(pools, longWindow), weigh(pools, recentWindow)
	v := verdict{pools: long, window: catalog.WindowLong, credit: credit(long)}
	room := s.limitDomains(long, v.credit)
	s.limitDomains(recent, v.credit)

	earned := sum(long, catalog.ClassAnchor, catalog.ClassDomain)
	v.earned, v.evidence = earned.mean(prior, priorWeight), earned.mass
	v.hearFree(room)

	gap := v.earned - sum(recent, catalog.ClassAnchor, catalog.ClassDomain).mean(v.earned, recentPriorWeight)
	if gap > alarmGap {
		v.earned -= gap * min((gap-alarmGap)/(fullAlarmGap-alarmGap), 1)
		v.window = catalog.WindowRecent
	}
	return v
}

// limitDomains applies credit and the operator's cap to the pools of domains,
// and returns how much of that cap is left.
func (s Settings) limitDomains(pools []weighedPool, credit float64) (room float64) {
	room = math.Inf(1)
	if s.OpenCap != nil {
		room = *s.OpenCap
	}
	mass := sum(pools, catalog.ClassDomain).mass
	if mass*credit > room {
		credit = room / mass
	}
	for i, p := range pools {
		if p.class == catalog.ClassDomain {
			pools[i].counted = p.counted.times(credit)
		}
	}
	return max(room-mass*credit, 0)
}

// hearFree gives the free pool as much weight as keeps its pull within bounds.
// It comes last, so that it sways nothing else.
func (v *verdict) hearFree(room float64) {
	for i, p := range v.pools {
		if p.class != catalog.ClassFree {
			continue
		}
		limit, rest := min(freeCap+v.evidence, room), v.evidence+priorWeight
		difference := p.raw.rate() - v.earned
		if excess := math.Abs(difference) - freePull; excess > 0 {
			limit = min(limit, rest*freePull/excess)
		}
		counted := p.raw.capped(limit)
		v.pools[i].counted, v.pull = counted, difference*counted.mass/(rest+counted.mass)
	}
}

// estimate takes a margin off the mean, for how little evidence stands behind
// the agent.
func (v verdict) estimate(agentEvidence float64) catalog.Estimate {
	variance := v.earned * (1 - v.earned)
	margin := math.Sqrt(variance/ratedEvidence) * math.Pow(marginEvidence/(agentEvidence+marginEvidence), marginPower)
	mean, spread := v.earned+v.pull, z90*math.Sqrt(variance/(v.evidence+ratedEvidence))
	e := catalog.Estimate{
		Score: share(mean - margin), Mean: share(mean), Interval: [2]float64{share(mean - spread), share(mean + spread)},
		Rating: catalog.Unrated, Window: v.window, Evidence: round(v.evidence),
	}
	for _, p := range v.pools {
		e.Reports += p.reports
		if p.counted.mass > 0 {
			e.Rating = catalog.Provisional
		}
	}
	if e.Evidence >= ratedEvidence {
		e.Rating = catalog.Rated
	}
	return e
}

func share(x float64) float64 { return round(min(max(x, 0), 1)) }
