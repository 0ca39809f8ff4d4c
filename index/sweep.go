package index

import (
	"cmp"
	"slices"
	"sync"
)

// Finding the best passage of every matching unit would be slow. So a sweep
// first adds up, for each unit, a bound that its score cannot exceed, and only
// the few units whose bound could put them on the page are scored exactly.
//
// Most postings belong to a few very common terms of little weight. Those are
// added sixteen slots at a time. Once the page is so good that they hardly
// matter they are skipped, and looked up for the units that others bring close.

const (
	// firstBlock is small, so that there soon is a page to beat.
	firstBlock = 1 << 7
	// skippedPercent is how much of a place on the page the skipped terms may
	// be worth. More would skip more postings, but bring more units close.
	skippedPercent = 45
)

var blocks = sync.Pool{New: func() any { return new(block) }}

// tickSize is the score that one tick stands for. A perfect match fills
// half of a lane, which leaves room for a head start, and for each term to round up.
func tickSize(terms []term) uint64 {
	var highest uint64
	for _, t := range terms {
		highest += t.weight * maxImpact * allShares
	}
	return highest/uint64(maxTicks/2-(maxLevel+1)*len(terms)) + 1
}

// A listCursor is the part of a term's list that a sweep has yet to add.
type listCursor struct {
	rest []posting
	// factor turns a bound into ticks, in 16.16 fixed point.
	factor uint32
}

// A levelCursor is a term that has levels.
type levelCursor struct {
	levels levels
	// factor turns a level into ticks, and most is what the term can add at all.
	factor, most uint32
}

func cursorsOf(terms []term, tick uint64) (lists []listCursor, leveled []levelCursor) {
	lists = make([]listCursor, 0, len(terms))
	for _, t := range terms {
		if t.levels == nil {
			lists = append(lists, listCursor{t.list, uint32(t.weight*allShares<<16/tick + 1)})
			continue
		}
		factor := uint32(t.weight*allShares*levelSize/tick + 1)
		leveled = append(leveled, levelCursor{t.levels, factor, factor * uint32(levelOf(t.highest))})
	}
	slices.SortFunc(leveled, func(a, b levelCursor) int { return cmp.Compare(a.most, b.most) })
	return lists, leveled
}

// sweep offers top every unit below end that could be among the best.
func (b *block) sweep(terms []term, end slot, top *ranking) {
	lists, leveled := cursorsOf(terms, top.tick)
	skipped, skippedTicks := 0, uint32(0)
	for from, to, milestone := slot(0), slot(0), slot(firstBlock); from < end; from = to {
		to = min(end, milestone, from+blockSize-from%blockSize)
		for ; skipped < len(leveled) && (skippedTicks+leveled[skipped].most)*100 <= top.floor*skippedPercent; skipped++ {
			skippedTicks += leveled[skipped].most
		}
		groups, boosts := b.groups(from, to), &top.view.boosts
		headStart := levelCursor{levels: boosts.headStarts, factor: top.headStartFactor()}
		setLevels(groups, headStart.levels[from/groupSize:], uint64(headStart.factor))
		for _, c := range leveled[skipped:] {
			addLevels(groups, c.levels[from/groupSize:], uint64(c.factor))
		}
		for i := range lists {
			lists[i].rest = b.addList(lists[i].rest, to, lists[i].factor)
		}
		near := b.reaching(groups, from, top.floor+maxLevel*headStart.factor-skippedTicks)
		top.offer(completeBounds(near, headStart, leveled[:skipped], boosts.highest, top.least))
		// The page is brought up to date at ever longer steps, as it changes ever less.
		if to == milestone {
			places := top.placesWithin(float64(to) / float64(end))
			top.scoreBest(places, places)
			milestone *= 4
		}
	}
}

// completeBounds takes the head start off each sum, adds the skipped terms and
// multiplies by the unit's boost. It returns those that then are at least least.
func completeBounds(near []candidate, headStart levelCursor, skipped []levelCursor, boosts []boost, least uint32) []candidate {
	kept := 0
	for _, c := range near {
		s := c.slot()
		bound := c.bound() - headStart.factor*headStart.levels.at(s)
		for i := range skipped {
			bound += skipped[i].factor * skipped[i].levels.at(s)
		}
		bound *= uint32(boosts[s])
		near[kept] = newCandidate(s, bound)
		kept += int(^(bound - least) >> 31) // as in groupsReaching
	}
	return near[:kept]
}
