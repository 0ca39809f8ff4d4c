package crawler

import (
	"context"
	"errors"

	"github.com/vouchdex/vouchdex/catalog"
)

const (
	// maxItems is how many links to agents and catalogs one visit follows.
	maxItems = 500
	// maxUnvisited is a large organisation's whole catalog.
	maxUnvisited = 5000
)

// A reader reads what is at a place.
type reader func(context.Context, place) (served, attempt)

// followLink reads what a collection or catalog links to, once a visit. What is
// there is credited to the host that serves it, not to the one that lists it.
func (v *visit) followLink(ctx context.Context, link string, from place, read reader) {
	address, err := catalog.NormalizeURL(link)
	if err != nil {
		v.findings.Append(badLink.Saw("a link cannot be followed: %v", err).At(from.url))
		return
	}
	id := catalog.URLID(address)
	if v.followed[id] || v.listed[id] != nil {
		return
	}
	v.followed[id] = true
	if len(v.followed) > maxItems || ctx.Err() != nil {
		v.putOff(address, from)
		return
	}
	h := v.hostOf(address)
	if h.resting {
		v.postpone(from.at(address))
		return
	}
	_, a := read(ctx, from.at(address))
	if errors.Is(a.err, errVisitLimit) {
		v.putOff(address, from)
		return
	}
	v.report(a)
	h.resting = a.final()
}

// putOff leaves a link that is past the visit's budget, and says so once.
func (v *visit) putOff(address string, from place) {
	if !v.overBudget {
		v.overBudget = true
		v.findings.Append(visitLimit.Saw("the visit reached a limit of links, hosts, requests or time before %s", address).At(from.url))
	}
	v.postpone(from.at(address))
}

func (v *visit) postpone(link place) {
	if target, err := ParseTarget(link.url); err == nil && len(v.unvisited) < maxUnvisited {
		v.unvisited = append(v.unvisited, Link{target, link.allowPrivate})
	}
}
