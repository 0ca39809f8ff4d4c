package crawler

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/mcpclient"
	"github.com/vouchdex/vouchdex/internal/protocol"
	"github.com/vouchdex/vouchdex/internal/protocol/mcp"
)

// readLive lists the MCP server at a URL, after any GET of it. A bare 401
// counts as a gated server only if trustGate is set, since anything may send one.
func (v *visit) readLive(ctx context.Context, s served, trustGate bool) attempt {
	p := s.from
	server, err := v.inspect(ctx, p, s.response != nil && hasMediaType(&s.response.Response, eventStream))
	if err != nil {
		return liveFailure(p.url, err)
	}
	if gate := server.Gate; gate != nil && !server.Info.Exists() && gate.Metadata == nil && (!trustGate || !mayBeMCP(gate)) {
		return statusAttempt(p.url, gate.Status)
	}
	published := p.url
	if s.response != nil && s.response.URL == server.URL { // some hosts redirect only a GET, to their manual
		published = s.response.PermanentURL
	}
	d := &descriptor{Reading: mcp.ReadLive(v.liveOf(ctx, p, server, protocol.RedactURLs(published)))}
	complete := noteAccess(d.Reading, server)
	obs := v.observe(ctx, d, server.URL, nil)
	obs.Private, obs.SkillsUnread = server.Private, !complete
	obs.Credentialed = v.credential.headerFor(p.url) != nil
	v.list(&find{Observation: obs}, p.url, published)
	return succeeded
}

// mayBeMCP rules out a firewall's 403, and the challenges of other kinds of site.
func mayBeMCP(gate *mcpclient.Gate) bool {
	return gate.Status != http.StatusForbidden && (len(gate.Schemes) == 0 || !slices.Contains([]string{"basic", "didwba"}, gate.Schemes[0]))
}

// addTools adds what the remote of a server.json or a card offers, and reports whether that
// was all of its tools.
func (v *visit) addTools(ctx context.Context, r *protocol.Reading, p place) (complete bool) {
	declaresSSE := slices.Contains(r.Profile.Endpoints, catalog.Endpoint{URL: p.url, Binding: string(mcpclient.SSE)})
	server, err := v.inspect(ctx, p, declaresSSE)
	if err != nil {
		r.Findings.Append(toolsUnread.Saw("the tools could not be listed: %v", err).At(p.url))
		return false
	}
	if whole := server.Gate == nil && server.Tools.Incomplete == ""; whole || len(r.Profile.Skills) == 0 { // a card's tools beat half a list
		mcp.AddLive(r, v.liveOf(ctx, p, server, p.url))
	}
	return noteAccess(r, server)
}

// inspectionCost is the requests of a usual inspection: a greeting in two
// eras, a list or two, and a farewell.
const inspectionCost = 5

type inspection struct {
	server mcpclient.Server
	err    error
}

// inspect asks an endpoint what it offers, once a visit.
func (v *visit) inspect(ctx context.Context, p place, sse bool) (mcpclient.Server, error) {
	known, ok := v.inspections[p]
	if v.bytes > maxVisitBytes {
		return mcpclient.Server{}, errVisitLimit
	} else if !ok {
		known.server, known.err = v.askEndpoint(ctx, p, sse)
		v.inspections[p] = known
	}
	if known.err == nil && v.credential.headerFor(p.url) != nil {
		v.credentialUses++
	}
	for _, item := range slices.Concat(known.server.Tools.Items, known.server.Prompts.Items, known.server.Resources.Items, known.server.ResourceTemplates.Items) {
		v.bytes += len(item.JSON())
	}
	return known.server, known.err
}

func (v *visit) askEndpoint(ctx context.Context, p place, sse bool) (mcpclient.Server, error) {
	h := v.hostOf(p.url)
	if err := v.permit(ctx, h, p); err != nil {
		return mcpclient.Server{}, err
	}
	if err := v.spend(h, inspectionCost); err != nil {
		return mcpclient.Server{}, err
	}
	endpoint := mcpclient.Endpoint{URL: p.url, AllowPrivate: p.allowPrivate, SSE: sse, Header: v.credential.headerFor(p.url)}
	server, err := mcpclient.Inspect(ctx, v.Fetcher, endpoint)
	if busy, ok := errors.AsType[*mcpclient.UnavailableError](err); ok {
		v.heed(h, fetch.Response{Status: busy.Status, RetryAfter: busy.RetryAfter}, nil)
	}
	return server, err
}

func liveFailure(url string, err error) attempt {
	if busy, ok := errors.AsType[*mcpclient.UnavailableError](err); ok {
		return statusAttempt(url, busy.Status)
	}
	other, ok := errors.AsType[*mcpclient.NotMCPError](err)
	switch {
	case errors.Is(err, mcpclient.ErrTemplated):
		return attempt{outcome: Unusable, why: refused.Saw("%v", err).At(url), absent: true}
	case !ok:
		a := failedAttempt(url, err)
		a.absent = a.failure == fetch.Redirect // as to a home page, which a POST does not follow
		return a
	case other.Status == http.StatusNotFound || other.Status == http.StatusGone:
		return statusAttempt(url, other.Status)
	default:
		return attempt{outcome: Unusable, why: notDescriptor.Saw("%v", err).At(url), status: other.Status, absent: true}
	}
}

func (v *visit) liveOf(ctx context.Context, p place, server mcpclient.Server, url string) mcp.Live {
	binding := cmp.Or(server.Transport, mcpclient.StreamableHTTP)
	return mcp.Live{
		Endpoint:     catalog.Endpoint{URL: url, Binding: string(binding), ProtocolVersion: server.ProtocolVersion},
		Info:         server.Info,
		Capabilities: server.Capabilities,
		Instructions: server.Instructions,
		Tools:        server.Tools.Items,
		Prompts:      server.Prompts.Items,
		Resources:    slices.Concat(server.ResourceTemplates.Items, v.steadyResources(ctx, p, server.Resources)),
	}
}

// noteAccess records how to sign in to a gated server, and reports whether the
// list of tools is whole.
func noteAccess(r *protocol.Reading, server mcpclient.Server) (complete bool) {
	switch {
	case server.Gate != nil:
		r.Findings.Add(gated, "%v when asked for its tools", statusError(server.Gate.Status))
		r.Profile.Authentication = append(r.Profile.Authentication, signIn(server.Gate))
		return false
	case server.Tools.Incomplete != "":
		r.Findings.Add(toolsUnread, "the list of tools is incomplete: %s", server.Tools.Incomplete)
		return false
	default:
		return true
	}
}

func signIn(gate *mcpclient.Gate) catalog.Authentication {
	auth := catalog.Authentication{Type: catalog.AuthOther, Scopes: strings.Fields(gate.Scope), Required: true}
	if len(gate.Schemes) > 0 {
		auth.Type, auth.Scheme = catalog.AuthHTTP, gate.Schemes[0]
	}
	if metadata := gate.Metadata; metadata != nil {
		auth.Type = catalog.AuthOAuth2
		for _, server := range metadata.AuthorizationServers {
			auth.URLs = append(auth.URLs, protocol.RedactURLs(server))
		}
		if len(auth.Scopes) == 0 {
			auth.Scopes = metadata.Scopes
		}
	}
	auth.URLs, auth.Scopes = protocol.Set(auth.URLs), protocol.Set(auth.Scopes)
	return auth
}
