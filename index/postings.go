package index

import (
	"cmp"
	"slices"
	"sync"

	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
	"github.com/maypok86/otter/v2"
)

// postings are a term's occurrences, decoded from Bleve's segments into one
// list with its impacts worked out. Position i of slots, bounds and details
// is about the same unit.
type postings struct {
	// slots ascend. Some may be dead.
	slots []slot
	// bounds hold the most that the term can add to a unit's score: half the
	// sum, rounded up, of its impacts in the unit and in its best passage.
	bounds  []uint8
	details []detail
	// inPassages holds the units' runs of further passages, from position 1 on.
	inPassages []passageImpact

	// holders counts the live units among slots.
	holders int

	// mu guards bringing the list up to date. Once it is, it cannot change
	// until the view does, which waits for every search to end.
	mu         sync.Mutex
	generation uint64
	typical    typicalLengths
	// end is the first slot that has not been looked for.
	end slot
}

// A detail is a term's impact in a unit and in the first passage that has it,
// which is most often the only one.
type detail struct {
	// more is where the other passages start in inPassages, or 0 for none.
	more    uint32
	passage uint16
	impact  uint8
	inFirst uint8
}

type passageImpact struct {
	passage uint16
	impact  uint8
	// last ends a unit's run.
	last bool
}

func (p *postings) bytes() uint32 {
	const overhead = 300
	return uint32(overhead + 4*cap(p.slots) + cap(p.bounds) + 8*cap(p.details) + 4*cap(p.inPassages))
}

// The cache may hold this many bytes for each unit, which is enough for the
// terms that searches keep using, and never less than the minimum.
const (
	cacheBytesPerUnit = 800
	minCacheBytes     = 64 << 20
)

type postingsCache struct {
	terms *otter.Cache[string, *postings]
}

func newPostingsCache() *postingsCache {
	return &postingsCache{otter.Must(&otter.Options[string, *postings]{
		MaximumWeight: minCacheBytes,
		Weigher:       func(_ string, p *postings) uint32 { return p.bytes() },
	})}
}

func (c *postingsCache) resize(units int) {
	c.terms.SetMaximum(uint64(max(minCacheBytes, units*cacheBytesPerUnit)))
}

// postingsOf returns a term's postings as of this generation.
func (v *view) postingsOf(term string, typical typicalLengths) (*postings, error) {
	p, ok := v.postings.terms.GetIfPresent(term)
	if !ok {
		p, _ = v.postings.terms.SetIfAbsent(term, new(postings))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.generation == v.generation {
		return p, nil
	}
	if p.typical != typical {
		p.slots, p.bounds, p.details, p.inPassages, p.end, p.typical = nil, nil, nil, nil, 0, typical
	}
	before := p.bytes()
	if err := v.extend(p, term); err != nil {
		return nil, err
	}
	p.holders = len(p.slots)
	if v.count < len(v.units) {
		for _, s := range p.slots {
			if !v.live.Test(uint(s)) {
				p.holders--
			}
		}
	}
	p.generation = v.generation
	if p.bytes() != before {
		v.postings.terms.Set(term, p) // weighs it again
	}
	return p, nil
}

// A posting is one unit's part of [postings], while they are being decoded.
type posting struct {
	slot   slot
	bound  uint8
	detail detail
}

// extend appends the postings of the units that were added since it last ran.
func (v *view) extend(p *postings, term string) error {
	var found []posting
	for _, seg := range v.segments {
		if seg.end <= p.end {
			continue
		}
		var err error
		if found, err = v.decode(found, p, seg, term); err != nil {
			return err
		}
	}
	// A merge joins segments in any order.
	slices.SortFunc(found, func(a, b posting) int { return cmp.Compare(a.slot, b.slot) })
	p.slots, p.bounds, p.details = slices.Grow(p.slots, len(found)), slices.Grow(p.bounds, len(found)), slices.Grow(p.details, len(found))
	for _, f := range found {
		p.slots, p.bounds, p.details = append(p.slots, f.slot), append(p.bounds, f.bound), append(p.details, f.detail)
	}
	p.end = slot(len(v.units))
	return nil
}

// decode appends a segment's postings for the slots from p.end on.
func (v *view) decode(found []posting, p *postings, seg *segment, term string) ([]posting, error) {
	dictionary, err := seg.Segment().Dictionary(textField)
	if err != nil {
		return nil, err
	}
	list, err := dictionary.PostingsList([]byte(term), nil, nil)
	if err != nil || list.Count() == 0 {
		return found, err
	}
	found = slices.Grow(found, int(list.Count()))
	for iterator := list.Iterator(true, false, true, nil); ; {
		next, err := iterator.Next()
		if err != nil || next == nil {
			return found, err
		}
		if s := seg.slots[next.Number()]; s != noSlot && s >= p.end {
			found = append(found, p.weigh(s, v.lengths[s], next.Locations()))
		}
	}
}

// weigh works out a term's impacts in a unit from the locations that
// [passagesField] wrote.
func (p *postings) weigh(s slot, length uint32, locations []segmentapi.Location) posting {
	var d detail
	var frequency uint64
	var best uint8
	if len(locations) > 1 {
		if p.inPassages == nil {
			p.inPassages = make([]passageImpact, 1)
		}
		d.more = uint32(len(p.inPassages))
	}
	for i, location := range locations {
		in := passageImpact{uint16(location.Pos()), impact(location.Start(), location.End(), p.typical.passage), i == len(locations)-1}
		if i == 0 {
			d.passage, d.inFirst = in.passage, in.impact
		} else {
			p.inPassages = append(p.inPassages, in)
		}
		frequency, best = frequency+location.Start(), max(best, in.impact)
	}
	d.impact = impact(frequency, uint64(length), p.typical.unit)
	return posting{s, uint8((int(d.impact) + int(best) + 1) / 2), d}
}

// find returns the position of a slot. Slots are spread about evenly, so it
// gallops from where the slot is likely to be, and touches little memory.
func (p *postings) find(s slot) (int, bool) {
	guess := int(uint64(s) * uint64(len(p.slots)) / uint64(p.end))
	low, high := guess, guess+1
	for stride := 8; low > 0 && p.slots[low] > s; stride *= 2 {
		low, high = max(0, low-stride), low
	}
	for stride := 8; high < len(p.slots) && p.slots[high] <= s; stride *= 2 {
		low, high = high, min(len(p.slots), high+stride)
	}
	i, ok := slices.BinarySearch(p.slots[low:high], s)
	return low + i, ok
}
