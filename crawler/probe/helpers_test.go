package probe_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler/probe"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

const endpointURL = "https://agent.example/api"

func target(protocol catalog.Protocol, binding, version string) probe.Target {
	return probe.Target{Protocol: protocol, Endpoint: catalog.Endpoint{URL: endpointURL, Binding: binding, ProtocolVersion: version}}
}

var everyBinding = []probe.Target{
	target(catalog.A2A, "JSONRPC", "1.0"), target(catalog.A2A, "HTTP+JSON", "1.0"), target(catalog.A2A, "GRPC", "1.0"),
	target(catalog.MCP, "streamable-http", ""), target(catalog.MCP, "sse", ""),
	target(catalog.ANP, "jsonrpc", ""), target(catalog.ACP, "rest", ""),
}

// answer's headers are names and values in turn.
func answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func rpcError(status, code int) http.HandlerFunc {
	return answer(status, fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"error":{"code":%d,"message":"secret"}}`, code))
}

func grpcStatus(code int) http.HandlerFunc {
	return answer(http.StatusOK, "", "Content-Type", "application/grpc", "Grpc-Status", fmt.Sprint(code), "Grpc-Message", "secret")
}

var anyUUID = regexp.MustCompile(`[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}`)

// run probes a server that gives the answers in turn, and then repeats the
// last. It returns the requests, with ID in place of a random id.
func run(t *testing.T, target probe.Target, want catalog.State, answers ...http.HandlerFunc) []string {
	t.Helper()
	var mu sync.Mutex
	var requests []string
	client := fetchtest.New(t, fetchtest.Hosts{"agent.example": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		line := fmt.Sprintf("%s %s [%s%s] %s", r.Method, r.RequestURI, r.Header.Get("A2A-Version"), r.Header.Get("Mcp-Session-Id"), body)
		mu.Lock()
		requests = append(requests, strings.TrimSpace(anyUUID.ReplaceAllString(line, "ID")))
		next := answers[min(len(requests), len(answers))-1]
		mu.Unlock()
		next(w, r)
	})})
	expect(t, target, probe.Probe(t.Context(), client, target, false), want)
	mu.Lock()
	defer mu.Unlock()
	return requests
}

func expect(t *testing.T, target probe.Target, got catalog.Probe, want catalog.State) {
	t.Helper()
	if got.State != want || (got.Reason == "") != (want == catalog.StateUp) || strings.Contains(got.Reason, "secret") {
		t.Errorf("%s %+v is %s (%s), want %s", target.Protocol, target.Endpoint, got.State, got.Reason, want)
	}
}
