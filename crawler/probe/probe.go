// Package probe asks an agent whether it is alive, in its own protocol and
// without starting any work. docs/probes.md lists what is sent.
package probe

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
)

const (
	// timeout is for all of a probe's requests, and allows for a cold start.
	timeout = 10 * time.Second
	// maxAnswer is for an answer that should be an error of a few lines.
	maxAnswer = 64 << 10
)

// A check is the way to probe one binding of one protocol.
type check func(context.Context, *prober) verdict

// checkFor returns the check for a target, or nil if it has none. AG-UI has
// none, as its only request starts a run.
func checkFor(t Target) check {
	switch t.Protocol {
	case catalog.A2A:
		return a2aChecks[t.Endpoint.Binding]
	case catalog.MCP:
		return mcpChecks[t.Endpoint.Binding]
	case catalog.ANP:
		return anpCheck(t.Endpoint)
	case catalog.ACP:
		return checkACP
	default:
		return nil
	}
}

// Probe contacts a target once, and leaves At for the caller to set.
// allowPrivate is passed on as [fetch.Request.AllowPrivate].
func Probe(ctx context.Context, client *fetch.Client, t Target, allowPrivate bool) catalog.Probe {
	if !t.probeable() {
		return catalog.Probe{State: catalog.StateUnknown, Reason: "the endpoint cannot be probed"}
	}
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	p := &prober{Target: t, client: client, allowPrivate: allowPrivate}
	start := time.Now()
	v := checkFor(t)(bounded, p)
	if v.state.Fails() && ctx.Err() != nil {
		v = unknown("the registry gave up before the agent's time had run out")
	}
	return catalog.Probe{State: v.state, Reason: v.reason, Latency: cmp.Or(p.answered, time.Now()).Sub(start)}
}

// A prober is one probe in progress.
type prober struct {
	Target
	client       *fetch.Client
	allowPrivate bool
	// answered is set by a check that tidies up after the answer.
	answered time.Time
}

func (p *prober) send(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	request.AllowPrivate, request.MaxBytes = p.allowPrivate, cmp.Or(request.MaxBytes, maxAnswer)
	return p.client.Do(ctx, request)
}

func acceptJSON() http.Header { return http.Header{"Accept": {"application/json"}} }
