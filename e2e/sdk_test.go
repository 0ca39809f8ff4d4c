package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/client"
	"github.com/vouchdex/vouchdex/crawler/probe"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
	"github.com/vouchdex/vouchdex/internal/node"
	rt "github.com/vouchdex/vouchdex/internal/registrytest"
)

func TestOfficialSDKs(t *testing.T) {
	t.Parallel()
	a2aBindings := []string{"JSONRPC 1.0", "HTTP+JSON 1.0", "GRPC 1.0"}
	sendMessage := postWork("/rpc", "1.0", `{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":{"message":{"messageId":"m","role":"ROLE_USER","parts":[{"text":"go"}]}}}`)
	for _, sdk := range []struct {
		name  string
		start func(*testing.T) peer
		// bindings are those of every endpoint that can be probed, with their versions.
		bindings []string
		// work runs the agent once, to show that its counter counts.
		work func(t *testing.T, seed string)
	}{
		{"a2a-go", startGoA2A, a2aBindings, sendMessage},
		{"a2a-js", script("a2a-js", "a2a_js.mjs"), a2aBindings, sendMessage},
		{"a2a-python", script("a2a-python", "a2a_python.py"), a2aBindings, sendMessage},
		{
			"a2a-python-0.3", script("a2a-python-0.3", "a2a_python_03.py"), []string{"JSONRPC 0.3.0", "HTTP+JSON 0.3.0", "GRPC 0.3.0"},
			postWork("/rpc", "0.3", `{"jsonrpc":"2.0","id":1,"method":"message/send","params":{"message":{"messageId":"m","role":"user","parts":[{"kind":"text","text":"go"}]}}}`),
		},
		{"mcp-go", startGoMCP, []string{"streamable-http 2026-07-28", "streamable-http 2025-11-25", "sse 2025-11-25"}, callTool("tides")},
		{"mcp-python", script("mcp-python", "mcp_python.py"), []string{"streamable-http 2026-07-28", "sse 2025-11-25"}, callTool("tides")},
		{"mcp-everything", script("mcp-everything", "mcp_everything.mjs"), []string{"streamable-http 2025-11-25", "sse 2025-11-25"}, callTool("get-tiny-image")},
		{"anp-python", script("anp-python", "anp_python.py"), []string{"jsonrpc"}, postWork("/rpc", "", `{"jsonrpc":"2.0","id":1,"method":"tides","params":{}}`)},
		{"acp-python", script("acp-python", "acp_python.py"), []string{"rest"}, postWork("/runs", "", `{"agent_name":"tides","input":[{"parts":[{"content":"go"}]}]}`)},
	} {
		t.Run(sdk.name, func(t *testing.T) {
			t.Parallel()
			p := sdk.start(t)
			r := rt.Start(t, reachLoopback)
			var entries []*catalog.Entry
			for _, seed := range p.Seeds {
				entries = append(entries, listWithSkills(t, r, seed, p.Skills)...)
			}
			targets, bindings := targetsOf(entries)
			equal(t, "the bindings", bindings, sdk.bindings)

			network := r.Options.Network
			network.Settings = r.Options.Settings.Network
			fetcher := fetchtest.Client(t, network)
			wantState(t, fetcher, targets, catalog.StateUp)
			equal(t, "the runs after crawls and probes", p.runs(), 0)
			sdk.work(t, p.Seeds[0])
			equal(t, "the runs after a real call", p.runs(), 1)
			p.gate()
			wantState(t, fetcher, targets, catalog.StateAuth)
		})
	}
}

// reachLoopback lets a registry reach this machine's real loopback ports, and
// nothing else.
func reachLoopback(options *node.Options) {
	options.Settings.Network.Allow = []fetch.Range{{Prefix: netip.MustParsePrefix("127.0.0.1/32")}}
	options.Network.Dialer = loopbackDialer{}
}

type loopbackDialer struct{}

func (loopbackDialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if !strings.HasPrefix(address, "127.0.0.1:") {
		return nil, fmt.Errorf("%s is not on loopback", address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// listWithSkills submits a seed, and checks that a search finds each skill in
// one of the entries that it gave.
func listWithSkills(t *testing.T, r *rt.Registry, seed string, skills []string) []*catalog.Entry {
	t.Helper()
	submission := r.Submit(seed)
	if len(submission.Entries) == 0 || len(skills) == 0 {
		t.Fatalf("%s gave %+v, and its own client lists %q", seed, submission, skills)
	}
	for _, skill := range skills {
		found := false
		page := rt.Must(r.Admin.Search(t.Context(), client.Search{Text: skill}))(t)
		for _, result := range page.Results {
			for _, matched := range result.Skills {
				found = found || matched.ID == skill && slices.Contains(submission.Entries, result.ID)
			}
		}
		if !found {
			t.Errorf("a search for the skill %s of %s finds %+v", skill, seed, page.Results)
		}
	}
	var entries []*catalog.Entry
	for _, id := range submission.Entries {
		entries = append(entries, r.Agent(id))
	}
	return entries
}

// targetsOf returns a target for every endpoint that has one, and not only for
// the preferred one.
func targetsOf(entries []*catalog.Entry) (targets []probe.Target, bindings []string) {
	for _, entry := range entries {
		for _, endpoint := range entry.Endpoints {
			only := *entry
			only.Endpoints = []catalog.Endpoint{endpoint}
			if target, ok := probe.TargetOf(&only); ok && !slices.Contains(targets, target) {
				targets = append(targets, target)
				bindings = append(bindings, strings.TrimSpace(endpoint.Binding+" "+endpoint.ProtocolVersion))
			}
		}
	}
	return targets, slices.Compact(bindings)
}

// staleVersions are what a descriptor that is out of date might declare.
var staleVersions = map[catalog.Protocol][]string{catalog.A2A: {"0.3", "1.0"}, catalog.MCP: {"", "2026-07-28"}}

func wantState(t *testing.T, fetcher *fetch.Client, targets []probe.Target, want catalog.State) {
	t.Helper()
	for _, target := range targets {
		for _, version := range append([]string{target.Endpoint.ProtocolVersion}, staleVersions[target.Protocol]...) {
			target.Endpoint.ProtocolVersion = version
			if got := probe.Probe(t.Context(), fetcher, target, true); got.State != want {
				t.Errorf("%+v is %s (%s), want %s", target.Endpoint, got.State, got.Reason, want)
			}
		}
	}
}

func postWork(path, a2aVersion, body string) func(*testing.T, string) {
	return func(t *testing.T, seed string) {
		request := rt.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, catalog.Origin(seed)+path, strings.NewReader(body)))(t)
		request.Header = http.Header{"Content-Type": {"application/json"}, "A2a-Version": {a2aVersion}}
		response, err := http.DefaultClient.Do(request)
		rt.Check(t, err)
		defer response.Body.Close()
		t.Logf("a real call gives %s", rt.Must(io.ReadAll(response.Body))(t))
	}
}

func callTool(name string) func(*testing.T, string) {
	return func(t *testing.T, seed string) {
		rt.Must(connectMCP(t, seed).CallTool(t.Context(), &mcp.CallToolParams{Name: name}))(t)
	}
}
