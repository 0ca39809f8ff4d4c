package probe_test

import (
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler/probe"
)

func TestRequestsAndTheirAnswers(t *testing.T) {
	t.Parallel()
	const (
		getTask    = `POST /api [1.0] {"jsonrpc":"2.0","id":1,"method":"GetTask","params":{"id":"ID","tenant":"a/b"}}`
		tasksGet   = `POST /api [] {"jsonrpc":"2.0","id":1,"method":"tasks/get","params":{"id":"ID"}}`
		rest       = `GET /api/a%2Fb/tasks/ID [1.0]`
		legacyREST = `GET /api/v1/tasks/ID []`
		grpc       = "POST /lf.a2a.v1.A2AService/GetTask [1.0] \x00\x00\x00\x00\x2b\x0a\x03a/b\x12\x24ID"
		legacyGRPC = "POST /a2a.v1.A2AService/GetTask [] \x00\x00\x00\x00\x2c\x0a\x2atasks/ID"
		noMethod   = `POST /api [] {"jsonrpc":"2.0","id":1,"method":"rpc.probe.ID","params":{}}`
		initialize = `POST /api [] {"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"Vouchdex","version":"1"}}}`
		discover   = `POST /api [] {"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
			`"io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":"Vouchdex","version":"1"}}}}`
	)
	a2a := func(binding, version string) probe.Target {
		agent := target(catalog.A2A, binding, version)
		agent.Endpoint.Tenant = "a/b"
		return agent
	}
	mcp := func(version string) probe.Target { return target(catalog.MCP, "streamable-http", version) }
	discovered := answer(200, `{"jsonrpc":"2.0","id":1,"result":{"supportedVersions":["2026-07-28"]}}`)
	initialized := answer(200, `{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18"}}`, "Mcp-Session-Id", "s1")
	inTrailer := answer(200, "", "Content-Type", "application/grpc", http.TrailerPrefix+"Grpc-Status", "5")
	type (
		answers  = []http.HandlerFunc
		requests = []string
	)
	for name, c := range map[string]struct {
		target   probe.Target
		answers  answers
		want     catalog.State
		requests requests
	}{
		"JSON-RPC 1.0":         {a2a("JSONRPC", "1.0"), answers{rpcError(200, -32001)}, "up", requests{getTask}},
		"no declared version":  {a2a("JSONRPC", ""), answers{rpcError(404, -32001)}, "up", requests{tasksGet}},
		"an upgraded agent":    {a2a("JSONRPC", "0.3.0"), answers{rpcError(200, -32601), rpcError(200, -32001)}, "up", requests{tasksGet, getTask}},
		"a refused version":    {a2a("JSONRPC", "1.0"), answers{rpcError(200, -32009), answer(401, "")}, "auth", requests{getTask, tasksGet}},
		"JSON-RPC but not A2A": {a2a("JSONRPC", "1.0"), answers{rpcError(200, -32601)}, "broken", requests{getTask, tasksGet}},
		"an internal error":    {a2a("JSONRPC", "1.0"), answers{rpcError(200, -32603)}, "broken", requests{getTask}},
		"a required extension": {a2a("JSONRPC", "1.0"), answers{rpcError(200, -32008)}, "auth", requests{getTask}},

		"REST 1.0":           {a2a("HTTP+JSON", "1.0"), answers{answer(404, `{"error":{"details":[{"reason":"TASK_NOT_FOUND"}]}}`)}, "up", requests{rest}},
		"REST 0.3":           {a2a("HTTP+JSON", "0.3"), answers{answer(404, `{"code": -32001}`)}, "up", requests{legacyREST}},
		"REST, mislabelled":  {a2a("HTTP+JSON", "1.0"), answers{http.NotFound, answer(404, `{"message":"Task not found"}`)}, "up", requests{rest, legacyREST}},
		"gRPC 1.0":           {a2a("GRPC", "1.0"), answers{inTrailer}, "up", requests{grpc}},
		"gRPC, mislabelled":  {a2a("GRPC", "1.0"), answers{grpcStatus(12), grpcStatus(5)}, "up", requests{grpc, legacyGRPC}},
		"gRPC but not A2A":   {a2a("GRPC", "0.3"), answers{grpcStatus(12)}, "broken", requests{legacyGRPC, grpc}},
		"gRPC, rate limited": {a2a("GRPC", "1.0"), answers{grpcStatus(8)}, "unknown", requests{grpc}},
		"gRPC, unavailable":  {a2a("GRPC", "1.0"), answers{grpcStatus(14)}, "down", requests{grpc}},

		"MCP, stateless":    {mcp("2026-07-28"), answers{discovered}, "up", requests{discover}},
		"MCP, with session": {mcp("2025-06-18"), answers{initialized}, "up", requests{initialize, "DELETE /api [s1]"}},
		"MCP, upgraded":     {mcp(""), answers{rpcError(404, -32601), discovered}, "up", requests{initialize, discover}},
		"JSON-RPC, not MCP": {mcp(""), answers{rpcError(200, -32601)}, "broken", requests{initialize, discover, "GET /api []"}},

		"ANP": {target(catalog.ANP, "jsonrpc", ""), answers{rpcError(404, -32601)}, "up", requests{noMethod}},
		"ACP": {target(catalog.ACP, "rest", ""), answers{answer(200, `{"agents":[]}`)}, "up", requests{"GET /api/agents?limit=1 []"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if diff := cmp.Diff(c.requests, run(t, c.target, c.want, c.answers...)); diff != "" {
				t.Errorf("the requests (-want +got):\n%s", diff)
			}
		})
	}
}
