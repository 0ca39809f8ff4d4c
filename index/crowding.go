package index

import (
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
)

// A siteShare is how many places a site has, and its least for taking another.
type siteShare struct {
	places int
	least  uint32
}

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

// addStrays adds units of other sites to a finished ranking of one site.
func (r *ranking) addStrays(strays []slot) {
	kept := len(r.best)
	for _, s := range strays {
		if u, boosted := &r.view.units[s], r.view.boosted(r.scorer, s); boosted > 0 {
			r.best = append(r.best, ranked{place{boosted, u.key}, s, u.site, boosted})
		}
	}
	if len(r.best) > kept {
		r.sites = map[site]siteShare{}
		r.reorder(kept)
	}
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
