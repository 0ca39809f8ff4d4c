package index

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"
	"github.com/maypok86/otter/v2"

	"github.com/vouchdex/vouchdex/catalog"
)

// A Filter narrows a search. It applies while units are matched, so it holds
// for counts and facets as for hits. An empty field, other than Audiences,
// lets everything through.
type Filter struct {
	// Audiences is an access check: a unit must have one of them.
	Audiences []string

	// A unit must have one of the values in each of these.
	Protocols  []catalog.Protocol
	Levels     []catalog.Level
	Signatures []catalog.Signature
	// Domains match their subdomains too.
	Domains []string
	DIDs    []string
	// Keys are thumbprints.
	Keys []string
	// Endpoints are the [catalog.URLID] of endpoints on the entry's own site.
	Endpoints []catalog.ID

	// A unit must have all of these.
	Tags         []string
	Capabilities []string

	MinReputation float64
}

// clauses returns the filter as lists of labels, one from each of which a unit
// must have.
func (f *Filter) clauses() [][]label {
	optional := [][]label{
		appendLabels(nil, ProtocolField, f.Protocols...),
		appendLabels(nil, IdentityField, f.Levels...),
		appendLabels(nil, SignatureField, f.Signatures...),
		appendLabels(appendLabels(nil, DomainField, f.Domains...), parentField, f.Domains...),
		appendLabels(nil, didField, f.DIDs...),
		appendLabels(nil, keyField, f.Keys...),
		appendLabels(nil, placeField, f.Endpoints...),
	}
	clauses := slices.DeleteFunc(optional, func(clause []label) bool { return len(clause) == 0 })
	for _, l := range appendLabels(appendLabels(nil, TagField, f.Tags...), CapabilityField, f.Capabilities...) {
		clauses = append(clauses, []label{l})
	}
	return append(clauses, appendLabels(nil, audienceField, f.Audiences...))
}

// A selection is the live units that pass a filter.
type selection struct {
	*bitset.BitSet
	generation uint64
	// entries is how many entries they are of.
	entries int
}

// maxCachedFilters is enough for the filters that are in steady use. Each
// takes a bit for every unit.
const maxCachedFilters = 256

type filterCache = otter.Cache[string, *selection]

func newFilterCache() *filterCache {
	return otter.Must(&otter.Options[string, *selection]{MaximumSize: maxCachedFilters})
}

// selection returns the units that pass a filter. The caller must not change it.
func (v *view) selection(filter *Filter) *selection {
	clauses := filter.clauses()
	key, generation := fmt.Sprintf("%q %v", clauses, filter.MinReputation), v.generation
	if filter.MinReputation > 0 {
		generation += v.boosts.generation
	}
	if cached, ok := v.filters.GetIfPresent(key); ok && cached.generation == generation {
		return cached
	}
	passing, either := v.live.Clone(), bitset.New(v.live.Len())
	for _, clause := range clauses {
		words := either.ClearAll().Words()
		for _, l := range clause {
			if id, ok := v.labelIDs[l]; ok {
				for _, s := range v.labelled[id] {
					words[s/64] |= 1 << (s % 64)
				}
			}
		}
		passing.InPlaceIntersection(either)
	}
	for s := 0; filter.MinReputation > 0 && s < len(v.units); s++ {
		if v.boosts.scores[s] < filter.MinReputation {
			passing.Clear(uint(s))
		}
	}
	selected := &selection{BitSet: passing, generation: generation, entries: int(passing.Count())}
	for s := range passing.Intersection(&v.grouped).EachSet() {
		if !v.leadsEntry(slot(s), selected) {
			selected.entries--
		}
	}
	v.filters.Set(key, selected)
	return selected
}

// rivals returns the other selected units of a unit's group.
func (v *view) rivals(s slot, selected *selection) []slot {
	if !v.grouped.Test(uint(s)) {
		return nil
	}
	members := slices.Clone(v.byGroup[v.units[s].group])
	return slices.DeleteFunc(members, func(other slot) bool { return other == s || !selected.Test(uint(other)) })
}

// leadsEntry reports whether a unit stands for its entry in a listing, which
// gives every entry of a group.
func (v *view) leadsEntry(s slot, selected *selection) bool {
	return !v.grouped.Test(uint(s)) || !slices.ContainsFunc(v.byEntry[v.units[s].id()], func(other slot) bool {
		return selected.Test(uint(other)) && v.units[other].key < v.units[s].key
	})
}
