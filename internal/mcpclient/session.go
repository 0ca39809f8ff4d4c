package mcpclient

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// Protocol versions are dates, so they sort as text.
const (
	// statelessVersion is the first with server/discover and no handshake.
	statelessVersion = "2026-07-28"
	// handshakeVersion is the last with initialize.
	handshakeVersion = "2025-11-25"

	methodInitialize = "initialize"

	// guessTimeout leaves time to try another era on a server that meets a
	// wrong guess with silence.
	guessTimeout = 10 * time.Second
)

// versionSyntax admits versions that no specification names, as some servers
// send, but nothing unfit for a header.
var versionSyntax = regexp.MustCompile(`^[\w.-]{1,32}$`)

// A session numbers requests, and labels them as its protocol version demands.
type session struct {
	transport transport
	version   string
	stateless bool
	lastID    int
}

func (s *session) call(ctx context.Context, method string, p params) (jsondoc.Value, error) {
	header := s.header()
	if s.stateless {
		header.Set("Mcp-Method", method)
		p.Meta = &meta{ProtocolVersion: s.version, ClientInfo: clientInfo}
	}
	s.lastID++
	return s.transport.send(ctx, message{ID: s.lastID, Method: method, Params: p}, header)
}

func (s *session) close(ctx context.Context) { s.transport.close(ctx, s.header()) }

func (s *session) header() http.Header {
	header := http.Header{}
	if s.version != "" {
		header.Set("Mcp-Protocol-Version", s.version)
	}
	return header
}

// connect opens a session over the likelier transport, or else the other.
func connect(ctx context.Context, r *remote) (*session, Server, error) {
	first, second := connectStreamable, connectSSE
	if r.SSE {
		first, second = second, first
	}
	s, server, err := first(ctx, r)
	if errors.Is(err, errSilent) {
		return second(ctx, r)
	}
	if _, wrongAnswer := errors.AsType[*NotMCPError](err); !wrongAnswer {
		return s, server, err
	}
	s, server, secondErr := second(ctx, r)
	if _, denied := errors.AsType[*DeniedError](secondErr); secondErr == nil || denied {
		return s, server, secondErr
	}
	return nil, Server{}, err
}

func connectStreamable(ctx context.Context, r *remote) (*session, Server, error) {
	s, server, err := discoverNewest(ctx, r)
	if err == nil || !mayBeOlder(err) {
		return s, server, err
	}
	return initialize(ctx, &streamable{remote: r}, StreamableHTTP)
}

// mayBeOlder reports whether an older server could have caused this failure of
// server/discover. They meet a method that they do not know with nearly any
// status, with silence, or by hanging up.
func mayBeOlder(err error) bool {
	if unavailable, ok := errors.AsType[*UnavailableError](err); ok {
		return unavailable.Status != http.StatusTooManyRequests && unavailable.RetryAfter == 0
	}
	return slices.Contains([]fetch.Kind{"", fetch.Timeout, fetch.Connection}, fetch.KindOf(err))
}

func connectSSE(ctx context.Context, r *remote) (*session, Server, error) {
	t, err := openSSE(ctx, r)
	if err != nil {
		return nil, Server{}, err
	}
	return initialize(ctx, t, SSE)
}

func discoverNewest(ctx context.Context, r *remote) (*session, Server, error) {
	s, server, err := discover(ctx, r, statelessVersion)
	if offered := newestOffered(err); offered > statelessVersion {
		return discover(ctx, r, offered)
	}
	return s, server, err
}

func discover(ctx context.Context, r *remote, version string) (*session, Server, error) {
	ctx, cancel := context.WithTimeout(ctx, guessTimeout)
	defer cancel()
	s := &session{transport: &streamable{remote: r}, version: version, stateless: true}
	result, err := s.call(ctx, "server/discover", params{})
	if err != nil {
		return nil, Server{}, err
	}
	if supported := texts(result.Get("supportedVersions")); !slices.Contains(supported, version) {
		return nil, Server{}, &NotMCPError{Status: http.StatusOK, Reason: "the server does not support " + version, supported: supported}
	}
	info := result.Get("_meta").Get("io.modelcontextprotocol/serverInfo")
	if !info.Exists() {
		info = result.Get("serverInfo") // where the drafts had it
	}
	return s, newServer(StreamableHTTP, version, info, result), nil
}

func initialize(ctx context.Context, t transport, kind Transport) (*session, Server, error) {
	s, result, err := handshake(ctx, t)
	if err != nil {
		return nil, Server{}, err
	}
	// Some servers refuse the notification and list their tools all the same.
	_, _ = t.send(ctx, message{Method: "notifications/initialized"}, s.header())
	return s, newServer(kind, s.version, result.Get("serverInfo"), result), nil
}

// handshake agrees on a version, and closes the transport if it cannot.
func handshake(ctx context.Context, t transport) (*session, jsondoc.Value, error) {
	s := &session{transport: t}
	offer := func(version string) (jsondoc.Value, error) {
		return s.call(ctx, methodInitialize, params{ProtocolVersion: version, Capabilities: &struct{}{}, ClientInfo: &clientInfo})
	}
	result, err := offer(handshakeVersion)
	if offered := newestOffered(err); offered != "" {
		result, err = offer(offered)
	}
	if err == nil && !result.First("protocolVersion", "serverInfo", "capabilities").Exists() {
		err = &NotMCPError{Status: http.StatusOK, Reason: "the answer to initialize describes no server"}
	}
	if err != nil {
		s.close(ctx)
		return nil, jsondoc.Value{}, err
	}
	s.version = versionSyntax.FindString(result.Get("protocolVersion").Text())
	return s, result, nil
}

func newServer(kind Transport, version string, info, greeting jsondoc.Value) Server {
	return Server{
		Transport:       kind,
		ProtocolVersion: version,
		Info:            info,
		Instructions:    greeting.Get("instructions").Text(),
		Capabilities:    greeting.Get("capabilities"),
	}
}

// newestOffered returns the newest version that a refusal offers, or "".
func newestOffered(err error) string {
	newest := ""
	if refused, ok := errors.AsType[*NotMCPError](err); ok {
		for _, version := range refused.supported {
			newest = max(newest, versionSyntax.FindString(version))
		}
	}
	return newest
}
