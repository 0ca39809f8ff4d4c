package protocol

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
)

// maxEndpoints leaves room for an ANP agent with one interface per method.
const maxEndpoints = 200

// AddEndpoint adds an endpoint, unless it has no URL or is already there, and
// reports one that strangers cannot use.
func (r *Reading) AddEndpoint(endpoint catalog.Endpoint) {
	switch {
	case endpoint.URL == "" || slices.Contains(r.Profile.Endpoints, endpoint):
	case len(r.Profile.Endpoints) == maxEndpoints:
		r.Findings.Add(tooMany, "only the first %d endpoints were read", maxEndpoints)
	default:
		r.Profile.Endpoints = append(r.Profile.Endpoints, endpoint)
		r.checkEndpoint(endpoint.URL)
	}
}

func (r *Reading) checkEndpoint(address string) {
	if Templated(address) {
		r.Findings.Add(endpointTemplated, "%s has a part that each user fills in, so it cannot be contacted", address)
		return
	}
	switch scheme, host := SplitEndpoint(address); {
	case strings.HasPrefix(address, "/"): // relative, in a file that has no URL yet
	case host == "" || !slices.Contains([]string{"https", "http", "wss", "ws", "grpc", "grpcs", ""}, scheme):
		r.Findings.Add(endpointInvalid, "%q is not an address on a network", address)
	case isLocal(host) && !strings.EqualFold(host, catalog.Host(r.Base)):
		r.Findings.Add(endpointLocal, "%s points each client at its own machine", address)
	case (scheme == "http" || scheme == "ws") && !isLocal(host):
		r.Findings.Add(endpointInsecure, "%s is not encrypted", address)
	}
}

// SplitEndpoint returns the scheme and host of an endpoint, or nothing when it
// is not an address. A gRPC endpoint may be a bare host and port.
func SplitEndpoint(address string) (scheme, host string) {
	if !strings.Contains(address, "/") {
		address = "//" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return "", ""
	}
	return u.Scheme, u.Hostname()
}

func isLocal(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback() || addr.IsUnspecified()
	}
	host = strings.ToLower(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// Templated reports whether a URL has a {placeholder}.
func Templated(address string) bool { return strings.Contains(address, "{") }

// Resolve returns a reference made absolute against base. One that is already
// absolute, or cannot be resolved, stays as it was written.
func Resolve(base, reference string) string {
	if base == "" || reference == "" || Templated(reference) {
		return reference
	}
	relative, err := url.Parse(reference)
	if err != nil || relative.IsAbs() {
		return reference
	}
	absolute, err := url.Parse(base)
	if err != nil {
		return reference
	}
	return absolute.ResolveReference(relative).String()
}
