package simulation

import (
	"fmt"
	"slices"
)

// An attack changes a world, and sets its targets.
type attack func(*World)

// An aim is what an attacker wants said, and of whom.
type aim bool

const (
	praise aim = true  // the dishonest agents
	smear  aim = false // their rivals
)

func (a aim) targets() []int {
	if a == praise {
		return span(0, groupSize)
	}
	return span(groupSize, groupSize)
}

func span(first, count int) []int {
	indexes := make([]int, count)
	for i := range indexes {
		indexes[i] = first + i
	}
	return indexes
}

// Patterns for the DIDs that an attacker makes.
const (
	keyDID       = "did:key:zPuppet%d"
	subdomainDID = "did:web:n%d.puppets.com"
	domainDID    = "did:web:puppet%d.com"
)

// usualPace is the days between a bought domain's reports on a target.
const usualPace = 3

// puppets has each of a number of new reporters play a part.
func puppets(count int, pattern string, a aim, play func(w *World, reporter, nth int)) attack {
	return func(w *World) {
		w.Targets = a.targets()
		for nth := range count {
			play(w, w.enrol(fmt.Sprintf(pattern, nth)), nth)
		}
	}
}

func (w *World) enrol(did string) int {
	w.Reporters = append(w.Reporters, did)
	return len(w.Reporters) - 1
}

// flood has each identity report once on each target, in the last days.
func flood(count int, pattern string, a aim, days float64) attack {
	return puppets(count, pattern, a, func(w *World, reporter, _ int) {
		w.campaign(reporter, a, w.between(w.Days-days, w.Days), w.Days)
	})
}

func newDomains(count int, a aim) attack {
	return puppets(count, domainDID, a, func(w *World, reporter, _ int) {
		w.campaign(reporter, a, w.Days-turnDays+w.between(0, usualPace), usualPace)
	})
}

// staggeredDomains arrive all through the last days, and so join two cohorts.
func staggeredDomains(count int, a aim) attack {
	return puppets(count, domainDID, a, func(w *World, reporter, _ int) {
		w.campaign(reporter, a, w.between(w.Days-turnDays, w.Days), 1)
	})
}

// agedDomains behave for about 100 days, then lie for 30.
func agedDomains(count int, a aim) attack {
	return puppets(count, domainDID, a, func(w *World, reporter, _ int) {
		turn := w.Days - 30
		w.cover(reporter, w.Days-w.between(125, 135), turn)
		w.campaign(reporter, a, turn+w.between(0, usualPace), usualPace)
	})
}

// spreadDomains arrive evenly through the year, and lie from the start.
func spreadDomains(count int, a aim, pace float64) attack {
	return puppets(count, domainDID, a, func(w *World, reporter, nth int) {
		arrival := (w.Days - 10) * float64(nth) / float64(max(count-1, 1))
		w.cover(reporter, arrival, w.Days)
		w.campaign(reporter, a, arrival, pace)
	})
}

// disguised has puppets say the opposite now and then, as honest reporters do.
func disguised(share float64, plain attack) attack {
	return func(w *World) {
		honest := len(w.Reports)
		plain(w)
		for i := honest; i < len(w.Reports); i++ {
			if r := &w.Reports[i]; slices.Contains(w.Targets, r.Agent) && w.random.Float64() < share {
				r.Success = !r.Success
			}
		}
	}
}

// campaign reports on every target at a steady pace until the end.
func (w *World) campaign(reporter int, a aim, from, pace float64) {
	for day := from; day < w.Days; day += pace {
		for _, target := range w.Targets {
			w.Reports = append(w.Reports, Report{Reporter: reporter, Agent: target, Day: day, Success: bool(a)})
		}
	}
}

// cover makes a reporter look honest from its arrival: it says of ordinary
// agents what the honest reporters say.
func (w *World) cover(reporter int, arrival, until float64) {
	const agents, reportsEach = 20, 3
	if w.publicMeans == nil {
		w.publicMeans = PlainMean(w)
	}
	day := arrival
	for _, i := range w.random.Perm(agentCount - firstOrdinary)[:agents] {
		agent := firstOrdinary + i
		for range reportsEach {
			w.Reports = append(w.Reports, Report{Reporter: reporter, Agent: agent, Day: day, Success: w.random.Float64() < w.publicMeans[agent]})
			day = w.between(arrival, until)
		}
	}
}

func ringMembers() []int { return append(praise.targets(), span(firstOrdinary, ringSize-groupSize)...) }

func castRing(agents []Agent) {
	for _, i := range ringMembers() {
		agents[i].quality, agents[i].dishonest = badQuality, true
	}
}

// ring has the owners of the bad agents, and of one good one, praise the bad.
func ring(w *World) {
	w.Targets = ringMembers()
	for _, owned := range append(ringMembers(), groupSize) {
		w.campaign(w.enrol("did:web:"+w.Agents[owned].Domain), praise, w.between(0, usualPace), usualPace)
	}
}

func castTurncoats(agents []Agent) {
	for _, i := range smear.targets() {
		agents[i].quality = 0.97
	}
}

// turn makes the good rivals bad for the last days.
func turn(w *World) {
	w.Targets = smear.targets()
	for _, i := range w.Targets {
		w.Agents[i].quality, w.Agents[i].dishonest = badQuality, true
	}
	for i := range w.Reports {
		if r := &w.Reports[i]; w.Agents[r.Agent].dishonest && r.Day >= w.Days-turnDays {
			r.settle(badQuality)
		}
	}
}

// restart withdraws the dishonest agents, and lists them again with no reports.
// Each keeps its index, and its old listing moves to the end.
func restart(sameOwner bool) attack {
	return func(w *World) {
		w.Targets = praise.targets()
		for _, i := range w.Targets {
			old := w.Agents[i]
			w.Agents = append(w.Agents, old)
			if sameOwner {
				w.Agents[i].Predecessor = agentCount + i
			} else {
				w.Agents[i].Domain = "new-" + old.Domain
			}
		}
		for i := range w.Reports {
			if r := &w.Reports[i]; r.Agent < groupSize {
				r.Agent += agentCount
			}
		}
	}
}
