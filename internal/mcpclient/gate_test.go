package mcpclient_test

import (
	"net/http"
	"net/netip"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
	"github.com/vouchdex/vouchdex/internal/mcpclient"
)

func TestGates(t *testing.T) {
	const (
		origin    = "https://mcp.example"
		wellKnown = "/.well-known/oauth-protected-resource"
	)
	found := func(path, resource string) *mcpclient.ResourceMetadata {
		return &mcpclient.ResourceMetadata{URL: origin + path, Resource: resource, AuthorizationServers: []string{"https://id.example"}, Scopes: []string{"read"}}
	}
	for name, c := range map[string]struct {
		challenge, path, resource string
		want                      mcpclient.Gate
	}{
		"declared metadata": {
			`Bearer resource_metadata="https://mcp.example/meta", scope="read write"`, "/meta", endpointURL,
			mcpclient.Gate{Status: 401, Schemes: []string{"bearer"}, Scope: "read write", Metadata: found("/meta", endpointURL)},
		},
		"well-known with the path": {"", wellKnown + "/mcp", endpointURL + "/", mcpclient.Gate{Status: 401, Metadata: found(wellKnown+"/mcp", endpointURL+"/")}},
		"well-known at the root":   {`"broken`, wellKnown, origin, mcpclient.Gate{Status: 401, Metadata: found(wellKnown, origin)}},
		"about another origin":     {"Basic", wellKnown, "https://other.example/mcp", mcpclient.Gate{Status: 401, Schemes: []string{"basic"}}},
		"about another path":       {"", wellKnown, origin + "/mc", mcpclient.Gate{Status: 401}},
		"payment":                  {"", wellKnown, origin, mcpclient.Gate{Status: 402}},
		"a firewall":               {"", "/nothing", "", mcpclient.Gate{Status: 403}},
	} {
		t.Run(name, func(t *testing.T) {
			mux := http.NewServeMux()
			mux.Handle("/mcp", mock{"*": raw(c.want.Status, "", "WWW-Authenticate", c.challenge)})
			mux.Handle(c.path, mock{"GET": raw(200, `{"resource":"`+c.resource+`","scopes_supported":["read"],
				"authorization_servers":["https://id.example","javascript:alert(1)",5]}`)})
			if diff := cmp.Diff(&c.want, inspect(t, mux).Gate); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestOnlyTheToolsAreGated(t *testing.T) {
	m := mock{"tools/list": func(c call) {
		if c.request.Header.Get("Authorization") != "Bearer k" {
			c.WriteHeader(http.StatusUnauthorized)
			return
		}
		plainServer["tools/list"](c)
	}}
	got := inspect(t, m)
	wantList(t, got.Tools, "HTTP 401")
	if got.Gate == nil || got.Info.Get("name").Text() != "mock" {
		t.Errorf("got gate %v and info %s", got.Gate, got.Info.JSON())
	}
	got, _ = inspectAs(t, m, mcpclient.Endpoint{URL: endpointURL, Header: http.Header{"Authorization": {"Bearer k"}}})
	wantList(t, got.Tools, "", "a")
}

func TestAPublicServerCannotPointAtPrivateMetadata(t *testing.T) {
	network := fetchtest.Serve(t, fetchtest.Hosts{
		"mcp.example": mock{"*": raw(401, "", "WWW-Authenticate", `Bearer resource_metadata="https://inside.example/"`)},
	})
	network.HandleAt("inside.example", netip.MustParseAddr("10.0.0.1"), mock{"*": func(call) { t.Error("the private host was contacted") }})
	options := network.Options()
	options.Settings.Allow = []fetch.Range{{Prefix: netip.MustParsePrefix("10.0.0.0/8")}}
	got, err := mcpclient.Inspect(t.Context(), fetchtest.Client(t, options), mcpclient.Endpoint{URL: endpointURL, AllowPrivate: true})
	if err != nil || got.Gate == nil {
		t.Errorf("got gate %v, %v", got.Gate, err)
	}
}
