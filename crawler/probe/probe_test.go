package probe_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler/probe"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

func TestAnswersThatAreNoProtocols(t *testing.T) {
	t.Parallel()
	const page = "<!doctype html><title>secret</title>"
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		want   catalog.State
	}{
		"a web page":         {answer(200, page), catalog.StateBroken},
		"a huge page":        {answer(200, strings.Repeat(page, 40_000)), catalog.StateBroken},
		"a page about tasks": {answer(404, page+"Task not found"), catalog.StateBroken},
		"a plain 404":        {http.NotFound, catalog.StateBroken},
		"a router's 404": {func(w http.ResponseWriter, r *http.Request) {
			answer(404, `{"message":"`+r.URL.Path+` not found"}`)(w, r)
		}, catalog.StateBroken},
		"any JSON":            {answer(200, `{"result":{},"error":{"code":1},"status":"secret"}`), catalog.StateBroken},
		"nothing":             {answer(204, ""), catalog.StateBroken},
		"a crash":             {answer(500, "secret"), catalog.StateBroken},
		"a redirect loop":     {answer(307, "", "Location", "/api"), catalog.StateBroken},
		"a challenge":         {answer(401, page, "WWW-Authenticate", "Bearer"), catalog.StateAuth},
		"a price":             {answer(402, `{"x402Version":1}`), catalog.StateAuth},
		"a JSON-RPC refusal":  {rpcError(403, -32000), catalog.StateAuth},
		"a firewall":          {answer(403, page), catalog.StateUnknown},
		"a rate limit":        {rpcError(429, -32000), catalog.StateUnknown},
		"a gateway":           {answer(502, page), catalog.StateDown},
		"a dead origin":       {answer(521, page), catalog.StateDown},
		"a server that drops": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, catalog.StateDown},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, target := range everyBinding {
				run(t, target, c.want, c.answer)
			}
		})
	}
}

func TestWhoseFailureItIs(t *testing.T) {
	t.Parallel()
	network := fetchtest.Serve(t, nil)
	network.Refuse("agent.example")
	offline, blocking, noDNS := network.Options(), network.Options(), fetchtest.Serve(t, nil).Options()
	offline.Offline, blocking.Settings.Block = true, []fetch.Domain{"agent.example"}
	for _, target := range everyBinding {
		ask := func(options fetch.Options) catalog.Probe {
			return probe.Probe(t.Context(), fetchtest.Client(t, options), target, false)
		}
		expect(t, target, ask(network.Options()), catalog.StateDown)
		expect(t, target, ask(noDNS), catalog.StateDown)
		expect(t, target, ask(offline), catalog.StateUnknown)
		expect(t, target, ask(blocking), catalog.StateUnknown)
	}
	expect(t, probe.Target{}, probe.Probe(t.Context(), fetchtest.Client(t, noDNS), probe.Target{}, false), catalog.StateUnknown)
}

func TestABadCertificateIsNotRetriedWithoutTLS(t *testing.T) {
	options := fetchtest.Serve(t, fetchtest.Hosts{"agent.example": grpcStatus(5)}).Options()
	agent := probe.Target{Protocol: catalog.A2A, Endpoint: catalog.Endpoint{URL: "agent.example:50051", Binding: "GRPC"}}
	expect(t, agent, probe.Probe(t.Context(), fetchtest.Client(t, options), agent, false), catalog.StateUp)
	options.RootCAs = nil
	if got := probe.Probe(t.Context(), fetchtest.Client(t, options), agent, false); got.State != catalog.StateDown || !strings.Contains(got.Reason, "certificate") {
		t.Errorf("got %+v", got)
	}
}

func TestSilenceIsDownUnlessTheRegistryGaveUp(t *testing.T) {
	for _, target := range everyBinding {
		target.Endpoint.URL = "http://agent.example/api"
		if target.Endpoint.Binding == "GRPC" {
			continue // the server in memory has no HTTP/2
		}
		synctest.Test(t, func(t *testing.T) {
			client := fetchtest.InMemory(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }))
			got := probe.Probe(t.Context(), client, target, false)
			if expect(t, target, got, catalog.StateDown); got.Latency != 10*time.Second {
				t.Errorf("%+v took %v on the fake clock", target, got.Latency)
			}
			impatient, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			expect(t, target, probe.Probe(impatient, client, target, false), catalog.StateUnknown)
		})
	}
}

func TestAStreamableServerThatIsDeclaredAsSSE(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := http.NewServeMux()
		server.Handle("POST /", answer(200, `{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18"}}`))
		server.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		})
		agent := probe.Target{Protocol: catalog.MCP, Endpoint: catalog.Endpoint{URL: "http://agent.example/", Binding: "sse"}}
		expect(t, agent, probe.Probe(t.Context(), fetchtest.InMemory(t, server), agent, false), catalog.StateUp)
	})
}

// BenchmarkProbe opens a TLS connection for each probe, as a round over many
// hosts does. The figures include the server's half.
func BenchmarkProbe(b *testing.B) {
	client := fetchtest.New(b, fetchtest.Hosts{"agent.example": rpcError(http.StatusOK, -32001)})
	agent, port := target(catalog.A2A, "JSONRPC", "1.0"), 0
	b.ReportAllocs()
	for b.Loop() {
		port++
		agent.Endpoint.URL = fmt.Sprintf("https://agent.example:%d/", 20000+port%40000)
		if got := probe.Probe(b.Context(), client, agent, false); got.State != catalog.StateUp {
			b.Fatal(got)
		}
	}
}
