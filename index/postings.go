package index

import (
	"math/bits"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// postings are a term's occurrences, with its impacts worked out. Position i
// of list and details is about the same unit.
type postings struct {
	// list ascends. Some of its slots may be dead.
	list    []posting
	details []detail
	// spread holds the impacts of the units that have the term in several
	// passages: first in the unit, then in each passage.
	spread []passageImpact
	// directory says which slots are in list, and where. Only a common term has one.
	directory []directoryEntry
	// levels repeat the bounds of a very common term, in a form that is quicker to add up.
	levels levels
	// highest is the greatest bound in list.
	highest uint8
}

// A posting is a slot above a bound: the most that the term can add to the
// unit's score, as an impact.
type posting uint32

// maxSlots is as many as fit in a posting, with one to spare as an end mark.
const maxSlots = 1<<24 - 1

func newPosting(s slot, bound uint8) posting { return posting(s)<<8 | posting(bound) }

func (p posting) slot() slot   { return slot(p >> 8) }
func (p posting) bound() uint8 { return uint8(p) }

// A detail is a passage's number above the term's impacts there and in the
// unit. With the isSpread bit, it is a position in [postings.spread] instead.
type detail uint32

const isSpread detail = 1 << 31

type passageImpact struct {
	passage uint16
	impact  uint8
	// last ends a unit's run.
	last bool
}

// add appends a unit, given the term's impact in it and in each passage that has it.
func (p *postings) add(s slot, inUnit uint8, inPassages []passageImpact) {
	best := inPassages[0].impact
	d := detail(inPassages[0].passage)<<16 | detail(best)<<8 | detail(inUnit)
	if len(inPassages) > 1 {
		d = isSpread | detail(len(p.spread))
		p.spread = append(append(p.spread, passageImpact{impact: inUnit}), inPassages...)
		p.spread[len(p.spread)-1].last = true
		for _, in := range inPassages {
			best = max(best, in.impact)
		}
	}
	bound := uint8((int(inUnit) + passageShares*int(best) + allShares - 1) / allShares)
	p.list, p.details, p.highest = append(p.list, newPosting(s, bound)), append(p.details, d), max(p.highest, bound)
}

// impacts undoes [postings.add] for a detail. It may use the room it is given.
func (p *postings) impacts(d detail, room *[1]passageImpact) (inUnit uint8, inPassages []passageImpact) {
	if d&isSpread == 0 {
		room[0] = passageImpact{passage: uint16(d >> 16), impact: uint8(d >> 8)}
		return uint8(d), room[:]
	}
	run := p.spread[d&^isSpread:]
	last := 1
	for !run[last].last {
		last++
	}
	return run[0].impact, run[1 : last+1]
}

// sortFrom restores the order after units were added out of it, from a position on.
func (p *postings) sortFrom(from int) {
	list, details := p.list[from:], p.details[from:]
	if slices.IsSorted(list) {
		return
	}
	pairs := make([]uint64, len(list))
	for i := range pairs {
		pairs[i] = uint64(list[i])<<32 | uint64(details[i])
	}
	slices.Sort(pairs)
	for i, pair := range pairs {
		list[i], details[i] = posting(pair>>32), detail(pair)
	}
}

// A directoryEntry covers 32 slots: a bit for each that is in the list, and
// the position of the first of those.
type directoryEntry struct{ present, first uint32 }

// A term is common, or very common, when one in so many units holds it.
const (
	commonShare     = 64
	veryCommonShare = 12
)

// extendLevels enters the postings from a position on, if the term is very
// common among so many slots.
func (p *postings) extendLevels(from, slots int) {
	if p.levels == nil {
		if from = 0; len(p.list)*veryCommonShare < slots {
			return
		}
	}
	p.levels = p.levels.grownTo(slots)
	for _, added := range p.list[from:] {
		p.levels.set(added.slot(), levelOf(added.bound()))
	}
}

// extendDirectory enters the postings from a position on, if the term is
// common among so many slots.
func (p *postings) extendDirectory(from, slots int) {
	if p.directory == nil {
		if from = 0; len(p.list)*commonShare < slots {
			return
		}
	}
	p.directory = append(p.directory, make([]directoryEntry, (slots+31)/32-len(p.directory))...)
	for i := from; i < len(p.list); i++ {
		s := p.list[i].slot()
		entry := &p.directory[s/32]
		if entry.present == 0 {
			entry.first = uint32(i)
		}
		entry.present |= 1 << (s % 32)
	}
}

// find returns the position of a slot, and 1 if it is there or else 0. Whether
// it is would be a toss-up for the processor, so nothing here branches on that.
func (p *postings) find(s slot) (at, found int) {
	if p.directory != nil {
		entry := p.directory[s/32]
		return int(entry.first) + bits.OnesCount32(entry.present&(1<<(s%32)-1)), int(entry.present >> (s % 32) & 1)
	}
	list := p.list
	for width := len(list); width > 1; width -= width / 2 {
		beyond := (int(s) - int(list[at+width/2].slot())) >> 63
		at += width / 2 &^ beyond
	}
	return at, int((uint32(list[at].slot()^s) - 1) >> 31)
}

// present returns a bit for each of 64 consecutive slots that a common term's list has.
func (p *postings) present(word int) uint64 {
	var set uint64
	for half, entry := range p.directory[2*word : min(2*word+2, len(p.directory))] {
		set |= uint64(entry.present) << (32 * half)
	}
	return set
}

// countAmong returns how many of a set of slots are in the list.
func (p *postings) countAmong(slots *bitset.BitSet) (count int) {
	if p.directory != nil {
		for word, set := range slots.Words() {
			count += bits.OnesCount64(set & p.present(word))
		}
		return count
	}
	for _, held := range p.list {
		if slots.Test(uint(held.slot())) {
			count++
		}
	}
	return count
}
