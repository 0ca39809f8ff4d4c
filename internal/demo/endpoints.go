package demo

import (
	"context"
	"iter"
	"log/slog"
	"net/http"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	a2aPath = "/a2a"
	anpPath = "/rpc"
	mcpPath = "/mcp"
	// liveFile describes an MCP server. It is told over MCP, not served.
	liveFile = "/live.json"

	onlyASample = "This is a sample agent, and does no real work."
)

// a2aServer runs the official SDK's server, which speaks A2A 1.0.
func a2aServer(s *site) error {
	reply := a2asrv.AgentExecutorFunc(func(context.Context, *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
		return func(yield func(a2a.Event, error) bool) {
			yield(a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart(onlyASample)), nil)
		}
	})
	s.Handle(a2aPath, a2asrv.NewJSONRPCHandler(a2asrv.NewHandler(reply, a2asrv.WithLogger(slog.New(slog.DiscardHandler)))))
	return nil
}

// oldA2AServer is an agent from before 1.0 that has no tasks.
func oldA2AServer(s *site) error {
	const taskNotFound = -32001
	s.Handle("POST "+a2aPath, rpcErrors{"tasks/get": {Code: taskNotFound, Message: "Task not found"}})
	return nil
}

func anpServer(s *site) error {
	s.Handle("POST "+anpPath, rpcErrors{})
	return nil
}

// rpcErrors is a JSON-RPC server that knows only how its methods fail.
type rpcErrors map[string]jsonrpc.Error

func (failures rpcErrors) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		ID     jsontext.Value `json:"id"`
		Method string         `json:"method"`
	}
	if err := json.UnmarshalRead(r.Body, &request); err != nil {
		http.Error(w, "not JSON-RPC", http.StatusBadRequest)
		return
	}
	failure, known := failures[request.Method]
	if !known {
		failure = jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: onlyASample}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, map[string]any{"jsonrpc": "2.0", "id": request.ID, "error": failure}) // only a caller that left fails it
}

// An mcpTransport serves an MCP server in the manner of one era. Each turns off
// the SDK's check that a loopback port is addressed as localhost.
type mcpTransport func(server func(*http.Request) *mcp.Server) http.Handler

func stateless(server func(*http.Request) *mcp.Server) http.Handler {
	return mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{Stateless: true, DisableLocalhostProtection: true})
}

func withSessions(server func(*http.Request) *mcp.Server) http.Handler {
	return mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{DisableLocalhostProtection: true})
}

func oldSSE(server func(*http.Request) *mcp.Server) http.Handler {
	return mcp.NewSSEHandler(server, &mcp.SSEOptions{DisableLocalhostProtection: true})
}

// mcpServer runs the official SDK's server, with the tools of liveFile.
func mcpServer(transport mcpTransport) step {
	return func(s *site) error {
		var live struct {
			Info         mcp.Implementation `json:"serverInfo"`
			Instructions string             `json:"instructions"`
			Tools        []*mcp.Tool        `json:"tools"`
		}
		if err := json.Unmarshal(s.files[liveFile], &live); err != nil {
			return err
		}
		delete(s.files, liveFile)
		server := mcp.NewServer(&live.Info, &mcp.ServerOptions{Instructions: live.Instructions})
		for _, tool := range live.Tools {
			server.AddTool(tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: onlyASample}}}, nil
			})
		}
		s.Handle(mcpPath, transport(func(*http.Request) *mcp.Server { return server }))
		return nil
	}
}
