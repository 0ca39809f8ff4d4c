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
	// With less than one posting in so many slots, it is quicker to go through
	// the postings twice than through the slots once.
	fewListedShare = 12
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

// A sweep adds up bounds, a block of slots at a time.
type sweep struct {
	*block
	top   *ranking
	lists []listCursor
	// leveled are the very common terms, lightest first. The first few are
	// skipped, and could add skippedTicks.
	leveled      []levelCursor
	skipped      int
	skippedTicks uint32
	// fewListed says that the lists have far fewer postings than there are slots.
	fewListed bool
}

func newSweep(b *block, top *ranking) *sweep {
	s := &sweep{block: b, top: top, lists: make([]listCursor, 0, len(top.scorer.terms))}
	listed := 0
	for _, t := range top.scorer.terms {
		if t.levels == nil {
			s.lists, listed = append(s.lists, listCursor{t.list, uint32(t.weight*allShares<<16/top.tick + 1)}), listed+len(t.list)
			continue
		}
		factor := uint32(t.weight*allShares*levelSize/top.tick + 1)
		s.leveled = append(s.leveled, levelCursor{t.levels, factor, factor * uint32(levelOf(t.highest))})
	}
	slices.SortFunc(s.leveled, func(a, b levelCursor) int { return cmp.Compare(a.most, b.most) })
	s.fewListed = listed*fewListedShare < len(top.view.units)
	return s
}

// run offers the ranking every unit that could be among the best.
func (s *sweep) run() {
	end, listsOnly := slot(len(s.top.view.units)), false
	for from, to, milestone := slot(0), slot(0), slot(firstBlock); from < end; from = to {
		to = min(end, milestone, from+blockSize-from%blockSize)
		if !listsOnly && s.fewListed && s.skipAll() {
			listsOnly = true
			clear(s.sums[:])
		}
		if listsOnly {
			s.addListsOnly(to)
		} else {
			s.addEverySlot(from, to)
		}
		// The page is brought up to date at ever longer steps, as it changes ever less.
		if to == milestone {
			places := s.top.placesWithin(float64(to) / float64(end))
			s.top.scoreBest(places, places)
			milestone *= 4
		}
	}
}

// skipAll skips every very common term, if together they fall short of the floor.
func (s *sweep) skipAll() bool {
	var ticks uint32
	for _, c := range s.leveled {
		ticks += c.most
	}
	if ticks >= s.top.floor {
		return false
	}
	s.skipped, s.skippedTicks = len(s.leveled), ticks
	return true
}

func (s *sweep) addEverySlot(from, to slot) {
	for ; s.skipped < len(s.leveled) && (s.skippedTicks+s.leveled[s.skipped].most)*100 <= s.top.floor*skippedPercent; s.skipped++ {
		s.skippedTicks += s.leveled[s.skipped].most
	}
	groups, headStart := s.groups(from, to), s.top.headStartFactor()
	setLevels(groups, s.top.view.boosts.headStarts[from/groupSize:], uint64(headStart))
	for _, c := range s.leveled[s.skipped:] {
		addLevels(groups, c.levels[from/groupSize:], uint64(c.factor))
	}
	for i, c := range s.lists {
		s.lists[i].rest = c.rest[s.addList(c.rest, to, c.factor):]
	}
	s.offer(s.reaching(groups, from, s.top.floor+maxLevel*headStart-s.skippedTicks), headStart)
}

// addListsOnly visits no slot but those in the lists, and leaves all sums at zero.
func (s *sweep) addListsOnly(to slot) {
	for _, c := range s.lists {
		s.addList(c.rest, to, c.factor)
	}
	for i, c := range s.lists {
		near, taken := s.takeList(c.rest, to, s.top.floor-s.skippedTicks)
		s.lists[i].rest = c.rest[taken:]
		s.offer(near, 0)
	}
}

// offer takes the head start off each sum, adds the skipped terms and multiplies
// by the unit's boost. It offers the ranking those that then are high enough.
func (s *sweep) offer(near []candidate, headStart uint32) {
	boosts, skipped, least := &s.top.view.boosts, s.leveled[:s.skipped], s.top.least
	kept := 0
	for _, c := range near {
		unit := c.slot()
		bound := c.bound() - headStart*boosts.headStarts.at(unit)
		for i := range skipped {
			bound += skipped[i].factor * skipped[i].levels.at(unit)
		}
		bound *= uint32(boosts.highest[unit])
		near[kept] = newCandidate(unit, bound)
		kept += int(^(bound - least) >> 31) // as in groupsReaching
	}
	s.top.offer(near[:kept])
}
