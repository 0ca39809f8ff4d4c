package crawler

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
)

// guesses is what came of trying routes that nobody named.
type guesses struct {
	outcome Outcome
	// findings leave out the routes that simply are not there.
	findings []catalog.Finding
	last     attempt
	// disallowed is the first route that robots.txt forbade.
	disallowed *attempt
	// walled means that the host wants a sign-in for paths that are public by
	// their nature, so a demand for one says nothing about what is behind it.
	walled bool
}

func (g *guesses) add(a attempt) {
	g.last = a
	switch {
	case errors.Is(a.err, errDisallowed):
		if g.disallowed == nil {
			g.disallowed = &a
		}
	case a.absent:
	case a.outcome == Read:
		g.outcome = Read
	default:
		g.outcome, g.findings = best(g.outcome, a.outcome), append(g.findings, a.why)
	}
}

// worthReporting returns the findings. Some hosts crash on any path that they
// do not know, which is no error of the agent that was found.
func (g *guesses) worthReporting() []catalog.Finding {
	findings := slices.Clone(g.findings)
	for i, finding := range findings {
		if g.outcome == Read && finding.Code == unreachable.Code {
			findings[i] = routeUnchecked.Saw("%s", finding.Message).At(finding.Source)
		}
	}
	return findings
}

// guess tries routes below a base URL, a few at a time.
func (v *visit) guess(ctx context.Context, from place, base string, routes []string) guesses {
	g := guesses{outcome: NotFound}
	for batch := range slices.Chunk(routes, maxInFlight) {
		var places []place
		for _, route := range batch {
			if p := from.at(base + route); !v.visited(p.url) {
				places = append(places, p)
			}
		}
		v.fetchAhead(ctx, places)
		for _, p := range places {
			if v.visited(p.url) {
				continue
			}
			shared := slices.Contains(sharedRoutes, strings.TrimPrefix(p.url, base))
			a := v.tryRoute(ctx, p, shared)
			g.walled = g.walled || a.status == http.StatusUnauthorized && !shared
			if g.add(a); a.final() {
				return g
			}
		}
	}
	return g
}

func (v *visit) visited(url string) bool {
	id := catalog.URLID(url)
	return v.listed[id] != nil || v.followed[id]
}

func (v *visit) tryRoute(ctx context.Context, p place, shared bool) attempt {
	before := len(v.found)
	s, a := v.readDocument(ctx, p)
	switch {
	case isHome(p.url) && v.readPage(ctx, s, linked):
		return succeeded
	case shared && len(v.found) == before && len(v.catalogs.order) == 0 && a.outcome == Read:
		return attempt{outcome: NotFound, absent: true} // an empty list
	case shared && a.outcome != Read && !a.final():
		a.absent = true
	case len(v.found) == before+1 && v.listed[catalog.URLID(p.url)] == v.found[before]:
		v.dropRepeat()
	}
	return a
}

// dropRepeat drops the last find if it is an earlier one again. Hosts serve one
// agent under several file names, sometimes in several versions.
func (v *visit) dropRepeat() {
	earlier, last := v.found[:len(v.found)-1], v.found[len(v.found)-1]
	if i := slices.IndexFunc(earlier, func(f *find) bool {
		return f.Entry.Identity.Domain == last.Entry.Identity.Domain && sameAgent(&f.Entry, &last.Entry)
	}); i >= 0 {
		v.found = earlier
		v.alias(earlier[i], last.ids...)
	}
}

// sameAgent needs no equal names of an MCP server, whose endpoint is its own.
func sameAgent(first, later *catalog.Entry) bool {
	known := make(map[string]bool, len(first.Endpoints))
	for _, endpoint := range first.Endpoints {
		known[endpoint.URL] = true
	}
	sharesEndpoint := slices.ContainsFunc(later.Endpoints, func(e catalog.Endpoint) bool { return known[e.URL] })
	sameName := first.Name == later.Name
	return first.Protocol == later.Protocol &&
		(sharesEndpoint && (sameName || first.Protocol == catalog.MCP) || sameName && len(later.Endpoints) == 0)
}
