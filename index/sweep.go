package index

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// Finding the best passage of every matching unit would be slow. So a sweep
// first adds up, for each unit, a bound that its score cannot exceed, and only
// the few units whose bound could put them on the page are scored exactly.
//
// Most postings belong to a few common terms of little weight. Once the page is
// good enough that those cannot earn a place on it, they are skipped, and
// looked up only for the units that other terms bring close.

const (
	// blockSize is the most slots swept at a time. Their sums fit in a
	// processor's nearest cache.
	blockSize = 1 << 13
	// firstBlock is small, so that there soon is a page to beat.
	firstBlock = 1 << 9
	// skippedPercent is how much of a place on the page the skipped terms may
	// be worth. More would skip more postings, but bring more units close.
	skippedPercent = 45
)

// A block is the working memory of a sweep.
type block struct {
	// sums are bounds in ticks, by slot.
	sums [blockSize]uint16
	// near lists the positions in sums that have reached the floor.
	near  [blockSize]uint16
	nears uint32
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// tickSize is the score that one tick stands for. It leaves each term two
// ticks to round up with.
func tickSize(terms []term) uint64 {
	var highest uint64
	for _, t := range terms {
		highest += t.weight * maxImpact * allShares
	}
	return highest/uint64(math.MaxUint16-2*len(terms)) + 1
}

// A cursor is a term in a sweep.
type cursor struct {
	*postings
	// rest is the part of its list that has yet to be added.
	rest []posting
	// factor turns a bound into ticks, in 16.16 fixed point.
	factor uint32
}

func (c *cursor) ticks(bound uint8) uint32 { return uint32(bound)*c.factor>>16 + 1 }

// sweep offers top every unit below end that could be among the best.
func sweep(terms []term, end slot, top *ranking) {
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	cursors := make([]cursor, len(terms))
	for i, t := range terms {
		cursors[i] = cursor{t.postings, t.list, uint32(t.weight*allShares<<16/top.tick + 1)}
	}
	// Those to skip come first: the lightest of the terms that can be looked up at once.
	slices.SortFunc(cursors, func(a, b cursor) int {
		return cmp.Or(cmp.Compare(len(b.directory), len(a.directory)), cmp.Compare(a.factor, b.factor))
	})
	skipped, skippedTicks := 0, uint32(0)
	for from, to := slot(0), slot(0); from < end; from = to {
		to = min(end, from+min(max(from, firstBlock), blockSize))
		for ; skipped < len(cursors) && cursors[skipped].directory != nil; skipped++ {
			more := skippedTicks + cursors[skipped].ticks(cursors[skipped].highest)
			if more*100 > top.floor*skippedPercent {
				break
			}
			skippedTicks = more
		}
		for i := skipped; i < len(cursors); i++ {
			cursors[i].addTo(b, to, top.floor-skippedTicks)
		}
		for _, at := range b.near[:b.nears] {
			consider(from-from%blockSize+slot(at), uint32(b.sums[at])+skippedTicks, cursors[:skipped], top)
		}
		clear(b.sums[from%blockSize:][:to-from])
		// Each time that the slots swept double, about half of the page changes.
		if b.nears = 0; to&(to-1) == 0 && to < end {
			top.scoreBest()
		}
	}
}

// addTo adds the term's bounds for the slots below end. This loop is where a
// search spends its time.
func (c *cursor) addTo(b *block, end slot, floor uint32) {
	list, factor, stop, nears := c.rest, c.factor, newPosting(end, 0), b.nears
	i := 0
	for ; i < len(list) && list[i] < stop; i++ {
		at, ticks := list[i].slot()%blockSize, uint32(list[i].bound())*factor>>16+1
		sum := uint32(b.sums[at]) + ticks
		b.sums[at] = uint16(sum)
		// This holds only as a sum passes the floor: below it, the difference wraps round.
		if sum-floor < ticks {
			b.near[nears%blockSize] = uint16(at)
			nears++
		}
	}
	c.rest, b.nears = list[i:], nears
}

// consider offers a unit, unless the skipped terms leave it short. Its bound
// counts each of those at its highest.
func consider(s slot, bound uint32, skipped []cursor, top *ranking) {
	boost := uint32(top.view.boosts.highest[s])
	for i := len(skipped) - 1; i >= 0 && bound*boost >= top.least; i-- {
		c := &skipped[i]
		bound -= c.ticks(c.highest)
		if at, ok := c.find(s); ok {
			bound += c.ticks(c.list[at].bound())
		}
	}
	if bound*boost >= top.least {
		top.offer(s, bound*boost)
	}
}
