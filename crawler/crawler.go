// Package crawler visits a target or reads a file, and returns what it
// observed. It stores nothing.
//
// Every descriptor takes one path, wherever it came from: a protocol's reader
// gives its profile, package verify its identity, and the text is screened.
package crawler

import (
	"context"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/verify"
)

// A Crawler reads descriptors. It is safe for concurrent use.
type Crawler struct {
	// Fetcher makes every request. [Crawler.Import] does without it.
	Fetcher *fetch.Client
	Pins    verify.Pins
	// Now is the clock for verification. Nil means [time.Now].
	Now func() time.Time
	// Recall returns the value of a [Note] from an earlier visit, or nil when
	// the key is unknown or has expired. It may be nil.
	Recall func(ctx context.Context, key string) []byte
	// IgnoreRobots names the operator's own domains. Their robots.txt, and that
	// of their subdomains, forbids nothing.
	IgnoreRobots []string
}

func (c *Crawler) now() time.Time {
	if c.Now == nil {
		return time.Now()
	}
	return c.Now()
}

// A Request asks for one visit.
type Request struct {
	Target Target
	// AllowPrivate lets the visit use network.allow. Set it for a target that
	// the operator or a signed-in publisher named.
	AllowPrivate bool
	// Refresh says that Target is a listed entry's own URL, less any fragment.
	// Just that is read, even when it has no path: a catalog gives the entries
	// that it holds, and not those that it links to.
	Refresh bool
	// Protocol is the listed entry's, on a refresh, if the caller knows it. It
	// keeps a card that has gone behind a sign-in from being taken for a gated
	// MCP server. [catalog.AGUI] without Refresh declares that Target is such
	// an endpoint.
	Protocol catalog.Protocol
	// Name and Description are a submitter's words for an AG-UI endpoint.
	Name, Description string
	// Credential is that of the source which named Target, if it has one.
	Credential *Credential
}

// A Result is what a visit found.
type Result struct {
	Observations []catalog.Observation
	// Findings say why something was not listed. Each has its Source.
	Findings []catalog.Finding
	Outcome  Outcome
	// RetryAfter is the pause that the target's host asked for, or zero.
	RetryAfter time.Duration
	// Notes are what [Crawler.Recall] should give to later visits.
	Notes []Note
	// Unvisited are links that the visit's budget, or a busy host, left unread.
	Unvisited []Link
	// Gone are the URLs that answered 410, be they the target, routes or links.
	Gone []string
}

// A Link is a target that a document names. It may use network.allow only if
// that document was itself on a private host.
type Link struct {
	Target       Target
	AllowPrivate bool
}

// Outcome is what became of a visit's target itself, whatever became of the
// links in it.
type Outcome string

// The outcomes of a visit.
const (
	// Read: the target is a descriptor, a list of them or an MCP server, or
	// is a host or base path that has one.
	Read Outcome = "read"
	// NotFound: a 404, or a host that publishes nothing.
	NotFound Outcome = "not-found"
	// Gone: a 410.
	Gone Outcome = "gone"
	// Unreachable: a failure of the network, a 429 or a 5xx. It may pass.
	Unreachable Outcome = "unreachable"
	// Unusable: the answer is no descriptor, or policy forbade the request.
	Unusable Outcome = "unusable"
)
