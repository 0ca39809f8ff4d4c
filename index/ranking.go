package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
)

// A ranking keeps the best units of a search, scoring as few as it can.
type ranking struct {
	view     *view
	scorer   *scorer
	selected *selection
	size     int
	// tick is the score that a bound counts in.
	tick uint64
	// forecasts lets the bar run ahead of the last place so far.
	forecasts bool

	// best is in order, and no longer than size.
	best []ranked
	// pending are the units with a chance that have not been scored.
	pending []candidate

	// bar is the score that a place takes.
	bar float64
	// floor is the bound that any unit needs to have a chance, and least what
	// that bound must be once it is multiplied by the unit's own boost.
	floor, least uint32
	// sites is nil when all results are of one site, which then crowds nobody.
	sites map[site]siteShare
	// crowded says that some site needs more than least for another place.
	crowded bool
}

// A siteShare is how many places a site has, and its least for taking another.
type siteShare struct {
	places int
	least  uint32
}

type ranked struct {
	place
	slot slot
	site site
	// boosted is the score before crowding.
	boosted float64
}

// A candidate is a bound above a slot, so that candidates sort by bound.
type candidate uint64

func newCandidate(s slot, bound uint32) candidate { return candidate(bound)<<32 | candidate(s) }

func (c candidate) slot() slot    { return slot(c) }
func (c candidate) bound() uint32 { return uint32(c >> 32) }

// rank returns the best units, in order.
//
// The slots swept so far are a sample of all, from which the last place can be
// foreseen: the third best of a fiftieth is nearly always below the tenth best
// of the whole. A first sweep holds units to such forecasts. Should one prove
// too high, a second sweep goes without.
func (v *view) rank(s *scorer, selected *selection, size int) []ranked {
	if len(s.terms) == 0 {
		return nil
	}
	r := v.newRanking(s, selected, size, true)
	if r.fill(); r.bar > 0 && (len(r.best) < size || r.best[size-1].score < r.bar) {
		r = v.newRanking(s, selected, size, false)
		r.fill()
	}
	return r.best
}

func (v *view) newRanking(s *scorer, selected *selection, size int, forecasts bool) *ranking {
	r := &ranking{
		view: v, scorer: s, selected: selected, size: size, tick: tickSize(s.terms), forecasts: forecasts,
		best: make([]ranked, 0, 2*size), pending: make([]candidate, 0, firstBlock),
	}
	if r.floor = uint32(min(max(1, s.leastScore/r.tick), maxTicks+1)); !selected.oneSite && !s.oneSite {
		r.sites = map[site]siteShare{}
	}
	return r
}

func (r *ranking) fill() {
	sweep(r.scorer.terms, slot(len(r.view.units)), r)
	for len(r.pending) > 0 {
		r.scoreBest(1)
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
		// This is also the access check: selected holds only what the caller may see.
		if r.selected.Test(uint(c.slot())) && !r.hopeless(c) {
			r.pending = append(r.pending, c)
		}
	}
}

func (r *ranking) hopeless(c candidate) bool {
	return c.bound() < r.least || r.crowded && c.bound() < r.sites[r.view.units[c.slot()].site].least
}

// scoreBest scores the most promising candidates, which raises the bar for the
// others. A share of the slots has been swept.
func (r *ranking) scoreBest(share float64) {
	places := r.placesWithin(share)
	// A long queue is one of equals, such as copies, and few will drop out of it.
	rest := max(0, len(r.pending)-max(places, len(r.pending)/64))
	moveHighestLast(r.pending, rest)
	kept := len(r.best)
	for _, c := range r.pending[rest:] {
		if boosted := r.view.boosted(r.scorer, c.slot()); boosted > 0 && boosted >= r.bar {
			u := &r.view.units[c.slot()]
			r.best = append(r.best, ranked{place{boosted, u.key}, c.slot(), u.site, boosted})
		}
	}
	if len(r.best) > kept {
		r.reorder()
	}
	if len(r.best) >= places {
		r.raiseBar(r.best[places-1].score)
	}
	r.pending = slices.DeleteFunc(r.pending[:rest], r.hopeless)
}

// moveHighestLast leaves the highest candidates from a position on, in no order.
func moveHighestLast(all []candidate, from int) {
	for from > 0 && from < len(all) {
		pivot, lower := all[(from+len(all))/2], 0
		for i, c := range all {
			// Without a branch, which would be a toss-up.
			all[i], all[lower] = all[lower], c
			lower += int((c - pivot) >> 63)
		}
		if lower >= from {
			all = all[:lower]
			continue
		}
		at := slices.Index(all, pivot)
		all[at], all[lower] = all[lower], pivot
		all, from = all[lower+1:], from-lower-1
	}
}

// reorder puts best in order, and cuts it to size. A further unit can only
// improve the last place, so what is cut now could never come back.
func (r *ranking) reorder() {
	for i := range r.best {
		r.best[i].score = r.best[i].boosted
	}
	inOrder := func(a, b ranked) int { return a.compare(b.place) }
	slices.SortFunc(r.best, inOrder)
	r.keepOnePerGroup()
	if r.sites != nil && r.crowd() {
		slices.SortFunc(r.best, inOrder)
	}
	r.best = r.best[:min(len(r.best), r.size)]
}

func (r *ranking) raiseBar(score float64) {
	r.bar = max(r.bar, score)
	r.least = r.boundOf(r.bar)
	r.floor = max(r.floor, r.least/uint32(r.view.boosts.ceiling))
	r.raiseSiteFloors()
}

// boundOf returns a boosted score as a boosted bound, rounded down.
func (r *ranking) boundOf(score float64) uint32 { return uint32(score * fullBoost / float64(r.tick)) }

func (r *ranking) keepOnePerGroup() {
	var seen map[catalog.ID]bool
	r.best = slices.DeleteFunc(r.best, func(u ranked) bool {
		if !r.view.grouped.Test(uint(u.slot)) {
			return false
		}
		if seen == nil {
			seen = map[catalog.ID]bool{}
		}
		group := r.view.units[u.slot].group
		again := seen[group]
		seen[group] = true
		return again
	})
}

// crowd lowers the scores of each site's further results, and reports whether it had any.
func (r *ranking) crowd() (changed bool) {
	if r.crowded = false; !r.mayBeCrowded() {
		return false
	}
	clear(r.sites)
	for i, u := range r.best {
		places := r.sites[u.site].places + 1
		r.sites[u.site] = siteShare{places: places}
		r.best[i].score *= crowding(places)
		changed = changed || places > uncrowded
	}
	r.crowded = changed
	return changed
}

// mayBeCrowded is a quick check that fails for most pages, whose sites all differ.
func (r *ranking) mayBeCrowded() bool {
	var places [1 << 10]uint8
	return slices.ContainsFunc(r.best, func(u ranked) bool {
		counter := &places[u.site%site(len(places))]
		*counter++
		return *counter > uncrowded
	})
}

// raiseSiteFloors works out what each site needs for a further place: to beat
// one of its own results, or the bar in spite of crowding.
func (r *ranking) raiseSiteFloors() {
	if !r.crowded {
		return
	}
	clear(r.sites)
	for _, u := range r.best {
		places := r.sites[u.site].places + 1
		r.sites[u.site] = siteShare{places, r.boundOf(min(u.boosted, r.bar/crowding(places+1)))}
	}
}

// A place is a position in the order of results: by falling score, then by
// key. It names no slot, so it outlives a restart.
type place struct {
	score float64
	key   string
}

func (p place) compare(other place) int {
	if p.score != other.score {
		return cmp.Compare(other.score, p.score)
	}
	return cmp.Compare(p.key, other.key)
}
