package probe

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// A Target is all that a probe needs to know about an agent.
type Target struct {
	Protocol catalog.Protocol `json:"protocol"`
	Endpoint catalog.Endpoint `json:"endpoint"`
}

// TargetOf returns the first of an entry's endpoints that can be probed, with
// signed ones before the rest. It reports false if there is none.
func TargetOf(entry *catalog.Entry) (Target, bool) {
	// What another machine calls localhost is not what we would reach.
	elsewhere := entry.URL != "" && !isLoopback(catalog.Host(entry.URL))
	for _, signed := range []bool{true, false} {
		for _, endpoint := range entry.Endpoints {
			t := Target{entry.Protocol, endpoint}
			if endpoint.Signed == signed && t.probeable() && (!elsewhere || !isLoopback(t.Host())) {
				return t, true
			}
		}
	}
	return Target{}, false
}

// EndpointOf returns the endpoint to give a caller: the one that is probed, as
// availability is about that one, or else the first that is no definition file.
func EndpointOf(entry *catalog.Entry) catalog.Endpoint {
	if target, ok := TargetOf(entry); ok || len(entry.Endpoints) == 0 {
		return target.Endpoint
	}
	return entry.Endpoints[max(0, slices.IndexFunc(entry.Endpoints, func(e catalog.Endpoint) bool { return !namesDefinition(e) }))]
}

// Host returns the normalised host that a probe contacts, without its port.
func (t Target) Host() string { return catalog.Host(t.url()) }

func (t Target) probeable() bool {
	addr, _ := netip.ParseAddr(t.Host())
	return checkFor(t) != nil && !protocol.Templated(t.Endpoint.URL) && catalog.Origin(t.url()) != "" && !addr.Unmap().IsUnspecified()
}

// url returns the endpoint as an HTTP or HTTPS URL.
func (t Target) url() string {
	if t.Endpoint.Binding == bindingGRPC {
		return grpcURL(t.Endpoint.URL)
	}
	return t.Endpoint.URL
}

// below returns the URL of a path under the endpoint, with the endpoint's query.
func (t Target) below(segments ...string) *url.URL {
	base, _ := url.Parse(strings.TrimSpace(t.url())) // it is probeable
	for _, segment := range segments {
		base = base.JoinPath(url.PathEscape(segment))
	}
	return base
}

func isLoopback(host string) bool {
	addr, _ := netip.ParseAddr(host)
	return addr.IsLoopback() || strings.HasSuffix("."+host, ".localhost")
}
