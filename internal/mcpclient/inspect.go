// Package mcpclient asks a live MCP server what it offers.
//
// It speaks every era of the protocol and takes what it can from a server that
// strays from them, where the official SDK would give up or never stop. It only
// ever lists: it calls no tool, gets no prompt and reads no resource.
package mcpclient

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

const (
	// maxBytes is for all of a server's answers together. The largest known
	// tool list has about 1 MB.
	maxBytes = 8 << 20
	// inspectTimeout allows for a cold start and then a few dozen requests.
	inspectTimeout = time.Minute
)

// An Endpoint is where an MCP server may be.
type Endpoint struct {
	URL string
	// AllowPrivate is passed on as [fetch.Request.AllowPrivate].
	AllowPrivate bool
	// SSE tries the old transport first, for an endpoint that declares it.
	SSE bool
	// Header is sent to this URL, and to no other that it redirects to.
	Header http.Header
}

// Transport is how a server carries its messages, spelled as in server.json.
type Transport string

// The transports of a remote server.
const (
	StreamableHTTP Transport = "streamable-http"
	SSE            Transport = "sse"
)

// A Server is what an endpoint said about itself, unchecked.
type Server struct {
	// URL is the one that answered, after any redirect.
	URL string
	// Private is [fetch.Response.Private] for that URL.
	Private bool
	// Gate is set when the server will not list its tools without a credential
	// or a payment. The fields below are then empty, unless it answered the
	// handshake first.
	Gate *Gate

	Transport       Transport
	ProtocolVersion string
	// Info is the serverInfo object.
	Info         jsondoc.Value
	Instructions string
	Capabilities jsondoc.Value

	Tools, Prompts, Resources, ResourceTemplates List
}

// Inspect greets a server and reads its lists. A gated server is no error, nor
// is a list that breaks off.
//
// An error is [ErrTemplated], a [*NotMCPError], an [*UnavailableError], or the
// [*fetch.Error] of an endpoint that could not be reached.
func Inspect(ctx context.Context, client *fetch.Client, endpoint Endpoint) (Server, error) {
	if strings.Contains(endpoint.URL, "{") {
		return Server{}, ErrTemplated
	}
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()

	remote := &remote{client: client, Endpoint: endpoint, limit: maxBytes}
	session, server, err := connect(ctx, remote)
	if err == nil {
		err = server.readLists(ctx, session)
		session.close(ctx)
	}
	server.URL, server.Private = remote.URL, remote.private
	if denied, ok := errors.AsType[*DeniedError](err); ok {
		server.Gate = describeGate(ctx, remote, denied)
		return server, nil
	}
	return server, err
}
