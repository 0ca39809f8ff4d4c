package crawler

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// The limits of one visit. Its requests are made one at a time.
const (
	// maxVisitTime lets a host list a few hundred agents, and frees a worker
	// from one that stalls.
	maxVisitTime = 2 * time.Minute
	// maxRequests covers every item of a full collection, with a key and a
	// definition or two each.
	maxRequests = 2000
	// maxVisitBytes bounds what a visit holds in memory.
	maxVisitBytes = 64 << 20
)

var errVisitLimit = errors.New("this visit has used up its requests or bytes")

// A visit is the state of one call to [Crawler.Visit].
type visit struct {
	*Crawler
	observations []catalog.Observation
	findings     protocol.Findings
	retryAfter   time.Duration
	// listed holds the ids of the observations.
	listed map[catalog.ID]bool
	// answers holds the keys and definitions that were asked for, which the
	// agents of one host tend to share.
	answers map[answerKey]answer

	requests, bytes int
}

func (c *Crawler) newVisit() *visit {
	return &visit{Crawler: c, listed: map[catalog.ID]bool{}, answers: map[answerKey]answer{}}
}

// Visit reads what a target publishes. A bare domain is tried at every
// discovery route; a URL with a path is read as it is; a DID or a handle is
// resolved to its descriptions.
func (c *Crawler) Visit(ctx context.Context, request Request) Result {
	ctx, cancel := context.WithTimeout(ctx, maxVisitTime)
	defer cancel()
	v := c.newVisit()
	start := place{url: request.Target.text, allowPrivate: request.AllowPrivate}

	var outcome Outcome
	switch kind := request.Target.kind; {
	case kind == didTarget || kind == handleTarget:
		outcome = v.identifier(ctx, request.Target, request.AllowPrivate)
	case request.Refresh:
		outcome = v.refresh(ctx, start, request.Protocol)
	case kind == siteTarget:
		outcome = v.site(ctx, start)
	default:
		outcome = v.path(ctx, start)
	}
	return Result{Observations: v.observations, Findings: v.findings.List(), Outcome: outcome, RetryAfter: v.retryAfter}
}

// A place is a URL, and whether whoever named it may use network.allow.
type place struct {
	url          string
	allowPrivate bool
}

func (p place) at(url string) place { return place{url, p.allowPrivate} }

// linksFrom returns the standing of the links in an answer from p: only a
// private host may point to another.
func (p place) linksFrom(response *fetch.Response) place {
	return place{response.URL, p.allowPrivate && response.Private}
}

// requestHeader asks for an A2A card as it was signed. Without the version, a
// 1.0 server may convert its card to 0.3 and keep the signature.
var requestHeader = http.Header{
	"Accept":      {"application/json, application/ld+json, */*;q=0.5"},
	"A2a-Version": {"1.0"},
}

// spend counts a request against the visit's limits.
func (v *visit) spend() error {
	if v.requests++; v.requests > maxRequests || v.bytes > maxVisitBytes {
		return errVisitLimit
	}
	return nil
}

// fetch reads the body of a success, unless it is an event stream, which an
// MCP endpoint would hold open.
func (v *visit) fetch(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	if err := v.spend(); err != nil {
		return nil, err
	}
	request.Header = requestHeader.Clone()
	stream, err := v.Fetcher.Open(ctx, request)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	response := stream.Response
	response.URL = protocol.RedactURLs(response.URL) // a redirect may lead to a pre-signed URL
	v.retryAfter = max(v.retryAfter, response.RetryAfter)
	if response.OK() && !hasMediaType(&response, eventStream) {
		response.Body, err = io.ReadAll(stream)
		v.bytes += len(response.Body)
	}
	return &response, err
}

const eventStream = "text/event-stream"

func hasMediaType(response *fetch.Response, want string) bool {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return mediaType == want
}

type answerKey struct {
	place
	sameOrigin bool
}

type answer struct {
	response *fetch.Response
	err      error
}

// get is fetch, at most once a visit for each URL. A second use still counts
// against the limits, since it is parsed and kept again.
func (v *visit) get(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	key := answerKey{place{request.URL, request.AllowPrivate}, request.SameOrigin}
	known, ok := v.answers[key]
	if !ok {
		known.response, known.err = v.fetch(ctx, request)
		v.answers[key] = known
	} else if err := v.spend(); err != nil {
		return nil, err
	} else if known.err == nil {
		v.bytes += len(known.response.Body)
	}
	return known.response, known.err
}

// list adds an observation under the URL that it is published at. That differs
// from the requested one after a permanent redirect.
func (v *visit) list(obs catalog.Observation, requested, published string) {
	if protocol.RedactURLs(published) != published {
		published = requested
	}
	obs.Entry.ID, obs.Entry.URL = catalog.URLID(published), published
	if catalog.URLID(requested) != obs.Entry.ID {
		obs.MovedFrom = requested
	}
	if !v.listed[obs.Entry.ID] {
		v.listed[obs.Entry.ID] = true
		v.observations = append(v.observations, obs)
	}
}
