package crawler

import (
	"errors"
	"net/http"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler/internal/robots"
	"github.com/vouchdex/vouchdex/internal/fetch"
)

// The budget of one visit.
const (
	// maxRequests covers every item of a full collection, with a key and a
	// definition or two each.
	maxRequests = 2000
	// maxGuestRequests is for a host outside the target's site, which did not
	// ask for the visit. It covers one agent with a definition for each method.
	maxGuestRequests = 120
	// maxOtherHosts keeps one document from steering a worker around the web.
	maxOtherHosts = 50
	// maxVisitBytes bounds what a visit holds in memory.
	maxVisitBytes = 64 << 20
)

var errVisitLimit = errors.New("this visit has used up its requests, hosts or bytes")

// A host is what a visit has learnt of one origin.
type host struct {
	origin, name string
	// own means that it is on the target's site.
	own      bool
	requests int
	// closed is why it is asked nothing more: it cannot be reached, or has
	// asked to be left alone.
	closed error
	// resting means that no more links to it are followed. Its keys and
	// definitions may still be asked for.
	resting bool
	// multiplexed means that its connection carries several requests at once.
	multiplexed bool

	robots *robots.File
	// robotsFresh means that this visit asked for them, with robotsErr as the result.
	robotsFresh bool
	robotsErr   error
	// robotsPrivate means that they came from a private address.
	robotsPrivate bool
}

func sameSite(hostA, hostB string) bool {
	return hostA != "" && catalog.RegistrableDomain(hostA) == catalog.RegistrableDomain(hostB)
}

// hostOf returns the state of a URL's origin.
func (v *visit) hostOf(url string) *host {
	origin := catalog.Origin(url)
	h := v.hosts[origin]
	if h == nil {
		name := catalog.Host(origin)
		h = &host{origin: origin, name: name, own: sameSite(name, v.home)}
		if v.hosts[origin] = h; len(v.hosts) > 1+maxOtherHosts {
			h.closed = errVisitLimit
		}
	}
	return h
}

// spend counts requests against the budgets of the visit and of a host.
func (v *visit) spend(h *host, requests int) error {
	if h.closed != nil {
		return h.closed
	}
	if v.requests+requests > maxRequests || v.bytes > maxVisitBytes || !h.own && h.requests+requests > maxGuestRequests {
		return errVisitLimit
	}
	v.requests, h.requests = v.requests+requests, h.requests+requests
	return nil
}

// heed closes a host whose answer or failure says that more requests would be
// unwelcome or in vain. A failure behind a redirect is another host's.
func (v *visit) heed(h *host, answer fetch.Response, err error) {
	if h.name == v.home {
		v.retryAfter = max(v.retryAfter, answer.RetryAfter)
	}
	failure, failed := errors.AsType[*fetch.Error](err)
	switch {
	case answer.Status == http.StatusTooManyRequests:
		h.closed = statusError(answer.Status)
	case failed && outcomeOfError(err) == Unreachable && catalog.Origin(failure.URL) == h.origin:
		h.closed = err
	}
}
