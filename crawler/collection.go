package crawler

import (
	"context"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol/anp"
)

// ANP sets no limits on a collection. Real ones have one page of a few items.
const (
	maxPages = 50
	maxItems = 500
)

// A walk is the progress through one collection.
type walk struct {
	pages, items map[string]bool
	// closed holds the origins that could not be reached or asked to be left alone.
	closed map[string]bool
}

// collection lists the agents on a collection page and those that follow it.
// Each is credited to the host that serves it, not to the one that lists it.
func (v *visit) collection(ctx context.Context, s served) {
	w := walk{pages: map[string]bool{s.from.url: true}, items: map[string]bool{}, closed: map[string]bool{}}
	first := s.from.url
	for {
		page, links := anp.ReadPage(s.value, s.response.URL), s.from.linksFrom(s.response)
		if !v.readItems(ctx, w, page.Items, links) || page.Next == "" {
			break
		}
		next, ok := v.nextPage(ctx, w, page.Next, links)
		if !ok {
			break
		}
		s = next
	}
	if len(w.items) == 0 {
		v.findings.Append(emptyCollection.Saw("the collection lists no agents").At(first))
	}
}

// readItems reports whether the walk may go on.
func (v *visit) readItems(ctx context.Context, w walk, items []string, page place) bool {
	for _, item := range items {
		address, err := catalog.NormalizeURL(item)
		switch {
		case err != nil:
			v.findings.Append(badLink.Saw("an item cannot be followed: %v", err).At(page.url))
		case w.items[address] || v.listed[catalog.URLID(address)] || w.closed[catalog.Origin(address)]:
			w.items[address] = true
		case len(w.items) >= maxItems || ctx.Err() != nil:
			v.findings.Append(visitLimit.Saw("the visit ended after %d of the collection's items", len(w.items)).At(page.url))
			return false
		default:
			w.items[address] = true
			_, a := v.readDescriptor(ctx, page.at(address))
			v.report(a)
			w.closed[catalog.Origin(address)] = a.final()
		}
	}
	return !w.closed[catalog.Origin(page.url)]
}

func (v *visit) nextPage(ctx context.Context, w walk, link string, page place) (served, bool) {
	stop := func(why catalog.Finding) (served, bool) {
		v.findings.Append(why.At(page.url))
		return served{}, false
	}
	address, err := catalog.NormalizeURL(link)
	switch {
	case err != nil || catalog.Origin(address) != catalog.Origin(page.url):
		return stop(badLink.Saw("the next page, %q, is not on the collection's origin", link))
	case w.pages[address]:
		return stop(badLink.Saw("the next page, %s, was already read", address))
	case len(w.pages) == maxPages:
		return stop(visitLimit.Saw("only the first %d pages were read", maxPages))
	}
	w.pages[address] = true
	next, a := v.load(ctx, page.at(address))
	if v.report(a) != Read {
		return served{}, false
	}
	if !anp.IsPage(next.value) {
		return stop(badLink.Saw("the next page, %s, is not a collection page", address))
	}
	return next, true
}
