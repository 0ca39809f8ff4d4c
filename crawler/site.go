package crawler

import (
	"context"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/protocol/a2a"
	"github.com/vouchdex/vouchdex/internal/protocol/acp"
	"github.com/vouchdex/vouchdex/internal/protocol/anp"
	"github.com/vouchdex/vouchdex/internal/protocol/ard"
	"github.com/vouchdex/vouchdex/internal/protocol/mcp"
)

const (
	homeRoute = "/"
	// mcpRoute is where the MCP SDKs serve by default.
	mcpRoute = "/mcp"
)

// siteRoutes are the paths at which a bare domain may have a document.
var siteRoutes = slices.Concat(a2a.CardPaths, []string{anp.CollectionPath, anp.DescriptionPath}, ard.Paths, mcp.CardPaths, sharedRoutes)

// sharedRoutes belong to no protocol, so what else a site has there is no fault.
var sharedRoutes = []string{acp.ListPath, homeRoute}

// site tries every discovery route of a host.
func (v *visit) site(ctx context.Context, root place) Outcome {
	// robots.txt is itself a route, so a remembered one will not do. A failure
	// shows at the first route that needs it.
	h := v.hostOf(root.url)
	_ = v.readRobots(ctx, h, root.allowPrivate)

	g := v.guess(ctx, root, h.origin, siteRoutes)
	if !g.last.final() && h.robots != nil && v.readCatalogs(ctx, h.robots.Agentmaps, place{h.origin + "/robots.txt", root.allowPrivate && h.robotsPrivate}) {
		g.outcome = Read
	}
	if endpoint := root.at(h.origin + mcpRoute); !g.last.final() && !v.describes(endpoint.url) {
		g.add(v.readEndpoint(ctx, served{from: endpoint}, !g.walled))
	}
	// A host such as mcp.example.com may be one endpoint, at its root.
	if g.outcome == NotFound && v.readEndpoint(ctx, served{from: root}, false).outcome == Read {
		return Read
	}
	// alice.example.com may be a handle, which example.com answers for.
	if (g.outcome == NotFound || g.last.failure == fetch.DNS) && v.tryAsHandle(ctx, root) {
		return Read
	}
	v.findings.Append(g.worthReporting()...)
	switch {
	case g.outcome != NotFound:
		return g.outcome
	case g.disallowed != nil: // what may not be looked for is not known to be missing
		return v.report(*g.disallowed)
	default:
		v.findings.Append(nothingFound.Saw("no card, description, catalog or MCP server is at any discovery route, such as %s", siteRoutes[0]).At(root.url))
		return NotFound
	}
}

// describes reports whether an MCP endpoint is listed, by itself or through a
// descriptor from its own site.
func (v *visit) describes(endpoint string) bool {
	id := catalog.URLID(endpoint)
	return slices.ContainsFunc(v.found, func(f *find) bool {
		return f.Entry.Protocol == catalog.MCP && len(f.Entry.Endpoints) > 0 &&
			!f.Entry.Endpoints[0].Foreign && idOfLink(f.Entry.Endpoints[0].URL) == id
	})
}

// readEndpoint lists a live MCP server. If its card is at the standard place
// beside it, the card is the entry, and has the live tools.
func (v *visit) readEndpoint(ctx context.Context, s served, trustGate bool) attempt {
	before := len(v.found)
	a := v.readLive(ctx, s, trustGate)
	if a.outcome != Read || len(v.found) == before || strings.Contains(s.from.url, "?") {
		return a
	}
	live := v.found[before]
	if card, loaded := v.load(ctx, s.from.at(strings.TrimRight(s.from.url, "/")+mcp.CardSuffix)); loaded.outcome == Read {
		v.take(ctx, card)
	}
	if len(v.found) > before+1 && sameAgent(&v.found[before+1].Entry, &live.Entry) {
		v.found = slices.Delete(v.found, before, before+1)
		v.alias(v.found[before], live.ids...)
	}
	return a
}
