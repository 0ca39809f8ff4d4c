package crawler

import (
	"context"
	"net/http"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol/a2a"
	"github.com/vouchdex/vouchdex/internal/protocol/anp"
	"github.com/vouchdex/vouchdex/internal/protocol/mcp"
)

// path reads a URL as a document. Failing that, it may be a page that points to
// agents, an agent's base path or a live MCP endpoint.
func (v *visit) path(ctx context.Context, p place) Outcome {
	s, a := v.readDocument(ctx, p)
	if a.outcome != Read && a.status == http.StatusOK && v.readPage(ctx, s, linked) {
		return Read
	}
	if !mayBeEndpoint(p.url, a) {
		return v.report(a)
	}
	var cards guesses
	if !strings.Contains(p.url, "?") {
		cards = v.guess(ctx, p, strings.TrimRight(p.url, "/"), a2a.CardPaths)
	}
	if !cards.last.final() {
		// Beside a card, a sign-in is that of the agent's own endpoint.
		a = either(a, v.readEndpoint(ctx, s, cards.outcome != Read))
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
	s, a := v.readWithin(ctx, p, itsOwn)
	if a.outcome != Read && v.readPage(ctx, s, itsOwn) {
		return Read
	}
	if (listedAs == "" || listedAs == catalog.MCP) && mayBeEndpoint(p.url, a) {
		a = either(a, v.readLive(ctx, s, true))
	}
	return v.report(a)
}

// mayBeEndpoint reports whether a URL that gave no descriptor deserves a POST.
// MCP servers answer a GET with anything, 404 included, but a file is a file.
func mayBeEndpoint(url string, a attempt) bool {
	url, _, _ = strings.Cut(url, "?")
	isFile := layouts[extension(url)] != nil || strings.HasSuffix(url, anp.CollectionPath) || strings.HasSuffix(url, mcp.CardSuffix)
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
