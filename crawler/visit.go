package crawler

import (
	"context"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// maxVisitTime lets a host list a few hundred agents, and frees a worker from
// one that stalls.
const maxVisitTime = 2 * time.Minute

// A visit is the state of one call to [Crawler.Visit]. One goroutine uses it.
type visit struct {
	*Crawler
	// home is the target's host.
	home       string
	credential *Credential
	notes      *notebook

	found []*find
	// listed holds each find under its id, and those of other URLs that led to it.
	listed map[catalog.ID]*find
	// followed holds the ids of the links that were dealt with.
	followed map[catalog.ID]bool
	findings protocol.Findings
	// passedOver has a finding for each catalog entry of a type that is not read.
	passedOver []catalog.Finding
	unvisited  []Link
	gone       []string
	overBudget bool
	retryAfter time.Duration
	catalogs   catalogs

	hosts       map[string]*host
	ahead       map[place]*call
	answers     map[answerKey]answer
	inspections map[place]inspection
	// resolved holds the DIDs whose notes are up to date.
	resolved map[string]bool

	requests, bytes int
	// credentialUses rises whenever something read with the credential is used.
	credentialUses int
}

func (c *Crawler) newVisit(home string, credential *Credential) *visit {
	return &visit{
		Crawler: c, home: home, credential: credential, notes: c.newNotebook(),
		listed: map[catalog.ID]*find{}, followed: map[catalog.ID]bool{}, catalogs: newCatalogs(),
		hosts: map[string]*host{}, ahead: map[place]*call{},
		answers: map[answerKey]answer{}, inspections: map[place]inspection{}, resolved: map[string]bool{},
	}
}

// Visit reads what a target publishes. A bare domain is tried at every
// discovery route; a URL with a path is read as it is; a DID or a handle is
// resolved to its descriptions.
func (c *Crawler) Visit(ctx context.Context, request Request) Result {
	ctx, cancel := context.WithTimeout(ctx, maxVisitTime)
	defer cancel()
	v := c.newVisit(request.Target.host, request.Credential)
	start := place{url: request.Target.text, allowPrivate: request.AllowPrivate}

	var outcome Outcome
	switch kind := request.Target.kind; {
	case kind == didTarget || kind == handleTarget:
		outcome = v.identifier(ctx, request.Target, request.AllowPrivate)
	case request.Refresh:
		outcome = v.refresh(ctx, start, request.Protocol)
	case request.Protocol == catalog.AGUI:
		outcome = v.declare(ctx, start, request.Name, request.Description)
	case kind == siteTarget:
		outcome = v.site(ctx, start)
	default:
		outcome = v.path(ctx, start)
	}
	for _, f := range v.found {
		v.addListing(ctx, f)
	}
	return v.result(outcome)
}

func (v *visit) result(outcome Outcome) Result {
	result := Result{
		Findings: append(v.findings.List(), v.passedOver...), Outcome: outcome,
		RetryAfter: v.retryAfter, Notes: v.notes.list(), Unvisited: v.unvisited, Gone: v.gone,
	}
	for _, f := range v.found {
		result.Observations = append(result.Observations, f.Observation)
	}
	return result
}

// A place is a URL, and whether whoever named it may use network.allow.
type place struct {
	url          string
	allowPrivate bool
}

func (p place) at(url string) place { return place{url, p.allowPrivate} }

// linksFrom returns the standing of the links in an answer from p: only a
// private host may point to another.
func (p place) linksFrom(response *reply) place {
	return place{response.URL, p.allowPrivate && response.Private}
}

// A find is an observation, with what the rest of the visit needs to know of it.
type find struct {
	catalog.Observation
	// ids are those of the URLs that led to it, its own first.
	ids []catalog.ID
	// artifact is the document as it was served, if it has a URL of its own.
	artifact   []byte
	servedFrom string
	// allowPrivate is that of its links.
	allowPrivate bool
}

// list adds a find under the URL that it is published at. That differs from the
// requested one after a permanent redirect.
func (v *visit) list(f *find, requested, published string) {
	if protocol.RedactURLs(published) != published {
		published = requested
	}
	f.Entry.ID, f.Entry.URL = catalog.URLID(published), published
	if catalog.URLID(requested) != f.Entry.ID {
		f.MovedFrom = requested
	}
	if earlier := v.listed[f.Entry.ID]; earlier != nil {
		f = earlier
	} else {
		v.found = append(v.found, f)
	}
	v.alias(f, catalog.URLID(published), catalog.URLID(requested))
}

// alias records that the URLs with these ids lead to a find.
func (v *visit) alias(f *find, ids ...catalog.ID) {
	for _, id := range ids {
		if v.listed[id] != f {
			v.listed[id], f.ids = f, append(f.ids, id)
		}
	}
}
