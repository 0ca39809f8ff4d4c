package index

import (
	"sync"
	"unsafe"
)

// Finding the best passage of every matching unit would be slow. So a sweep
// first adds up, for each unit, a bound that its score cannot exceed, and only
// the few units whose bound could put them on the page are scored exactly.

// blockSize is the number of slots swept at a time. Their sums fit in a
// processor's nearest cache.
const blockSize = 1 << 13

// A block holds the bounds of blockSize consecutive slots, in ticks of 15 bits.
// It is declared in words so that four can be compared at once.
type block [blockSize / lanes]uint64

const (
	lanes    = 4
	maxTicks = 1<<15 - 1
	// everyLane repeats a number in each lane of a word.
	everyLane = 0x0001_0001_0001_0001
	laneSigns = 0x8000 * everyLane
)

func (b *block) bounds() *[blockSize]uint16 { return (*[blockSize]uint16)(unsafe.Pointer(b)) }

var blocks = sync.Pool{New: func() any { return new(block) }}

// tickSize is the score that one tick stands for. It leaves each term two
// ticks to round up with.
func (s *scorer) tickSize() uint32 {
	return s.highest/uint32(maxTicks-2*len(s.terms)) + 1
}

// sweep offers every unit that could be among the best to top, and counts matches.
func sweep(s *scorer, end slot, top *ranking, counts *tally) {
	sums := blocks.Get().(*block)
	defer blocks.Put(sums)
	cursors := make([]cursor, len(s.terms))
	for i, t := range s.terms {
		cursors[i] = cursor{t.slots, t.bounds, uint32(uint64(2*t.rarity)<<16/uint64(s.tickSize()) + 1)}
	}
	for base := slot(0); base < end && len(cursors) > 0; base += blockSize {
		used := sums[:(min(end-base, blockSize)+lanes-1)/lanes]
		for i := range cursors {
			cursors[i].addTo(sums.bounds(), base+blockSize)
		}
		counts.addMatches(base, sums)
		for word := firstReaching(used, 0, top.floor); word < len(used); word = firstReaching(used, word+1, top.floor) {
			for i := word * lanes; i < (word+1)*lanes; i++ {
				top.offer(base+slot(i), sums.bounds()[i])
			}
		}
		clear(used)
	}
}

// A cursor is the part of a term's postings that a sweep has yet to add.
type cursor struct {
	slots  []slot
	bounds []uint8
	// factor turns one of bounds into ticks, in 16.16 fixed point.
	factor uint32
}

// addTo adds the term's bounds for the slots below end. This loop is where a
// search spends its time.
func (c *cursor) addTo(sums *[blockSize]uint16, end slot) {
	slots, bounds, factor := c.slots, c.bounds[:len(c.slots)], c.factor
	i := 0
	for ; i < len(slots) && slots[i] < end; i++ {
		sums[slots[i]%blockSize] += uint16(uint32(bounds[i])*factor>>16) + 1
	}
	c.slots, c.bounds = slots[i:], bounds[i:]
}

// nonZeroLanes returns a bit for each of four bounds that is not zero.
func nonZeroLanes(bounds *[lanes]uint16) uint64 {
	word := uint64(bounds[0]) | uint64(bounds[1])<<16 | uint64(bounds[2])<<32 | uint64(bounds[3])<<48 // one load
	signs := (word + maxTicks*everyLane) & laneSigns >> 15
	// The product gathers the four signs in its top lane.
	return signs * 0x0001_0002_0004_0008 >> 48
}

// firstReaching returns the first word, from the given one on, with a lane of
// at least floor; or len(words).
func firstReaching(words []uint64, from int, floor uint16) int {
	// Adding this carries into a lane's top bit exactly when it reaches floor.
	lift := uint64(0x8000-floor) * everyLane
	rest := words[from:]
	for len(rest) >= 4 && ((rest[0]+lift)|(rest[1]+lift)|(rest[2]+lift)|(rest[3]+lift))&laneSigns == 0 {
		rest = rest[4:]
	}
	for len(rest) > 0 && (rest[0]+lift)&laneSigns == 0 {
		rest = rest[1:]
	}
	return len(words) - len(rest)
}
