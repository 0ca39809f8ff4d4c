package index

import (
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// A ranking keeps the best units of a search, scoring as few as it can.
type ranking struct {
	view   *view
	scorer *scorer
	among  *bitset.BitSet
	size   int
	// tick is the score that a bound counts in.
	tick uint64
	// forecasts lets the bar run ahead of the last place so far.
	forecasts bool

	// best is in order, and no longer than size.
	best, spare []ranked
	// pending are the units with a chance that have not been scored.
	pending []candidate

	// bar is the score that a place takes.
	bar float64
	// floor is the bound that any unit needs to have a chance, and least what
	// that bound must be once it is multiplied by the unit's own boost.
	floor, least uint32
	// sites is nil in a ranking without crowding.
	sites map[site]siteShare
	// crowded says that some site needs more than least for another place.
	crowded bool
}

type ranked struct {
	place
	slot slot
	site site
	// boosted is the score before crowding.
	boosted float64
}

// rank returns the best units, in order.
func (v *view) rank(s *scorer, selected *selection, size int) []ranked {
	switch {
	case len(s.terms) == 0:
		return nil
	case s.oneSite:
		return v.rankAmong(s, selected.BitSet, size, false).best
	case selected.bulk == nil:
		return v.rankAmong(s, selected.BitSet, size, true).best
	}
	// Crowding leaves one site's results in their order, and would only lower the bar.
	r := v.rankAmong(s, selected.bulk, size, false)
	r.addStrays(selected.strays)
	return r.best
}

// rankAmong returns the finished ranking of some units.
//
// The slots swept so far are a sample of all, from which the last place can be
// foreseen: the third best of a fiftieth is nearly always below the tenth best
// of the whole. A first sweep holds units to such forecasts. Should one prove
// too high, a second sweep goes without.
func (v *view) rankAmong(s *scorer, among *bitset.BitSet, size int, crowds bool) *ranking {
	for forecasts := true; ; forecasts = false {
		r := &ranking{view: v, scorer: s, among: among, size: size, tick: tickSize(s.terms), forecasts: forecasts, best: make([]ranked, 0, 2*size)}
		if r.floor = uint32(min(max(1, s.leastScore/r.tick), maxTicks+1)); crowds {
			r.sites = map[site]siteShare{}
		}
		if r.fill(); !forecasts || r.bar == 0 || len(r.best) == size && r.best[size-1].score >= r.bar {
			return r
		}
	}
}

func (r *ranking) fill() {
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	r.pending = b.pending[:0]
	newSweep(b, r).run()
	// The longer this goes on, the fewer drop out: what is left may all be equals.
	for count := r.size; len(r.pending) > 0; count += count/2 + 1 {
		r.scoreBest(count, r.size)
	}
}

// placesWithin returns how many of the final places a share of the slots has at
// most, short of bad luck: their expected number and three standard deviations.
func (r *ranking) placesWithin(share float64) int {
	if !r.forecasts {
		return r.size
	}
	expected := share * float64(r.size)
	return min(r.size, int(expected+3*math.Sqrt(expected*(1-share)))+2)
}

// offer considers some units.
func (r *ranking) offer(candidates []candidate) {
	for _, c := range candidates {
		// This is also the access check: among holds only what the caller may see.
		if r.among.Test(uint(c.slot())) && !r.hopeless(c) {
			r.pending = append(r.pending, c)
		}
	}
}

func (r *ranking) hopeless(c candidate) bool {
	return c.bound() < r.least || r.crowded && c.bound() < r.sites[r.view.units[c.slot()].site].least
}

// scoreBest scores so many of the most promising candidates, and raises the bar
// for the others to the last of so many places.
func (r *ranking) scoreBest(count, places int) {
	rest := max(0, len(r.pending)-count)
	moveHighestLast(r.pending, rest)
	kept := len(r.best)
	for _, c := range r.pending[rest:] {
		boosted := r.view.boosted(r.scorer, c.slot())
		if boosted == 0 || boosted < r.bar {
			continue
		}
		u := &r.view.units[c.slot()]
		if here := (place{boosted, u.key}); kept < r.size || here.compare(r.best[kept-1].place) < 0 {
			r.best = append(r.best, ranked{here, c.slot(), u.site, boosted})
		}
	}
	if len(r.best) > kept {
		r.reorder(kept)
	}
	if len(r.best) >= places {
		r.raiseBar(r.best[places-1].score)
	}
	r.pending = slices.DeleteFunc(r.pending[:rest], r.hopeless)
}

// reorder puts best in order after additions from a position on, and cuts it to
// size. A further unit can only improve the last place, so what is cut now
// could never come back.
func (r *ranking) reorder(added int) {
	if r.crowded {
		for i := range r.best[:added] {
			r.best[i].score = r.best[i].boosted
		}
		added = 0
	}
	r.mergeFrom(added)
	r.keepOnePerGroup()
	if r.sites != nil && r.crowd() {
		r.mergeFrom(0)
	}
	r.best = r.best[:min(len(r.best), r.size)]
}

// mergeFrom sorts best, which is in order up to a position.
func (r *ranking) mergeFrom(from int) {
	r.spare = append(r.spare[:0], r.best[from:]...)
	slices.SortFunc(r.spare, func(a, b ranked) int { return a.compare(b.place) })
	old, added := r.best[:from], r.spare
	for at := len(r.best) - 1; len(added) > 0; at-- {
		later := &added
		if len(old) > 0 && old[len(old)-1].compare(added[len(added)-1].place) > 0 {
			later = &old
		}
		r.best[at], *later = (*later)[len(*later)-1], (*later)[:len(*later)-1]
	}
}

func (r *ranking) raiseBar(score float64) {
	r.bar = max(r.bar, score)
	r.least = r.boundOf(r.bar)
	r.floor = max(r.floor, r.least/fullBoost)
	r.raiseSiteFloors()
}

// headStartFactor is what a level of head start is worth, in ticks. A floor
// that comes from the least score of a hit is the same whatever the boost.
func (r *ranking) headStartFactor() uint32 {
	if r.floor > r.least/fullBoost {
		return 0
	}
	return r.floor / headStartsPerFloor
}

// boundOf returns a boosted score as a boosted bound, rounded down.
func (r *ranking) boundOf(score float64) uint32 { return uint32(score * fullBoost / float64(r.tick)) }
