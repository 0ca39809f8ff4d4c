package a2a

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

const (
	defaultBinding = "JSONRPC"
	// maxVersion cuts the card's protocol version, which every interface may inherit.
	maxVersion = 32
)

// bindings maps the squashed spellings met in practice to the standard ones.
var bindings = map[string]string{
	"jsonrpc": "JSONRPC", "jsonrpc20": "JSONRPC",
	"httpjson": "HTTP+JSON", "rest": "HTTP+JSON",
	"grpc": "GRPC",
}

// readInterfaces lists the 1.0 interfaces first, then any older ones that they
// do not already name.
func readInterfaces(r *protocol.Reading, card jsondoc.Value) {
	version := catalog.Clip(protocol.Text(card.Get("protocolVersion")), maxVersion)
	for _, item := range r.Optional(card, theCard, "supportedInterfaces", jsondoc.Array).Items() {
		r.Require(item, "an interface", "url", "protocolBinding")
		r.AddEndpoint(endpoint(r, item, version))
	}
	current := r.Profile.Endpoints
	for _, item := range append([]jsondoc.Value{card}, r.Optional(card, theCard, "additionalInterfaces", jsondoc.Array).Items()...) {
		older := endpoint(r, item, version)
		if !slices.ContainsFunc(current, func(e catalog.Endpoint) bool { return e.URL == older.URL && e.Binding == older.Binding }) {
			r.AddEndpoint(older)
		}
	}
	if len(r.Profile.Endpoints) == 0 {
		r.Findings.Add(protocol.NoEndpoint, "the card has neither supportedInterfaces nor a url")
	}
}

// endpoint reads an interface of any version. Before 1.0 the card itself is one.
func endpoint(r *protocol.Reading, item jsondoc.Value, cardVersion string) catalog.Endpoint {
	address := protocol.Text(item.Get("url"))
	if strings.HasPrefix(address, "/") { // anything else without a scheme may be a gRPC host
		r.Findings.Add(relativeEndpoint, "the endpoint %q is relative", address)
		address = protocol.Resolve(r.Base, address)
	}
	return catalog.Endpoint{
		URL:             address,
		Binding:         binding(r, protocol.Text(item.First("protocolBinding", "transport", "preferredTransport"))),
		ProtocolVersion: cmp.Or(protocol.Text(item.Get("protocolVersion")), cardVersion),
		Tenant:          protocol.Text(item.Get("tenant")),
	}
}

func binding(r *protocol.Reading, written string) string {
	standard, known := bindings[protocol.Squash(written)]
	switch {
	case written == "":
		return defaultBinding
	case known && standard != written:
		r.Findings.Add(nonstandardBinding, "the binding %q was read as %s", written, standard)
	case !known && !strings.Contains(written, ":"): // a custom binding is a URI
		r.Findings.Add(nonstandardBinding, "%q is not an A2A binding", written)
	}
	return cmp.Or(standard, written)
}
