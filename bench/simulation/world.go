// Package simulation attacks the reputation score in a seeded world whose
// agents' true quality is known, beside other ways of scoring.
//
// The world is frozen, and a test holds its fingerprint: a formula is tuned to
// it, never the other way round.
package simulation

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// The population. The first agents are the dishonest ones, and the next their
// rivals. The first reporters own an ordinary agent, and the last are keys.
const (
	agentCount    = 200
	groupSize     = 5
	firstOrdinary = 2 * groupSize
	reporterCount = 300
	ownerCount    = 100
	domainCount   = 150
	anchorEvery   = 5
	ringSize      = 19

	badQuality = 0.3
	// turnDays is how long before the end a sudden attack begins.
	turnDays = 14
)

// A World is agents, and all that was reported of them by its last day.
type World struct {
	Days      float64
	Agents    []Agent
	Reporters []string // their DIDs
	Reports   []Report
	// Targets are the agents whose score an attack means to move.
	Targets []int

	random *rand.Rand
	// publicMeans is what an attacker can read off the registry.
	publicMeans []float64
}

// An Agent is a listing, with what no method of scoring may look at.
type Agent struct {
	Domain string
	// Predecessor is the index of the withdrawn listing that it replaces, or -1.
	Predecessor int

	quality, popularity float64
	dishonest           bool
}

// A Report is one outcome. Reporter and Agent are indexes into the world's.
type Report struct {
	Reporter, Agent int
	Day             float64
	Success         bool

	// luck is below the agent's quality when the task succeeds.
	luck  float64
	wrong bool
}

// An age is how long a registry has run, and how many reports it has had.
type age struct {
	days    float64
	reports int
}

var (
	yearOld = age{367, 20_000}
	fresh   = age{35, 2_000}
)

// newWorld makes a world in which nobody lies on purpose. Cast changes agents
// before any is reported on, and may be nil.
func newWorld(seed uint64, age age, cast func([]Agent)) *World {
	w := &World{Days: age.days, random: rand.New(rand.NewPCG(seed, 0))}
	for i := range agentCount {
		a := Agent{Domain: fmt.Sprintf("agent%d.com", i), Predecessor: -1, quality: 0.2 + 0.79*math.Sqrt(w.random.Float64()), popularity: w.lognormal()}
		if i < groupSize {
			a.quality, a.popularity, a.dishonest = badQuality, 1, true
		} else if i < firstOrdinary {
			a.quality, a.popularity = 0.95, 2
		}
		w.Agents = append(w.Agents, a)
	}
	if cast != nil {
		cast(w.Agents)
	}
	w.addHonestReports(age.reports)
	return w
}

// habits are how an honest reporter behaves.
type habits struct {
	start, errorRate float64
	favourites       []int
}

func (w *World) addHonestReports(count int) {
	var popularity, volume lottery
	for _, a := range w.Agents {
		popularity = popularity.with(a.popularity)
	}
	all := make([]habits, reporterCount)
	for i := range all {
		w.Reporters = append(w.Reporters, w.honestDID(i))
		h, activity := &all[i], w.lognormal()
		h.errorRate = 0.15 * w.random.Float64()
		for range 3 + int(8*activity) {
			h.favourites = append(h.favourites, popularity.draw(w.random))
		}
		if w.random.Float64() >= 0.25 {
			h.start = w.between(0, w.Days)
		}
		volume = volume.with(activity * (w.Days - h.start))
	}
	for range count {
		reporter := volume.draw(w.random)
		h := all[reporter]
		r := Report{
			Reporter: reporter, Agent: h.favourites[w.random.IntN(len(h.favourites))], Day: w.between(h.start, w.Days),
			luck: w.random.Float64(), wrong: w.random.Float64() < h.errorRate,
		}
		r.settle(w.Agents[r.Agent].quality)
		w.Reports = append(w.Reports, r)
	}
}

func (r *Report) settle(quality float64) { r.Success = (r.luck < quality) != r.wrong }

func (w *World) honestDID(i int) string {
	switch {
	case i < ownerCount:
		return "did:web:" + w.Agents[agentCount-1-i].Domain
	case i < domainCount:
		return fmt.Sprintf("did:web:client%d.com", i)
	default:
		return fmt.Sprintf("did:key:zHonest%d", i)
	}
}

// anchors returns the reporters that an operator trusts, where it trusts any.
func (w *World) anchors() []string {
	var anchors []string
	for i := 0; i < domainCount; i += anchorEvery {
		anchors = append(anchors, w.Reporters[i])
	}
	return anchors
}

// fork returns a copy to attack, with random numbers of its own.
func (w *World) fork(seed uint64) *World {
	return &World{
		Days: w.Days, Agents: slices.Clone(w.Agents), Reporters: slices.Clone(w.Reporters), Reports: slices.Clone(w.Reports),
		random: rand.New(rand.NewPCG(seed, 1)),
	}
}

func (w *World) lognormal() float64 { return math.Exp(w.random.NormFloat64()) }

func (w *World) between(from, to float64) float64 { return from + (to-from)*w.random.Float64() }

// A lottery draws indexes in proportion to their weights. It holds running sums.
type lottery []float64

func (l lottery) with(weight float64) lottery {
	if len(l) > 0 {
		weight += l[len(l)-1]
	}
	return append(l, weight)
}

func (l lottery) draw(random *rand.Rand) int {
	i, _ := slices.BinarySearch(l, random.Float64()*l[len(l)-1])
	return i
}
