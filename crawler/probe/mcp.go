package probe

import (
	"context"
	"errors"
	"time"

	"github.com/vouchdex/vouchdex/internal/mcpclient"
)

var mcpChecks = map[string]check{string(mcpclient.StreamableHTTP): checkMCP, string(mcpclient.SSE): checkMCP}

func checkMCP(ctx context.Context, p *prober) verdict {
	endpoint := mcpclient.Endpoint{URL: p.url(), AllowPrivate: p.allowPrivate, SSE: p.Endpoint.Binding == string(mcpclient.SSE)}
	hangUp, err := mcpclient.Greet(ctx, p.client, endpoint, p.Endpoint.ProtocolVersion)
	if err != nil {
		return byMCPError(err)
	}
	p.answered = time.Now()
	hangUp()
	return up
}

func byMCPError(err error) verdict {
	const wanted = "an MCP greeting"
	if denied, ok := errors.AsType[*mcpclient.DeniedError](err); ok {
		return byStatus(denied.Status, denied.Header, wanted)
	}
	if busy, ok := errors.AsType[*mcpclient.UnavailableError](err); ok {
		return byStatus(busy.Status, nil, wanted)
	}
	if other, ok := errors.AsType[*mcpclient.NotMCPError](err); ok {
		return byStatus(other.Status, nil, wanted) // its own text quotes the server
	}
	return byError(err)
}
