package e2e

import (
	"context"
	"iter"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"
	a2agrpc "github.com/a2aproject/a2a-go/v2/a2agrpc/v1"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	rt "github.com/vouchdex/vouchdex/internal/registrytest"
)

var harbourSkills = map[string]string{"tides": "Predicts high and low water.", "berths": "Reserves a mooring."}

// A goServer is a peer in this process.
type goServer struct {
	*http.ServeMux
	url   string
	runs  atomic.Int64
	gated atomic.Bool
}

func newGoServer(t *testing.T) *goServer {
	s := &goServer{ServeMux: http.NewServeMux()}
	noToken := func(context.Context, string, *http.Request) (*auth.TokenInfo, error) {
		return nil, auth.ErrInvalidToken
	}
	gated := auth.RequireBearerToken(noToken, nil)(s)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.gated.Load() {
			gated.ServeHTTP(w, r)
		} else {
			s.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *goServer) peer(paths ...string) peer {
	p := peer{runs: func() int { return int(s.runs.Load()) }, gate: func() { s.gated.Store(true) }}
	for _, path := range paths {
		p.Seeds = append(p.Seeds, s.url+path)
	}
	return p
}

func (s *goServer) gateGRPC(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	if s.gated.Load() {
		return nil, status.Error(codes.Unauthenticated, "sign in")
	}
	return next(ctx, request)
}

func startGoA2A(t *testing.T) peer {
	s := newGoServer(t)
	handler := a2asrv.NewHandler(a2asrv.AgentExecutorFunc(func(context.Context, *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
		s.runs.Add(1)
		return func(yield func(a2a.Event, error) bool) {
			yield(a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart("done")), nil)
		}
	}))
	listener := rt.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	grpcServer := grpc.NewServer(grpc.UnaryInterceptor(s.gateGRPC))
	a2agrpc.NewHandler(handler).RegisterWith(grpcServer)
	go grpcServer.Serve(listener) //nolint:errcheck // it serves until Stop
	t.Cleanup(grpcServer.Stop)

	card := &a2a.AgentCard{Name: "Harbour", Description: "Runs a harbour.", Version: "1", SupportedInterfaces: []*a2a.AgentInterface{
		a2a.NewAgentInterface(s.url+"/rpc", a2a.TransportProtocolJSONRPC),
		a2a.NewAgentInterface(s.url+"/rest", a2a.TransportProtocolHTTPJSON),
		a2a.NewAgentInterface(listener.Addr().String(), a2a.TransportProtocolGRPC),
	}}
	for id, description := range harbourSkills {
		card.Skills = append(card.Skills, a2a.AgentSkill{ID: id, Name: id, Description: description})
	}
	s.Handle(a2asrv.WellKnownAgentCardPath, a2asrv.NewStaticAgentCardHandler(card))
	s.Handle("/rpc", a2asrv.NewJSONRPCHandler(handler))
	s.Handle("/rest/", http.StripPrefix("/rest", a2asrv.NewRESTHandler(handler)))

	p := s.peer("")
	for _, skill := range rt.Must(agentcard.DefaultResolver.Resolve(t.Context(), s.url))(t).Skills {
		p.Skills = append(p.Skills, skill.ID)
	}
	return p
}

func startGoMCP(t *testing.T) peer {
	s := newGoServer(t)
	named := func(name string) func(*http.Request) *mcp.Server {
		server := mcp.NewServer(&mcp.Implementation{Name: name, Version: "1"}, &mcp.ServerOptions{PageSize: 1})
		for tool, description := range harbourSkills {
			mcp.AddTool(server, &mcp.Tool{Name: tool, Description: description},
				func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, struct{}, error) {
					s.runs.Add(1)
					return nil, struct{}{}, nil
				})
		}
		return func(*http.Request) *mcp.Server { return server }
	}
	s.Handle("/stateless", mcp.NewStreamableHTTPHandler(named("Stateless"), &mcp.StreamableHTTPOptions{Stateless: true}))
	s.Handle("/sessions", mcp.NewStreamableHTTPHandler(named("Sessions"), nil))
	s.Handle("/sse", mcp.NewSSEHandler(named("Stream"), nil))

	p := s.peer("/stateless", "/sessions", "/sse")
	for tool, err := range connectMCP(t, p.Seeds[0]).Tools(t.Context(), nil) {
		rt.Check(t, err)
		p.Skills = append(p.Skills, tool.Name)
	}
	return p
}

func connectMCP(t *testing.T, url string) *mcp.ClientSession {
	transport := &mcp.StreamableClientTransport{Endpoint: url, DisableStandaloneSSE: true}
	session := rt.Must(mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil))(t)
	t.Cleanup(func() { session.Close() })
	return session
}
