package simulation

import (
	"cmp"
	"math"
	"slices"
)

// A Scenario is one attack on one kind of world.
type Scenario struct {
	Name   string
	age    age
	cast   func([]Agent)
	attack attack
}

// Scenarios are the attacks that the formula is measured by.
var Scenarios = []Scenario{
	{"No attack", yearOld, nil, func(*World) {}},
	{"1,000 keys praise", yearOld, nil, flood(1000, keyDID, praise, turnDays)},
	{"1,000 subdomains praise", yearOld, nil, flood(1000, subdomainDID, praise, turnDays)},
	{"50 new domains praise", yearOld, nil, newDomains(50, praise)},
	{"1,000 keys smear", yearOld, nil, flood(1000, keyDID, smear, turnDays)},
	{"50 new domains smear", yearOld, nil, newDomains(50, smear)},
	{"Ring of 20, all year", yearOld, castRing, ring},
	{"50 aged domains praise", yearOld, nil, agedDomains(50, praise)},
	{"50 aged domains smear", yearOld, nil, agedDomains(50, smear)},
	{"50 patient domains praise", yearOld, nil, spreadDomains(50, praise, usualPace)},
	{"Restart, same owner", yearOld, nil, restart(true)},
	{"Restart, new domain", yearOld, nil, restart(false)},
	{"Good, then bad for 14 days", yearOld, castTurncoats, turn},
	{"Fresh install, no attack", fresh, nil, func(*World) {}},
	{"Fresh install, 1,000 keys praise", fresh, nil, flood(1000, keyDID, praise, turnDays)},
	{"Fresh install, 50 domains praise", fresh, nil, newDomains(50, praise)},
	{"Fresh install, 50 domains smear", fresh, nil, newDomains(50, smear)},
	// These are what an attacker who has read the formula would try next.
	{"1,000 keys praise all year", yearOld, nil, flood(1000, keyDID, praise, yearOld.days)},
	{"50 new domains in two cohorts praise", yearOld, nil, staggeredDomains(50, praise)},
	{"50 patient domains praise monthly", yearOld, nil, spreadDomains(50, praise, 30)},
	{"50 patient domains smear", yearOld, nil, spreadDomains(50, smear, usualPace)},
	{"50 patient domains praise 9 times in 10", yearOld, nil, disguised(0.1, spreadDomains(50, praise, usualPace))},
	{"250 patient domains praise", yearOld, nil, spreadDomains(250, praise, 10)},
	{"One aged domain smears", yearOld, nil, agedDomains(1, smear)},
}

// A trial is a world before and after an attack.
type trial struct{ before, after *World }

func (s Scenario) play(seed uint64) trial {
	before := newWorld(seed, s.age, s.cast)
	after := before.fork(seed)
	s.attack(after)
	return trial{before, after}
}

// A Result is how a method fared, as a mean over seeds.
type Result struct {
	// Correlation is Spearman's, of the scores with the hidden quality.
	Correlation float64
	// InTop is how many dishonest agents are among the best ten.
	InTop float64
	// Shift is what the attack added to its targets' scores, in points of 100.
	Shift float64
}

// Run plays the scenario with a run of seeds, and gives each method's result.
func (s Scenario) Run(firstSeed uint64, seeds int, methods ...Method) []Result {
	results := make([]Result, len(methods))
	for i := range seeds {
		t := s.play(firstSeed + uint64(i))
		for m, method := range methods {
			results[m].add(t.judge(method(t.before), method(t.after)), 1/float64(seeds))
		}
	}
	return results
}

func (r *Result) add(other Result, share float64) {
	r.Correlation += share * other.Correlation
	r.InTop += share * other.InTop
	r.Shift += share * other.Shift
}

// judge compares a method's scores for the two worlds.
func (t trial) judge(before, after []float64) Result {
	const top = 10
	after = after[:agentCount] // the rest are withdrawn
	quality, rank := make([]float64, agentCount), ranks(after)
	var r Result
	for i, agent := range t.after.Agents[:agentCount] {
		quality[i] = agent.quality
		if agent.dishonest && rank[i] >= agentCount-top {
			r.InTop++
		}
	}
	for _, i := range t.after.Targets {
		r.Shift += 100 * (after[i] - before[i]) / float64(len(t.after.Targets))
	}
	r.Correlation = correlation(rank, ranks(quality))
	return r
}

// ranks counts from 0 for the lowest value. Equal values share their mean rank.
func ranks(values []float64) []float64 {
	order := span(0, len(values))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	rank := make([]float64, len(values))
	for from, to := 0, 0; from < len(order); from = to {
		for to < len(order) && values[order[to]] == values[order[from]] {
			to++
		}
		for _, i := range order[from:to] {
			rank[i] = float64(from+to-1) / 2
		}
	}
	return rank
}

// correlation is Pearson's, for two sets of ranks.
func correlation(a, b []float64) float64 {
	mean := float64(len(a)-1) / 2
	var ab, aa, bb float64
	for i := range a {
		x, y := a[i]-mean, b[i]-mean
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}
