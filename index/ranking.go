package index

import (
	"slices"
	"sort"
)

// A ranking keeps the best units of a search, scoring as few as it can.
type ranking struct {
	view     *view
	scorer   *scorer
	selected *selection
	// after is the end of the previous page, if any.
	after *place
	size  int

	// best is in order, and no longer than size.
	best []ranked
	// floor is the bound, in ticks, that any unit needs to have a chance, and
	// boostedFloor what that bound must be once the unit's own boost is applied.
	floor, boostedFloor uint16
	// pending are the units with a chance that have not been scored.
	pending []candidate
}

type ranked struct {
	place
	slot slot
}

// A candidate is a boosted bound above a slot, so that candidates sort by bound.
type candidate uint64

func newCandidate(s slot, bound uint16) candidate { return candidate(bound)<<32 | candidate(s) }

func (c candidate) slot() slot { return slot(c) }

// pendingPerResult sets how many candidates gather before the best are scored.
// Fewer would score units that later ones beat; more would keep the floor low.
const pendingPerResult = 8

func newRanking(v *view, s *scorer, selected *selection, after *place, size int) *ranking {
	if after != nil {
		// Writes since the previous page have moved every score a little. Its
		// last hit has moved with them, and still marks where that page ended.
		if last, ok := v.find(after.key); ok && selected.Test(uint(last)) {
			if score := v.boosted(s, last); score > 0 {
				after = &place{score, after.key}
			}
		}
	}
	return &ranking{
		view: v, scorer: s, selected: selected, after: after, size: size, floor: uint16(max(1, s.leastScore/s.tickSize())),
		best: make([]ranked, 0, size+1), pending: make([]candidate, 0, pendingPerResult*size),
	}
}

// offer considers a unit whose score is at most bound ticks.
func (r *ranking) offer(s slot, bound uint16) {
	// This is also the access check: selected holds only what the caller may see.
	if bound < r.floor || !r.selected.Test(uint(s)) {
		return
	}
	if bound = uint16(r.view.boosts.highest[s].times(uint32(bound))); bound < r.boostedFloor {
		return
	}
	if r.pending = append(r.pending, newCandidate(s, bound)); len(r.pending) == cap(r.pending) {
		r.settle(cap(r.pending) / 2)
	}
}

// finish returns the best units, in order.
func (r *ranking) finish() []ranked {
	r.settle(0)
	return r.best
}

// settle scores the most promising candidates, which raises the floor under
// the others, until the ranking is full and at most keep are left.
func (r *ranking) settle(keep int) {
	slices.Sort(r.pending)
	hopeless := 0
	for scored := 0; hopeless < len(r.pending) && (scored < r.size || len(r.pending)-hopeless > keep); scored++ {
		last := len(r.pending) - 1
		r.admit(r.pending[last].slot())
		r.pending = r.pending[:last]
		for hopeless < last && r.pending[hopeless] < newCandidate(0, r.boostedFloor) {
			hopeless++
		}
	}
	r.pending = slices.Delete(r.pending, 0, min(hopeless, len(r.pending)))
}

// admit scores a unit, and keeps it if it is among the best so far.
func (r *ranking) admit(s slot) {
	score := r.view.boosted(r.scorer, s)
	if score == 0 || len(r.best) == r.size && score < r.best[r.size-1].score {
		return
	}
	here := place{score, r.view.units[s].key}
	if r.after != nil && !r.after.before(here) {
		return
	}
	for _, rival := range r.view.rivals(s, r.selected) {
		if (place{r.view.boosted(r.scorer, rival), r.view.units[rival].key}).before(here) {
			return
		}
	}
	at := sort.Search(len(r.best), func(i int) bool { return here.before(r.best[i].place) })
	r.best = slices.Insert(r.best, at, ranked{here, s})
	if len(r.best) >= r.size {
		r.best = r.best[:r.size]
		boostedFloor := max(1, r.best[r.size-1].score/r.scorer.tickSize())
		r.boostedFloor = uint16(boostedFloor)
		r.floor = max(r.floor, uint16(min(maxTicks, (boostedFloor-1)<<boostShift/uint32(r.view.boosts.ceiling)+1)))
	}
}
