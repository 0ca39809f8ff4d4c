package index

import (
	"cmp"
	"context"
	"slices"
	"sync"

	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
	"github.com/maypok86/otter/v2"
)

// cachedPostings are a term's postings, decoded from Bleve's segments into one list.
type cachedPostings struct {
	postings

	// mu guards bringing the list up to date. Once it is, it cannot change
	// until the view does, which waits for every search to end.
	mu         sync.Mutex
	generation uint64
	typical    typicalLengths
	// end is the first slot that has not been looked for.
	end slot
	// holders are for the audiences that have asked in this generation.
	holders []holderCount
}

type holderCount struct {
	audience string
	count    int
}

// maxHolderCounts is more audiences than ask for one term between two writes.
const maxHolderCounts = 64

func (p *cachedPostings) bytes() uint32 {
	const overhead = 400
	return uint32(overhead + 4*(cap(p.list)+cap(p.details)+cap(p.spread)) + 8*(cap(p.directory)+cap(p.levels)))
}

// The cache may hold this many bytes for each unit, which is enough for the
// terms that searches keep using, and never less than the minimum.
const (
	cacheBytesPerUnit = 700
	minCacheBytes     = 64 << 20
)

type postingsCache struct {
	terms *otter.Cache[string, *cachedPostings]
}

func newPostingsCache() *postingsCache {
	return &postingsCache{otter.Must(&otter.Options[string, *cachedPostings]{
		MaximumWeight: minCacheBytes,
		Weigher:       func(_ string, p *cachedPostings) uint32 { return p.bytes() },
	})}
}

func (c *postingsCache) resize(units int) {
	c.terms.SetMaximum(uint64(max(minCacheBytes, units*cacheBytesPerUnit)))
}

// Warm decodes the postings of the common words, which takes the first searches
// after a start a long time. It stops when ctx ends.
func (ix *Index) Warm(ctx context.Context) error {
	var words []string
	err := ix.reading(func(v *view) error {
		for word, holders := range v.vocabulary.atMost {
			if int(holders)*warmShare >= v.count {
				words = append(words, word)
			}
		}
		slices.SortFunc(words, func(a, b string) int { return cmp.Compare(v.vocabulary.atMost[b], v.vocabulary.atMost[a]) })
		return nil
	})
	for i := 0; i < len(words) && err == nil && ctx.Err() == nil; i++ {
		err = ix.reading(func(v *view) error {
			_, _, err := v.postingsOf(stem(words[i]).term, v.selection(new(Filter)))
			return err
		})
	}
	return err
}

// warmShare makes a word common enough when one in so many units holds it.
const warmShare = 500

// postingsOf returns a term's postings as of this generation, and how many of
// the visible units hold it. Counting any other would let scores tell of them.
func (v *view) postingsOf(term string, visible *selection) (_ *postings, holders int, err error) {
	p, ok := v.postings.terms.GetIfPresent(term)
	if !ok {
		p, _ = v.postings.terms.SetIfAbsent(term, new(cachedPostings))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.generation != v.generation {
		if err := v.refresh(p, term); err != nil {
			return nil, 0, err
		}
	}
	if visible.units == len(v.units) {
		return &p.postings, len(p.list), nil
	}
	at := slices.IndexFunc(p.holders, func(h holderCount) bool { return h.audience == visible.key })
	if at < 0 {
		at = len(p.holders) % maxHolderCounts
		p.holders = append(p.holders[:at], holderCount{visible.key, p.countAmong(visible.BitSet)})
	}
	return &p.postings, p.holders[at].count, nil
}

// refresh appends the postings of the units that were added since it last ran.
func (v *view) refresh(p *cachedPostings, term string) error {
	before := p.bytes()
	if p.typical != v.typical {
		p.postings, p.end, p.typical = postings{}, 0, v.typical
	}
	known := len(p.list)
	if err := v.decode(p, term); err != nil {
		p.postings, p.end = postings{}, 0
		return err
	}
	p.sortFrom(known) // a merge joins segments in any order
	p.extendDirectory(known, len(v.units))
	p.extendLevels(known, len(v.units))
	p.end, p.generation, p.holders = slot(len(v.units)), v.generation, p.holders[:0]
	if p.bytes() != before {
		v.postings.terms.Set(term, p) // weighs it again
	}
	return nil
}

// decode appends the postings for the slots from p.end on.
func (v *view) decode(p *cachedPostings, term string) error {
	lists, total := make([]segmentapi.PostingsList, len(v.segments)), 0
	for i, seg := range v.segments {
		if seg.end <= p.end {
			continue
		}
		dictionary, err := seg.Segment().Dictionary(textField)
		if err == nil {
			lists[i], err = dictionary.PostingsList([]byte(term), nil, nil)
		}
		if err != nil {
			return err
		}
		total += int(lists[i].Count())
	}
	if p.list == nil {
		p.list, p.details = make([]posting, 0, total), make([]detail, 0, total)
	}
	weigher := weigher{view: v, marked: isMarked(term)}
	for i, list := range lists {
		if list == nil || list.Count() == 0 {
			continue
		}
		iterator := list.Iterator(!weigher.marked, false, !weigher.marked, nil)
		next, err := iterator.Next()
		for ; next != nil && err == nil; next, err = iterator.Next() {
			if s := v.segments[i].slots[next.Number()]; s != noSlot && s >= p.end {
				weigher.add(&p.postings, s, next)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A weigher works out a term's impacts from what [passagesField] wrote.
type weigher struct {
	view *view
	// marked is for a term that is no part of the text. To hold it is a perfect match.
	marked     bool
	inPassages []passageImpact
}

func (w *weigher) add(p *postings, s slot, stored segmentapi.Posting) {
	if w.inPassages = w.inPassages[:0]; w.marked {
		w.inPassages = append(w.inPassages, passageImpact{impact: maxImpact})
		p.add(s, maxImpact, w.inPassages)
		return
	}
	size, typical := w.view.sizes[s], w.view.typical
	discount := passageDiscount(int(size.passages))
	var frequency uint64
	for o := range occurrencesIn(stored) {
		w.inPassages = append(w.inPassages, passageImpact{passage: uint16(o.passage), impact: impact(o.frequency, o.length, typical.passage, discount)})
		frequency += o.frequency
	}
	p.add(s, impact(frequency, uint64(size.length), typical.unit, discount), w.inPassages)
}
