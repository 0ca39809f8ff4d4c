package probe

import (
	"context"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// maxAgentList is for a server that ignores the limit, and sends every manifest.
const maxAgentList = 1 << 20

// checkACP lists an agent, because any server may answer /ping.
func checkACP(ctx context.Context, p *prober) verdict {
	list := p.below("agents")
	query := list.Query()
	query.Set("limit", "1")
	list.RawQuery = query.Encode()
	response, err := p.send(ctx, fetch.Request{URL: list.String(), Header: acceptJSON(), MaxBytes: maxAgentList})
	if err != nil {
		return byError(err)
	}
	if reply, _ := jsondoc.Parse(response.Body); response.OK() && reply.Get("agents").Kind() == jsondoc.Array {
		return up
	}
	return byStatus(response.Status, response.Header, "a list of ACP agents")
}
