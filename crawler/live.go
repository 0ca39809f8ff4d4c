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
	server, err := v.inspect(ctx, p, s.response != nil && hasMediaType(s.response, eventStream))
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
	d := &descriptor{Reading: mcp.ReadLive(liveOf(server, protocol.RedactURLs(published)))}
	complete := noteAccess(d.Reading, server)
	obs := v.observe(ctx, d, server.URL, nil)
	obs.Private, obs.SkillsUnread = server.Private, !complete
	v.list(obs, p.url, published)
	return succeeded
}

// mayBeMCP rules out a firewall's 403, and the challenges of other kinds of site.
func mayBeMCP(gate *mcpclient.Gate) bool {
	return gate.Status != http.StatusForbidden && (len(gate.Schemes) == 0 || !slices.Contains([]string{"basic", "didwba"}, gate.Schemes[0]))
}

// addTools adds what a server.json's remote offers, and reports whether that
// was all of its tools.
func (v *visit) addTools(ctx context.Context, r *protocol.Reading, p place) (complete bool) {
	declaresSSE := slices.Contains(r.Profile.Endpoints, catalog.Endpoint{URL: p.url, Binding: string(mcpclient.SSE)})
	server, err := v.inspect(ctx, p, declaresSSE)
	if err != nil {
		r.Findings.Append(toolsUnread.Saw("the tools could not be listed: %v", err).At(p.url))
		return false
	}
	mcp.AddLive(r, liveOf(server, p.url))
	return noteAccess(r, server)
}

func (v *visit) inspect(ctx context.Context, p place, sse bool) (mcpclient.Server, error) {
	if err := v.spend(); err != nil {
		return mcpclient.Server{}, err
	}
	server, err := mcpclient.Inspect(ctx, v.Fetcher, mcpclient.Endpoint{URL: p.url, AllowPrivate: p.allowPrivate, SSE: sse})
	if busy, ok := errors.AsType[*mcpclient.UnavailableError](err); ok {
		v.retryAfter = max(v.retryAfter, busy.RetryAfter)
	}
	for _, item := range slices.Concat(server.Tools.Items, server.Prompts.Items) {
		v.bytes += len(item.JSON())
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

func liveOf(server mcpclient.Server, url string) mcp.Live {
	binding := cmp.Or(server.Transport, mcpclient.StreamableHTTP)
	return mcp.Live{
		Endpoint:     catalog.Endpoint{URL: url, Binding: string(binding), ProtocolVersion: server.ProtocolVersion},
		Info:         server.Info,
		Capabilities: server.Capabilities,
		Instructions: server.Instructions,
		Tools:        server.Tools.Items,
		Prompts:      server.Prompts.Items,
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
