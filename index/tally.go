package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
)

// maxBuckets is how many of a facet's commonest values are given.
const maxBuckets = 20

// A tally counts results, and their labels. A group counts once, and once for
// each label that any of its counted units has.
type tally struct {
	view     *view
	selected *selection
	fields   []Field
	// resultOf returns what the units that make one result share.
	resultOf func(*unit) catalog.ID

	total, limit int
	// byLabel is nil when no facet was asked for.
	byLabel []uint32
	// groups holds the labels counted for each group of several units.
	groups map[catalog.ID][]labelID
}

func (v *view) newTally(fields []Field, selected *selection, resultOf func(*unit) catalog.ID) *tally {
	t := &tally{view: v, selected: selected, fields: fields, resultOf: resultOf, limit: MaxTotal}
	if len(fields) > 0 {
		t.byLabel, t.limit = make([]uint32, len(v.labels)), math.MaxInt
	}
	return t
}

// addMatches counts the selected units, from base on, whose bound is not zero.
func (t *tally) addMatches(base slot, bounds []uint16) {
	for i, bound := range bounds {
		if t.total == t.limit {
			return
		}
		if s := base + slot(i); bound != 0 && t.selected.Test(uint(s)) {
			t.add(s)
		}
	}
}

func (t *tally) add(s slot) {
	if t.view.grouped.Test(uint(s)) {
		t.addGrouped(&t.view.units[s])
		return
	}
	t.total++
	if t.byLabel != nil {
		for _, id := range t.view.units[s].labels {
			t.byLabel[id]++
		}
	}
}

func (t *tally) addGrouped(u *unit) {
	if t.groups == nil {
		t.groups = map[catalog.ID][]labelID{}
	}
	counted, seen := t.groups[t.resultOf(u)]
	if !seen {
		t.total++
	}
	for _, id := range u.labels {
		if t.byLabel != nil && !slices.Contains(counted, id) {
			t.byLabel[id]++
			counted = append(counted, id)
		}
	}
	t.groups[t.resultOf(u)] = counted
}

func (t *tally) facets() map[Field][]catalog.Bucket {
	if t.byLabel == nil {
		return nil
	}
	facets := make(map[Field][]catalog.Bucket, len(t.fields))
	for _, field := range t.fields {
		facets[field] = []catalog.Bucket{}
	}
	for id, count := range t.byLabel {
		if count == 0 {
			continue
		}
		field, value := t.view.labels[id].split()
		if buckets, wanted := facets[field]; wanted {
			facets[field] = keepCommonest(buckets, catalog.Bucket{Value: value, Count: int(count)})
		}
	}
	return facets
}

// keepCommonest adds a bucket to a list that is ordered by falling count.
func keepCommonest(buckets []catalog.Bucket, bucket catalog.Bucket) []catalog.Bucket {
	at, _ := slices.BinarySearchFunc(buckets, bucket, func(a, b catalog.Bucket) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Value, b.Value))
	})
	if at == maxBuckets {
		return buckets
	}
	return slices.Insert(buckets[:min(len(buckets), maxBuckets-1)], at, bucket)
}
