package index

import "slices"

// A candidate is a bound above a slot, so that candidates sort by bound.
type candidate uint64

func newCandidate(s slot, bound uint32) candidate { return candidate(bound)<<32 | candidate(s) }

func (c candidate) slot() slot    { return slot(c) }
func (c candidate) bound() uint32 { return uint32(c >> 32) }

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
