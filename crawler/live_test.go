package crawler_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

func atlas(*http.Request) *mcp.Server {
	type query struct {
		Place string `json:"place" jsonschema:"a town"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "atlas", Version: "2.1.0"}, &mcp.ServerOptions{Instructions: "Ask about maps."})
	for _, name := range []string{"locate", "elevation"} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, query) (*mcp.CallToolResult, any, error) {
			panic("the crawler called a tool")
		})
	}
	return server
}

func mcpHandler() http.Handler {
	return mcp.NewStreamableHTTPHandler(atlas, &mcp.StreamableHTTPOptions{DisableLocalhostProtection: true})
}

func TestA2AGoServer(t *testing.T) {
	entry := only(t, visit(t, site{a2asrv.WellKnownAgentCardPath: a2asrv.NewStaticAgentCardHandler(&a2a.AgentCard{
		Name: "Tides", Description: "Tells the tides.", Version: "3",
		SupportedInterfaces:  []*a2a.AgentInterface{a2a.NewAgentInterface("https://agent.example/a2a", a2a.TransportProtocolJSONRPC)},
		Capabilities:         a2a.AgentCapabilities{Streaming: true},
		Skills:               []a2a.AgentSkill{{ID: "tides", Name: "Tides", Description: "High water.", Tags: []string{"Sea"}}},
		SecuritySchemes:      a2a.NamedSecuritySchemes{"token": a2a.HTTPAuthSecurityScheme{Scheme: "Bearer"}},
		SecurityRequirements: a2a.SecurityRequirementsOptions{{"token": {"read"}}},
	})}, "agent.example")).Entry
	equal(t, "profile", entry.Profile, catalog.Profile{
		Name: "Tides", Description: "Tells the tides.", Tags: []string{"sea"}, Capabilities: []string{"streaming"},
		Endpoints:      []catalog.Endpoint{{URL: "https://agent.example/a2a", Binding: "JSONRPC", ProtocolVersion: "1.0"}},
		Skills:         []catalog.Skill{{ID: "tides", Name: "Tides", Description: "High water.", Tags: []string{"Sea"}}},
		Authentication: []catalog.Authentication{{Name: "token", Type: catalog.AuthHTTP, Scheme: "bearer", Scopes: []string{"read"}, Required: true}},
	})
	equal(t, "findings", entry.Findings, nil)
}

func TestMCPGoServers(t *testing.T) {
	behind := mcpHandler()
	postOnly := func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			http.NotFound(w, r)
			return
		}
		behind.ServeHTTP(w, r)
	}
	c := newCrawler(t, fetchtest.Hosts{"agent.example": site{
		"/sessions":  mcpHandler(),
		"/post-only": http.HandlerFunc(postOnly),
		"/stateless": mcp.NewStreamableHTTPHandler(atlas, &mcp.StreamableHTTPOptions{Stateless: true, DisableLocalhostProtection: true}),
		"/events":    mcp.NewSSEHandler(atlas, &mcp.SSEOptions{DisableLocalhostProtection: true}),
	}})
	for path, binding := range map[string]string{"/sessions": "streamable-http", "/post-only": "streamable-http", "/stateless": "streamable-http", "/events": "sse"} {
		for _, refresh := range []bool{false, true} {
			obs := only(t, c.Visit(t.Context(), crawler.Request{Target: target(t, "agent.example"+path), Refresh: refresh}))
			entry := obs.Entry
			equal(t, path, []string{entry.Name, entry.Version, entry.Instructions, entry.Endpoints[0].URL, entry.Endpoints[0].Binding},
				[]string{"atlas", "2.1.0", "Ask about maps.", "https://agent.example" + path, binding})
			equal(t, "tools", skillIDs(entry), []string{"elevation", "locate"})
			equal(t, "schema", string(entry.Skills[0].InputSchema),
				`{"additionalProperties":false,"properties":{"place":{"description":"a town","type":"string"}},"required":["place"],"type":"object"}`)
			equal(t, "unread", obs.SkillsUnread, false)
		}
	}
}

func TestMCPServerAtTheRootOfAHost(t *testing.T) {
	equal(t, "URL", only(t, visit(t, site{"/": mcpHandler()}, "https://agent.example/")).Entry.URL, "https://agent.example/")
}

func TestGatedMCPServer(t *testing.T) {
	obs := only(t, visit(t, site{
		"/mcp":      status(http.StatusUnauthorized, "WWW-Authenticate", `Bearer resource_metadata="https://agent.example/metadata", scope="maps"`),
		"/metadata": text(`{"resource":"https://agent.example/mcp","authorization_servers":["https://login.example"]}`),
	}, "agent.example"))
	equal(t, "name", obs.Entry.Name, "agent.example")
	equal(t, "unread", obs.SkillsUnread, true)
	equal(t, "findings", codes(obs.Entry.Findings), []string{"server_gated"})
	equal(t, "authentication", obs.Entry.Authentication, []catalog.Authentication{
		{Type: catalog.AuthOAuth2, Scheme: "bearer", URLs: []string{"https://login.example"}, Scopes: []string{"maps"}, Required: true},
	})
}

func TestAServerThatWantsPaymentIsGatedAndNotDown(t *testing.T) {
	obs := only(t, visit(t, site{"/mcp": status(http.StatusPaymentRequired)}, "agent.example/mcp"))
	equal(t, "findings", codes(obs.Entry.Findings), []string{"server_gated"})
	equal(t, "tools known from before stand", obs.SkillsUnread, true)
}

func TestOtherAnswersAreNotMCPServers(t *testing.T) {
	for about, answer := range map[string]http.Handler{
		"a page":     text("<html></html>"),
		"other JSON": text(`{"ok":true}`),
		"a firewall": status(http.StatusForbidden),
		"a password": status(http.StatusUnauthorized, "WWW-Authenticate", `Basic realm="staff"`),
	} {
		result := visit(t, site{"/mcp": answer}, "agent.example/mcp")
		equal(t, about, []int{len(result.Observations), len(result.Findings)}, []int{0, 1})
		equal(t, about, result.Outcome, crawler.Unusable)
	}
}

func TestServerJSONGetsToolsFromItsFirstConcreteRemote(t *testing.T) {
	const doc = `{"name":"io.github.someone/atlas","description":"Maps.","version":"1.0.0","remotes":[
		{"type":"streamable-http","url":"https://{tenant}.maps.example/mcp"},{"type":"streamable-http","url":"https://maps.example/mcp"}]}`
	for _, test := range []struct {
		remote http.Handler
		want   []string
		unread bool
	}{
		{mcpHandler(), []string{"elevation", "locate", "endpoint_templated"}, false},
		{status(http.StatusUnauthorized), []string{"endpoint_templated", "server_gated"}, true},
		{text("<html></html>"), []string{"endpoint_templated", "tools_unread"}, true},
	} {
		c := newCrawler(t, fetchtest.Hosts{"agent.example": text(doc), "maps.example": test.remote})
		obs := only(t, c.Visit(t.Context(), crawler.Request{Target: target(t, "agent.example/server.json")}))
		equal(t, "tools and findings", append(skillIDs(obs.Entry), codes(obs.Entry.Findings)...), test.want)
		equal(t, "unread", obs.SkillsUnread, test.unread)
		equal(t, "release", obs.Release.Version, "1.0.0")
		equal(t, "the remote lends no identity", obs.Entry.Identity.Domain == "agent.example" && obs.Entry.Endpoints[1].Foreign, true)
	}
}
