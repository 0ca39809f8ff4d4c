package crawler

import (
	"context"
	"maps"
	"net/http"
	"sync"

	"github.com/vouchdex/vouchdex/internal/fetch"
)

// maxInFlight is how many requests share an HTTP/2 connection at a time.
const maxInFlight = 3

// A purpose decides the manners of a request.
type purpose int

const (
	// forDocument obeys robots.txt, and is conditional where it can be.
	forDocument purpose = iota
	// forKeys is for what a verdict needs. It is always fresh, and robots.txt
	// does not apply: a host cannot sign a document and forbid the check.
	forKeys
)

// A reply is the answer to a GET.
type reply struct {
	fetch.Response
	// credentialed means that the request carried the visit's credential.
	credentialed bool
	// unchanged means that the host answered 304, and Body is the remembered one.
	unchanged bool
}

// A call is a request that has been allowed and paid for.
type call struct {
	place
	purpose purpose
	host    *host
	request fetch.Request
	known   storedCopy

	reply reply
	err   error
}

// fetch makes a GET, unless it was made ahead.
func (v *visit) fetch(ctx context.Context, p place, why purpose) (*reply, error) {
	c := v.ahead[p]
	if c != nil && why == forDocument {
		delete(v.ahead, p)
	} else {
		c = v.prepare(ctx, p, why)
		v.send(ctx, c)
		v.settle(ctx, c)
	}
	if c.err != nil {
		return nil, c.err
	}
	return &c.reply, nil
}

// fetchAhead asks one host for several documents at once, if that takes no more
// than the connection which is already open.
func (v *visit) fetchAhead(ctx context.Context, places []place) {
	if len(places) < 2 || !v.hostOf(places[0].url).multiplexed {
		return
	}
	var group sync.WaitGroup
	for _, p := range places {
		c := v.prepare(ctx, p, forDocument)
		v.ahead[p] = c
		group.Go(func() { v.send(ctx, c) })
	}
	group.Wait()
	for _, p := range places {
		v.settle(ctx, v.ahead[p])
	}
}

func (v *visit) prepare(ctx context.Context, p place, why purpose) *call {
	c := &call{place: p, purpose: why, host: v.hostOf(p.url)}
	c.request = fetch.Request{URL: p.url, AllowPrivate: p.allowPrivate, Header: documentHeader()}
	if why == forKeys {
		c.request.MaxBytes, c.request.SameOrigin = maxKeyDocument, true
	} else if c.err = v.permit(ctx, c.host, p); c.err != nil {
		return c
	}
	if c.err = v.spend(c.host, 1); c.err != nil {
		return c
	}
	credential := v.credential.headerFor(p.url)
	maps.Copy(c.request.Header, credential)
	c.reply.credentialed = credential != nil
	if why == forDocument && credential == nil && v.notes.recall(ctx, copyNotes, p.url, &c.known) {
		c.known.ask(c.request.Header)
	}
	return c
}

// send touches nothing but the call.
func (c *Crawler) send(ctx context.Context, call *call) {
	if call.err == nil {
		call.reply.Response, call.err = c.exchange(ctx, call.request, 0)
	}
}

// settle takes what a call's result means for the rest of the visit.
func (v *visit) settle(ctx context.Context, c *call) {
	if c.err == nil && c.reply.Status == http.StatusNotModified && c.known.URL != "" {
		v.reuse(ctx, c)
	}
	v.heed(c.host, c.reply.Response, c.err)
	v.bytes += len(c.reply.Body)
	// A redirect is followed before its target's robots.txt can be asked.
	if landed := c.reply.URL; c.err == nil && c.purpose == forDocument && c.reply.OK() && landed != c.url {
		c.err = v.permit(ctx, v.hostOf(landed), place{landed, c.reply.Private})
	}
}

type answerKey struct {
	place
	purpose purpose
}

type answer struct {
	reply *reply
	err   error
}

// get is fetch, at most once a visit for each URL, for the keys and definitions
// that the agents of one host tend to share. A second use still counts against
// the limit of bytes, since it is parsed and kept again.
func (v *visit) get(ctx context.Context, p place, why purpose) (*reply, error) {
	key := answerKey{p, why}
	known, ok := v.answers[key]
	switch {
	case !ok:
		known.reply, known.err = v.fetch(ctx, p, why)
		v.answers[key] = known
	case v.bytes > maxVisitBytes:
		return nil, errVisitLimit
	case known.err == nil:
		v.bytes += len(known.reply.Body)
	}
	if known.err == nil && known.reply.credentialed {
		v.credentialUses++
	}
	return known.reply, known.err
}
