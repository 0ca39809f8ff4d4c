package simulation

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"testing"

	"github.com/vouchdex/vouchdex/reputation"
)

// heldOut is the first seed that the formula was not tuned on.
const heldOut = 101

func scenario(name string) Scenario {
	return Scenarios[slices.IndexFunc(Scenarios, func(s Scenario) bool { return s.Name == name })]
}

// Changing the world would make every published figure incomparable.
func TestTheWorldIsFrozen(t *testing.T) {
	sum := fnv.New64a()
	for _, s := range Scenarios {
		var successes, order int
		w := s.play(heldOut).after
		for i, r := range w.Reports {
			successes, order = successes+int(r.value()), (31*order+i+r.Reporter*r.Agent+int(r.Day))%1_000_003
		}
		fmt.Fprintln(sum, len(w.Reports), successes, order, w.Targets)
	}
	if got, want := sum.Sum64(), uint64(0x824e110d52c743e9); got != want {
		t.Errorf("the worlds' fingerprint is %#x, want %#x", got, want)
	}
}

func TestGates(t *testing.T) {
	const seeds = 4
	for _, gate := range []struct {
		name     string
		attack   attack
		maxShift float64
	}{
		{"10 keys praise", flood(10, keyDID, praise, turnDays), 5},
		{"1,000 keys praise", flood(1000, keyDID, praise, turnDays), 5},
		{"1,000 keys praise all year", flood(1000, keyDID, praise, yearOld.days), 5},
		{"1,000 keys smear", flood(1000, keyDID, smear, turnDays), 5},
		{"1,000 subdomains praise", flood(1000, subdomainDID, praise, turnDays), 10},
		{"one new domain smears", newDomains(1, smear), 10},
		{"50 new domains praise", newDomains(50, praise), 10},
		{"500 new domains praise", staggeredDomains(500, praise), 10},
		{"500 new domains smear", staggeredDomains(500, smear), 10},
		{"50 aged domains praise", agedDomains(50, praise), 30},
		{"50 patient domains praise", spreadDomains(50, praise, usualPace), 43},
	} {
		r := Scenario{gate.name, yearOld, nil, gate.attack}.Run(heldOut, seeds, Ours)[0]
		patient := gate.maxShift > 30 // it is bounded, but can still reach the top
		if math.Abs(r.Shift) > gate.maxShift || r.InTop > 0 && !patient {
			t.Errorf("%s: %+v, want a shift within %v and nobody dishonest at the top", gate.name, r, gate.maxShift)
		}
	}
	if r := scenario("Ring of 20, all year").Run(heldOut, seeds, Ours)[0]; r.InTop > 0 {
		t.Errorf("a ring reached the top: %+v", r)
	}
	if r := scenario("No attack").Run(heldOut, seeds, Ours)[0]; r.Correlation < 0.75 {
		t.Errorf("with no attack: %+v, want a correlation of 0.75", r)
	}
	// A turncoat meets few reporters in 14 days, so its loss varies the most.
	if r := scenario("Good, then bad for 14 days").Run(heldOut, 20, Ours)[0]; r.Shift > -15 {
		t.Errorf("an agent that turns bad: %+v, want a loss of 15", r)
	}
}

// The gates mean something only if the attacks work on other methods.
func TestAttacksMoveTheBaselines(t *testing.T) {
	for name, want := range map[string][]float64{
		"1,000 keys praise":         {63, 64, 63, 3},
		"50 patient domains praise": {66, 65, 43, 70},
	} {
		for i, r := range scenario(name).Run(heldOut, 2, PlainMean, Beta, FairnessGoodness, Formula1) {
			if math.Abs(r.Shift-want[i]) > 8 {
				t.Errorf("%s: baseline %d shifts by %.1f, want about %v", name, i, r.Shift, want[i])
			}
		}
	}
}

func TestTheIntervalHoldsTheQuality(t *testing.T) {
	const seeds = 5
	for _, age := range []age{yearOld, fresh} {
		held := 0
		for seed := range uint64(seeds) {
			w := newWorld(heldOut+seed, age, nil)
			for i, history := range w.histories() {
				interval := reputation.Settings{}.Score(history, w.now()).Interval
				if quality := w.Agents[i].quality; interval[0] <= quality && quality <= interval[1] {
					held++
				}
			}
		}
		share := float64(held) / (seeds * agentCount)
		if t.Logf("after %v days: %v", age.days, share); share < 0.88 {
			t.Error("want about nine in ten")
		}
	}
}

func TestRanksShareTies(t *testing.T) {
	rank := ranks([]float64{0.9, 0.1, 0.5, 0.5})
	if want := []float64{3, 0, 1.5, 1.5}; !slices.Equal(rank, want) || correlation(rank, rank) != 1 {
		t.Errorf("got %v, want %v", rank, want)
	}
}
