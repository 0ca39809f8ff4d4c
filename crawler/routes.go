package crawler

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/protocol/a2a"
	"github.com/vouchdex/vouchdex/internal/protocol/anp"
)

// siteRoutes are the paths at which a bare domain may have a document.
var siteRoutes = slices.Concat(a2a.CardPaths, []string{anp.CollectionPath, anp.DescriptionPath})

// mcpRoute is where the MCP SDKs serve by default.
const mcpRoute = "/mcp"

// site tries every discovery route of a host.
func (v *visit) site(ctx context.Context, root place) Outcome {
	origin := catalog.Origin(root.url)
	g := v.guess(ctx, root, origin, siteRoutes)
	if !g.last.final() {
		endpoint := root.at(origin + mcpRoute)
		g.add(v.readLive(ctx, served{from: endpoint}, !g.walled))
	}
	// A host such as mcp.example.com may be one endpoint, at its root.
	if g.outcome == NotFound && v.readLive(ctx, served{from: root}, false).outcome == Read {
		return Read
	}
	// alice.example.com may be a handle, which example.com answers for.
	if (g.outcome == NotFound || g.last.failure == fetch.DNS) && v.tryAsHandle(ctx, root) {
		return Read
	}
	v.findings.Append(g.worthReporting()...)
	if g.outcome == NotFound {
		v.findings.Append(nothingFound.Saw("nothing is published at %s or %s", strings.Join(siteRoutes, ", "), mcpRoute).At(root.url))
	}
	return g.outcome
}

// guesses is what came of trying routes that nobody named.
type guesses struct {
	outcome Outcome
	// findings leave out the routes that simply are not there.
	findings []catalog.Finding
	last     attempt
	// walled means that the host wants a sign-in for paths that are public by
	// their nature, so a demand for one says nothing about what is behind it.
	walled bool
}

func (g *guesses) add(a attempt) {
	g.last = a
	g.walled = g.walled || a.status == http.StatusUnauthorized
	if a.absent {
		return
	}
	g.outcome = best(g.outcome, a.outcome)
	if a.outcome != Read {
		g.findings = append(g.findings, a.why)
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

// guess tries routes below a base URL.
func (v *visit) guess(ctx context.Context, from place, base string, routes []string) guesses {
	g := guesses{outcome: NotFound}
	for _, route := range routes {
		address := base + route
		if v.listed[catalog.URLID(address)] {
			continue
		}
		before := len(v.observations)
		_, a := v.readDocument(ctx, from.at(address))
		if before > 0 && len(v.observations) == before+1 && slices.Contains(a2a.CardPaths, route) {
			v.dropOlderCard()
		}
		if g.add(a); a.final() {
			break
		}
	}
	return g
}

// dropOlderCard drops the last observation if it is the one before it again.
// SDKs serve an agent under both file names, sometimes in two versions.
func (v *visit) dropOlderCard() {
	last := len(v.observations) - 1
	current, older := &v.observations[last-1].Entry, &v.observations[last].Entry
	sharesEndpoint := slices.ContainsFunc(older.Endpoints, func(o catalog.Endpoint) bool {
		return slices.ContainsFunc(current.Endpoints, func(c catalog.Endpoint) bool { return c.URL == o.URL })
	})
	if current.Protocol == older.Protocol && current.Name == older.Name && (sharesEndpoint || len(older.Endpoints) == 0) {
		v.observations = v.observations[:last]
	}
}

// path reads a URL as a document. Failing that, it may be an agent's base path
// or a live MCP endpoint.
func (v *visit) path(ctx context.Context, p place) Outcome {
	s, a := v.readDocument(ctx, p)
	if !mayBeEndpoint(p.url, a) {
		return v.report(a)
	}
	var cards guesses
	if !strings.Contains(p.url, "?") {
		cards = v.guess(ctx, p, strings.TrimRight(p.url, "/"), a2a.CardPaths)
	}
	if !cards.last.final() {
		// Beside a card, a sign-in is that of the agent's own endpoint.
		a = either(a, v.readLive(ctx, s, cards.outcome != Read))
	}
	if a.outcome == Read {
		return Read
	}
	v.findings.Append(cards.worthReporting()...)
	if cards.outcome == Read {
		return Read
	}
	return best(v.report(a), cards.outcome)
}

// refresh reads a listed entry's URL, and nothing beside it.
func (v *visit) refresh(ctx context.Context, p place, listedAs catalog.Protocol) Outcome {
	s, a := v.readDescriptor(ctx, p)
	if (listedAs == "" || listedAs == catalog.MCP) && mayBeEndpoint(p.url, a) {
		a = either(a, v.readLive(ctx, s, true))
	}
	return v.report(a)
}

// mayBeEndpoint reports whether a URL that gave no descriptor deserves a POST.
// MCP servers answer a GET with anything, 404 included, but a file is a file.
func mayBeEndpoint(url string, a attempt) bool {
	url, _, _ = strings.Cut(url, "?")
	isFile := layouts[extension(url)] != nil || strings.HasSuffix(url, anp.CollectionPath)
	return !isFile && a.outcome != Read && a.outcome != Gone && a.status != 0 && !a.final()
}

// either returns the attempt that explains a URL. That is the GET, unless the
// POST found a server, or an outage behind a refused GET, or is all that the URL
// takes.
func either(get, post attempt) attempt {
	if post.outcome == Read || post.outcome == Unreachable && get.status >= http.StatusBadRequest || get.status == http.StatusMethodNotAllowed {
		return post
	}
	return get
}
