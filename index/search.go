package index

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
)

// A Query asks for a page of results.
type Query struct {
	// Text is any text: no character in it has a special meaning. Without it
	// the results are all the units that pass the filter, in order of id.
	Text   string
	Filter Filter
	// FitOnly leaves out of the hits what matches too little of the text to be
	// an answer to it. It does not change the counts.
	FitOnly bool
	Facets  []Field
	// Limit is the size of the page, at least 1.
	Limit int
	// After is the [Results.Next] of the previous page.
	After string
}

// Results are a page of hits.
type Results struct {
	Hits []Hit
	// Total counts the results on all pages. For a query with text and no
	// facets it stops at [MaxTotal].
	Total  int
	Facets map[Field][]catalog.Bucket
	// Next is empty on the last page.
	Next string
}

// MaxTotal is where a search stops counting.
const MaxTotal = 1000

// ErrBadCursor means that [Query.After] is not a [Results.Next].
var ErrBadCursor = errors.New("not a cursor that a previous page gave")

// Search answers a query.
func (ix *Index) Search(query Query) (Results, error) {
	after, err := parsePlace(query.After)
	if err != nil {
		return Results{}, err
	}
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	if ix.view == nil {
		return Results{}, ErrClosed
	}
	selected := ix.view.selection(&query.Filter)
	if strings.TrimSpace(query.Text) == "" {
		return ix.view.list(&query, selected, after)
	}
	return ix.view.search(&query, selected, after)
}

// A place is a position in the order of results: by falling score, then by
// key. It names no slot, so it outlives a restart.
type place struct {
	score uint32
	key   string
}

func (p place) before(other place) bool {
	return p.score > other.score || p.score == other.score && p.key < other.key
}

func (p place) String() string { return fmt.Sprintf("%d-%s", p.score, p.key) }

// parsePlace returns nil for the empty cursor of a first page.
func parsePlace(cursor string) (*place, error) {
	if cursor == "" {
		return nil, nil
	}
	number, key, _ := strings.Cut(cursor, "-")
	score, err := strconv.ParseUint(number, 10, 32)
	if err != nil || len(key) < catalog.IDLength {
		return nil, ErrBadCursor
	}
	return &place{uint32(score), key}, nil
}

func (v *view) search(query *Query, selected *selection, after *place) (Results, error) {
	terms, err := v.lookUp(query.Text)
	if err != nil {
		return Results{}, err
	}
	scorer := newScorer(terms, query.FitOnly)
	// One result more than the page tells whether another page follows.
	top := newRanking(v, scorer, selected, after, query.Limit+1)
	counts := v.newTally(query.Facets, selected, func(u *unit) catalog.ID { return u.group })
	sweep(scorer, slot(len(v.units)), top, counts)

	ranked := top.finish()
	results := Results{Total: counts.total, Facets: counts.facets()}
	if len(ranked) > query.Limit {
		ranked = ranked[:query.Limit]
		results.Next = ranked[query.Limit-1].String()
	}
	results.Hits = make([]Hit, len(ranked))
	for i, r := range ranked {
		relevance := float64(scorer.score(r.slot)) / float64(scorer.highest)
		if results.Hits[i], err = v.hit(r.slot, scorer.bestSkills()); err != nil {
			return Results{}, err
		}
		if results.Hits[i].Routes, err = v.routes(r.slot, selected); err != nil {
			return Results{}, err
		}
		results.Hits[i].Relevance = relevance
	}
	return results, nil
}
