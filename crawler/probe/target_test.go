package probe_test

import (
	"testing"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler/probe"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

func entry(protocol catalog.Protocol, endpoints ...catalog.Endpoint) *catalog.Entry {
	return &catalog.Entry{Protocol: protocol, URL: "https://card.example/", Profile: catalog.Profile{Endpoints: endpoints}}
}

func TestWhichEndpointsHaveATarget(t *testing.T) {
	for _, c := range []struct {
		protocol           catalog.Protocol
		binding, url, host string
	}{
		{catalog.A2A, "JSONRPC", "https://Bücher.example:8443/a2a", "xn--bcher-kva.example"},
		{catalog.A2A, "GRPC", "agent.example:50051", "agent.example"},
		{catalog.A2A, "GRPC", "grpcs://agent.example", "agent.example"},
		{catalog.A2A, "GRPC", "grpc://agent.example:50051", "agent.example"},
		{catalog.A2A, "JSONRPC", "agent.example:8000", ""},
		{catalog.A2A, "JSONRPC", "http://0.0.0.0:8000/", ""},
		{catalog.A2A, "GRPC", "[::]:50051", ""},
		{catalog.A2A, "JSONRPC", "http://localhost:8000/", ""},
		{catalog.A2A, "JSONRPC", "wss://agent.example/", ""},
		{catalog.A2A, "urn:custom", "https://agent.example/", ""},
		{catalog.MCP, "sse", "https://agent.example/sse", "agent.example"},
		{catalog.MCP, "streamable-http", "https://agent.example/{tenant}/mcp", ""},
		{catalog.ANP, "jsonrpc", "https://agent.example/rpc", "agent.example"},
		{catalog.ANP, "jsonrpc", "https://agent.example/interface.json", ""},
		{catalog.ANP, "http", "https://agent.example/book", ""},
		{catalog.AGUI, "sse", "https://agent.example/run", ""},
	} {
		target, ok := probe.TargetOf(entry(c.protocol, catalog.Endpoint{URL: c.url, Binding: c.binding}))
		if ok != (c.host != "") || target.Host() != c.host {
			t.Errorf("%+v gives the host %q, %v", c, target.Host(), ok)
		}
	}
	if target, ok := probe.TargetOf(entry(catalog.MCP)); ok {
		t.Errorf("an entry without endpoints gives %+v", target)
	}
}

func TestTheFirstSignedEndpointIsPreferred(t *testing.T) {
	endpoints := []catalog.Endpoint{
		{URL: "https://added.example", Binding: "JSONRPC"},
		{URL: "https://custom.example", Binding: "urn:custom", Signed: true},
		{URL: "https://first.example", Binding: "GRPC", Signed: true},
		{URL: "https://second.example", Binding: "JSONRPC", Signed: true},
	}
	for count, want := range map[int]string{4: "first.example", 2: "added.example"} {
		if target, _ := probe.TargetOf(entry(catalog.A2A, endpoints[:count]...)); target.Host() != want {
			t.Errorf("got %+v, want %s", target, want)
		}
	}
}

func FuzzAnyEndpoint(f *testing.F) {
	for _, url := range []string{endpointURL, " https://agent.example/a?b=c#d ", "agent.example:1", "grpc://[::1", "https://agent.example/%zz", ""} {
		f.Add(url, "../%\xff")
	}
	client := fetchtest.Client(f, fetch.Options{Offline: true})
	f.Fuzz(func(t *testing.T, url, tenant string) {
		for _, target := range everyBinding {
			target.Endpoint.URL, target.Endpoint.Tenant = url, tenant
			expect(t, target, probe.Probe(t.Context(), client, target, false), catalog.StateUnknown)
		}
	})
}
