package index

import (
	"math/bits"
	"unsafe"
)

// The loops in this file are where a search spends its time. They treat a word
// as four lanes of 16 bits, and so add or compare four sums at once.
const (
	lanes     = 4
	everyLane = 0x0001_0001_0001_0001
	laneSigns = 0x8000 * everyLane
	// maxTicks leaves the top bit of a lane free.
	maxTicks = 1<<15 - 1

	groupSize = 16
	// blockSize is the most slots swept at a time. Their sums fit in a
	// processor's nearest cache.
	blockSize   = 1 << 13
	blockGroups = blockSize / groupSize
)

// A group holds the sums of groupSize consecutive slots, in ticks.
type group [groupSize / lanes]uint64

// A block is the working memory of a sweep.
type block struct {
	// sums has each slot's at the slot modulo blockSize.
	sums   [blockGroups]group
	wanted [blockGroups]uint16
	found  [blockSize]candidate
	// pending is room for those of a ranking.
	pending [blockSize]candidate
}

// groups returns the part of a block for a range of slots that starts a group.
func (b *block) groups(from, to slot) []group {
	return b.sums[from%blockSize/groupSize:][:(to-from+groupSize-1)/groupSize]
}

// bySlot returns the sums one by one. As on every platform that we build for,
// the lowest lane must come first in memory.
func (b *block) bySlot() *[blockSize]uint16 { return (*[blockSize]uint16)(unsafe.Pointer(&b.sums)) }

// addList adds the bounds of the postings below end, and returns how many those were.
//
//go:noinline // so that the loop has the registers to itself
func (b *block) addList(list []posting, end slot, factor uint32) int {
	sums, stop := b.bySlot(), newPosting(end, 0)
	for i, p := range list {
		if p >= stop {
			return i
		}
		sums[p.slot()%blockSize] += uint16(uint32(p.bound())*factor>>16 + 1)
	}
	return len(list)
}

// takeList zeroes the sums of the postings below end. It returns the slots
// whose sum was at least floor, and how many postings there were.
//
//go:noinline // as addList
func (b *block) takeList(list []posting, end slot, floor uint32) (found []candidate, taken int) {
	sums, stop := b.bySlot(), newPosting(end, 0)
	var count uint32
	for ; taken < len(list) && list[taken] < stop; taken++ {
		s := list[taken].slot()
		sum := uint32(sums[s%blockSize])
		sums[s%blockSize], b.found[count%blockSize] = 0, newCandidate(s, sum)
		count += ^(sum - floor) >> 31 // as in groupsReaching
	}
	return b.found[:count], taken
}

// levels hold four bits for every slot, such as a very common term's bound,
// rounded up. A word covers a group, and its nth nibble in each lane the group's nth word.
type levels []uint64

const (
	maxLevel  = 15
	levelSize = maxImpact / maxLevel
)

func levelOf(bound uint8) uint64 { return (uint64(bound) + levelSize - 1) / levelSize }

func levelShift(s slot) slot { return s%lanes*16 + s%groupSize/lanes*4 }

func (l levels) grownTo(slots int) levels {
	return append(l, make(levels, (slots+groupSize-1)/groupSize-len(l))...)
}

func (l levels) set(s slot, level uint64) {
	l[s/groupSize] = l[s/groupSize]&^(maxLevel<<levelShift(s)) | level<<levelShift(s)
}

func (l levels) at(s slot) uint32 { return uint32(l[s/groupSize] >> levelShift(s) & maxLevel) }

const nibbles = maxLevel * everyLane

//go:noinline // as addList
func setLevels(groups []group, l levels, factor uint64) {
	for i, word := range l[:len(groups)] {
		g := &groups[i]
		g[0], g[1], g[2], g[3] = word&nibbles*factor, word>>4&nibbles*factor, word>>8&nibbles*factor, word>>12&nibbles*factor
	}
}

//go:noinline // as addList
func addLevels(groups []group, l levels, factor uint64) {
	for i, word := range l[:len(groups)] {
		g := &groups[i]
		g[0] += word & nibbles * factor
		g[1] += word >> 4 & nibbles * factor
		g[2] += word >> 8 & nibbles * factor
		g[3] += word >> 12 & nibbles * factor
	}
}

// reaching returns the slots whose sum is at least floor, each as a candidate
// with that sum. The groups start at the slot first.
func (b *block) reaching(groups []group, first slot, floor uint32) []candidate {
	// Adding this carries into a lane's top bit exactly when it reaches floor.
	lift := uint64(maxTicks+1-min(floor, maxTicks+1)) * everyLane
	found := b.found[:0]
	for _, i := range b.groupsReaching(groups, lift) {
		g := &groups[i]
		signs := (g[0]+lift)&laneSigns>>3 | (g[1]+lift)&laneSigns>>2 | (g[2]+lift)&laneSigns>>1 | (g[3]+lift)&laneSigns
		for ; signs != 0; signs &= signs - 1 {
			bit := slot(bits.TrailingZeros64(signs))
			word, lane := bit%4, bit/16%lanes
			found = append(found, newCandidate(first+slot(i)*groupSize+word*lanes+lane, uint32(uint16(g[word]>>(16*lane)))))
		}
	}
	return found
}

// groupsReaching notes every group, and counts those that are wanted. A branch
// would be mispredicted for each.
//
//go:noinline // as addList
func (b *block) groupsReaching(groups []group, lift uint64) []uint16 {
	var count uint64
	for i := range groups {
		g := &groups[i]
		signs := ((g[0] + lift) | (g[1] + lift) | (g[2] + lift) | (g[3] + lift)) & laneSigns
		b.wanted[count%blockGroups] = uint16(i)
		count += (signs | -signs) >> 63
	}
	return b.wanted[:count]
}
