package mcpclient_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vouchdex/vouchdex/internal/mcpclient"
)

// sdkServer has five tools on three pages, a prompt and a resource. Using any
// of them fails the test.
func sdkServer(t *testing.T) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "atlas", Version: "2.1.0"}, &mcp.ServerOptions{Instructions: "Ask about maps.", PageSize: 2})
	type place struct {
		City string `json:"city"`
	}
	for i := range 5 {
		mcp.AddTool(server, &mcp.Tool{Name: fmt.Sprint("tool", i)}, func(context.Context, *mcp.CallToolRequest, place) (*mcp.CallToolResult, any, error) {
			t.Error("a tool was called")
			return nil, nil, nil
		})
	}
	server.AddPrompt(&mcp.Prompt{Name: "route"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		t.Error("a prompt was got")
		return nil, nil
	})
	server.AddResource(&mcp.Resource{Name: "legend", URI: "map:legend"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		t.Error("a resource was read")
		return nil, nil
	})
	return server
}

func TestOfficialSDK(t *testing.T) {
	streamable := func(options mcp.StreamableHTTPOptions) func(*mcp.Server) http.Handler {
		options.DisableLocalhostProtection = true
		return func(s *mcp.Server) http.Handler {
			return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, &options)
		}
	}
	sse := func(s *mcp.Server) http.Handler {
		return mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return s }, &mcp.SSEOptions{DisableLocalhostProtection: true})
	}
	for _, c := range []struct {
		name      string
		serve     func(*mcp.Server) http.Handler
		transport mcpclient.Transport
		version   string
	}{
		{"stateless", streamable(mcp.StreamableHTTPOptions{Stateless: true}), mcpclient.StreamableHTTP, "2026-07-28"},
		{"stateless JSON", streamable(mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}), mcpclient.StreamableHTTP, "2026-07-28"},
		{"sessions", streamable(mcp.StreamableHTTPOptions{}), mcpclient.StreamableHTTP, "2025-11-25"},
		{"sessions JSON", streamable(mcp.StreamableHTTPOptions{JSONResponse: true}), mcpclient.StreamableHTTP, "2025-11-25"},
		{"SSE", sse, mcpclient.SSE, "2025-11-25"},
	} {
		// The declared transport is often wrong, and must not matter.
		for _, declaresSSE := range []bool{false, true} {
			t.Run(fmt.Sprint(c.name, "/", declaresSSE), func(t *testing.T) {
				got, err := inspectAs(t, c.serve(sdkServer(t)), mcpclient.Endpoint{URL: endpointURL, SSE: declaresSSE})
				if err != nil {
					t.Fatal(err)
				}
				if got.Transport != c.transport || got.ProtocolVersion != c.version || got.Gate != nil {
					t.Errorf("got %s %s, gate %v", got.Transport, got.ProtocolVersion, got.Gate)
				}
				if got.Info.Get("name").Text() != "atlas" || got.Instructions != "Ask about maps." || !got.Capabilities.Get("tools").Exists() {
					t.Errorf("got info %s, instructions %q, capabilities %s", got.Info.JSON(), got.Instructions, got.Capabilities.JSON())
				}
				wantList(t, got.Tools, "", "tool0", "tool1", "tool2", "tool3", "tool4")
				wantList(t, got.Prompts, "", "route")
				wantList(t, got.Resources, "", "legend")
				if schema := got.Tools.Items[0].Get("inputSchema"); !schema.Get("properties").Get("city").Exists() {
					t.Errorf("got the schema %s", schema.JSON())
				}
			})
		}
	}
}

func TestTheSessionIsDeleted(t *testing.T) {
	server := sdkServer(t)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{DisableLocalhostProtection: true})
	mux := http.NewServeMux()
	mux.Handle("/mcp", http.RedirectHandler("/mcp/", http.StatusTemporaryRedirect))
	mux.Handle("/mcp/", handler)

	got := inspect(t, mux)
	if len(got.Tools.Items) != 5 || got.URL != endpointURL+"/" {
		t.Errorf("behind a redirect, got %d tools from %s", len(got.Tools.Items), got.URL)
	}
	if open := slices.Collect(server.Sessions()); len(open) > 0 {
		t.Errorf("%d sessions are left open", len(open))
	}
}
