package crawler

import (
	"context"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol/anp"
)

// maxPages is ours, as ANP sets no limit. Real collections have one page.
const maxPages = 50

// collection lists the agents on a collection page and those that follow it.
func (v *visit) collection(ctx context.Context, s served) {
	first, pages, items := s.from.url, map[string]bool{s.from.url: true}, 0
	for more := true; more; {
		v.keepCopy(s.from.url, s.response, s.value)
		page, links := anp.ReadPage(s.value, s.response.URL), s.links()
		items += len(page.Items)
		for _, item := range page.Items {
			v.followLink(ctx, item, links, v.readDescriptor)
		}
		if page.Next == "" || v.hostOf(links.url).resting || len(v.unvisited) == maxUnvisited {
			break
		}
		s, more = v.nextPage(ctx, pages, page.Next, links)
	}
	if items == 0 {
		v.findings.Append(emptyCollection.Saw("the collection lists no agents").At(first))
	}
}

func (v *visit) nextPage(ctx context.Context, pages map[string]bool, link string, page place) (served, bool) {
	stop := func(why catalog.Finding) (served, bool) {
		v.findings.Append(why.At(page.url))
		return served{}, false
	}
	address, err := catalog.NormalizeURL(link)
	switch {
	case err != nil || catalog.Origin(address) != catalog.Origin(page.url):
		return stop(badLink.Saw("the next page, %q, is not on the collection's origin", link))
	case pages[address]:
		return stop(badLink.Saw("the next page, %s, was already read", address))
	case len(pages) == maxPages:
		return stop(visitLimit.Saw("only the first %d pages were read", maxPages))
	}
	pages[address] = true
	next, a := v.load(ctx, page.at(address))
	if v.report(a) != Read {
		return served{}, false
	}
	if !anp.IsPage(next.value) {
		return stop(badLink.Saw("the next page, %s, is not a collection page", address))
	}
	return next, true
}
