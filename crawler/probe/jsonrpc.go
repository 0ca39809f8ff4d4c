package probe

import (
	"context"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// The error codes of JSON-RPC itself.
const (
	invalidRequest = -32600
	methodNotFound = -32601
	invalidParams  = -32602
)

type rpcRequest struct {
	JSONRPC string    `json:"jsonrpc"`
	ID      int       `json:"id"`
	Method  string    `json:"method"`
	Params  rpcParams `json:"params"`
}

// rpcParams has the parameters of every method that we call.
type rpcParams struct {
	ID     string `json:"id,omitzero"`
	Tenant string `json:"tenant,omitzero"`
}

// call makes a JSON-RPC request. A result is up, and byCode judges an error.
func (p *prober) call(ctx context.Context, header http.Header, method string, params rpcParams, byCode func(int) verdict) verdict {
	body, err := json.Marshal(rpcRequest{"2.0", 1, method, params})
	if err != nil {
		return unknown("the request cannot be written: %v", err)
	}
	header.Set("Content-Type", "application/json")
	response, err := p.send(ctx, fetch.Request{Method: http.MethodPost, URL: p.url(), Header: header, Body: body})
	if err != nil {
		return byError(err)
	}
	// A gate or a limit often wraps its refusal in a JSON-RPC error.
	v := byStatus(response.Status, response.Header, "a JSON-RPC answer")
	reply, _ := jsondoc.Parse(response.Body)
	if v.state != catalog.StateBroken || reply.Get("jsonrpc").Text() != "2.0" {
		return v
	}
	if code, err := strconv.Atoi(reply.Get("error").Get("code").Literal()); err == nil {
		return byCode(code)
	}
	if response.OK() && reply.Get("result").Exists() {
		return up
	}
	return v
}
