package index

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
)

// MaxDepth is how many results of a search can be paged through. A page costs
// as much as all those before it. A listing has no such limit.
const MaxDepth = 10_000

// ErrBadCursor means that [Query.After] is not a [Results.Next].
var ErrBadCursor = errors.New("not a cursor that a previous page gave")

// A place is a position in the order of results: by falling score, then by
// key. It names no slot, so it outlives a restart.
type place struct {
	score float64
	key   string
}

func (p place) compare(other place) int {
	if p.score != other.score {
		return cmp.Compare(other.score, p.score)
	}
	return cmp.Compare(p.key, other.key)
}

// A bookmark is where a page ended: after so many results, at a place. Its
// zero value is the start.
type bookmark struct {
	given int
	place
}

func (b bookmark) String() string {
	return fmt.Sprintf("%d-%x-%s", b.given, math.Float64bits(b.score), b.key)
}

func parseBookmark(cursor string) (bookmark, error) {
	if cursor == "" {
		return bookmark{}, nil
	}
	parts := strings.SplitN(cursor, "-", 3)
	if len(parts) != 3 || len(parts[2]) < catalog.IDLength {
		return bookmark{}, ErrBadCursor
	}
	given, givenErr := strconv.Atoi(parts[0])
	score, scoreErr := strconv.ParseUint(parts[1], 16, 64)
	if givenErr != nil || scoreErr != nil || given >= MaxDepth {
		return bookmark{}, ErrBadCursor
	}
	return bookmark{given, place{math.Float64frombits(score), parts[2]}}, nil
}

// resume returns the position in a ranking at which the next page starts.
// Writes since the previous page have moved every score a little. Its last hit
// has moved with them, and still marks where that page ended.
func (b bookmark) resume(all []ranked) int {
	if b.key == "" {
		return 0
	}
	if at := slices.IndexFunc(all, func(r ranked) bool { return r.key == b.key }); at >= 0 {
		return at + 1
	}
	return sort.Search(len(all), func(i int) bool { return b.compare(all[i].place) < 0 })
}

// page returns the units that follow a bookmark, and the cursor of the page after.
func (v *view) page(s *scorer, selected *selection, after bookmark, limit int) (page []ranked, next string) {
	// One result more than the page tells whether another page follows.
	for size := after.given + limit + 1; ; size = min(2*size, MaxDepth+limit) {
		all := v.rank(s, selected, size)
		start := after.resume(all)
		switch end := start + limit; {
		case end < min(len(all), MaxDepth):
			return all[start:end], bookmark{end, all[end-1].place}.String()
		case len(all) < size || size >= MaxDepth:
			return all[start:min(end, len(all))], ""
		}
	}
}
