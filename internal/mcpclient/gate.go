package mcpclient

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

const (
	metadataPath = "/.well-known/oauth-protected-resource"
	// maxChallenge has room for a URL and a long list of scopes.
	maxChallenge = 8 << 10
	// maxMetadata is many times a document that lists hundreds of scopes.
	maxMetadata = 64 << 10
)

// A Gate is how a server asks its callers to sign in or to pay.
type Gate struct {
	// Status is 401, 402 or 403. With no scheme and no metadata, it may only
	// be a firewall's.
	Status int
	// Schemes are those of WWW-Authenticate, in lower case.
	Schemes []string
	// Scope is what the challenge asks for, separated by spaces.
	Scope string
	// Metadata is nil unless a document was found that is about this endpoint.
	Metadata *ResourceMetadata
}

// ResourceMetadata is from a protected resource's document (RFC 9728). It says
// where to sign in, and proves nothing about who runs the server.
type ResourceMetadata struct {
	URL                  string
	Resource             string
	AuthorizationServers []string
	Scopes               []string
}

func describeGate(ctx context.Context, r *remote, denied *DeniedError) *Gate {
	gate := &Gate{Status: denied.Status}
	declaredURL := ""
	// A challenge that cannot be read leaves the well-known paths to try.
	challenges, _ := oauthex.ParseWWWAuthenticate([]string{catalog.Clip(strings.Join(denied.Header.Values("WWW-Authenticate"), ", "), maxChallenge)})
	for _, challenge := range challenges {
		gate.Schemes = append(gate.Schemes, challenge.Scheme)
		gate.Scope = cmp.Or(gate.Scope, challenge.Params["scope"])
		declaredURL = cmp.Or(declaredURL, challenge.Params["resource_metadata"])
	}
	if denied.Status == http.StatusPaymentRequired {
		return gate
	}
	for _, candidate := range metadataURLs(r.URL, declaredURL) {
		if gate.Metadata = readMetadata(ctx, r, candidate); gate.Metadata != nil {
			break
		}
	}
	return gate
}

// metadataURLs lists where an endpoint's metadata may be, best first.
func metadataURLs(endpoint, declared string) []string {
	root := catalog.Origin(endpoint) + metadataPath
	candidates := []string{declared, root + pathOf(endpoint), root}
	return slices.Compact(slices.DeleteFunc(candidates, func(candidate string) bool { return candidate == "" }))
}

func readMetadata(ctx context.Context, r *remote, metadataURL string) *ResourceMetadata {
	response, err := r.client.Do(ctx, fetch.Request{
		URL:          metadataURL,
		Header:       http.Header{"Accept": {"application/json"}},
		AllowPrivate: r.private,
		MaxBytes:     maxMetadata,
	})
	if err != nil || !response.OK() {
		return nil
	}
	document, err := jsondoc.Parse(response.Body)
	resource := document.Get("resource").Text()
	if err != nil || !covers(resource, r.URL) {
		return nil
	}
	notURL := func(server string) bool { return catalog.Origin(server) == "" }
	return &ResourceMetadata{
		URL:                  response.URL,
		Resource:             resource,
		AuthorizationServers: slices.DeleteFunc(texts(document.Get("authorization_servers")), notURL),
		Scopes:               texts(document.Get("scopes_supported")),
	}
}

// covers reports whether a resource is the endpoint, or a path above it.
func covers(resource, endpoint string) bool {
	return catalog.Origin(resource) == catalog.Origin(endpoint) && strings.HasPrefix(pathOf(endpoint)+"/", pathOf(resource)+"/")
}

// pathOf returns a URL's path without a final slash.
func pathOf(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(u.EscapedPath(), "/")
}
