package probe

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/google/uuid"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

const bindingGRPC = "GRPC"

// A2A has no ping, so each binding asks for a task that cannot exist.
var a2aChecks = map[string]check{
	"JSONRPC":   inEitherDialect(getTaskByRPC),
	"HTTP+JSON": inEitherDialect(getTaskByREST),
	bindingGRPC: inEitherDialect(getTaskByGRPC),
}

// The error codes that A2A adds to JSON-RPC.
const (
	taskNotFound         = -32001
	unsupportedOperation = -32004
	extensionRequired    = -32008
	versionNotSupported  = -32009
)

// A taskQuery is the request for a task, in one of the two dialects.
type taskQuery struct {
	// legacy is every version before 1.0.
	legacy     bool
	id, tenant string
}

func newTaskQuery(legacy bool, tenant string) taskQuery {
	if legacy {
		tenant = "" // it came with 1.0
	}
	return taskQuery{legacy, uuid.NewString(), tenant}
}

// withVersion adds the version header, whose absence means 0.3.
func (q taskQuery) withVersion(header http.Header) http.Header {
	if !q.legacy {
		header.Set("A2A-Version", "1.0")
	}
	return header
}

// inEitherDialect asks in the declared version, and once in the other if that
// is refused, since an agent is often upgraded before its card is read again.
func inEitherDialect(getTask func(context.Context, *prober, taskQuery) verdict) check {
	return func(ctx context.Context, p *prober) verdict {
		major, _, _ := strings.Cut(strings.TrimPrefix(p.Endpoint.ProtocolVersion, "v"), ".")
		legacy := major == "" || major == "0"
		declared := getTask(ctx, p, newTaskQuery(legacy, p.Endpoint.Tenant))
		if !declared.wrongDialect {
			return declared
		}
		if other := getTask(ctx, p, newTaskQuery(!legacy, p.Endpoint.Tenant)); !other.state.Fails() {
			return other
		}
		return declared
	}
}

func getTaskByRPC(ctx context.Context, p *prober, q taskQuery) verdict {
	method := "GetTask"
	if q.legacy {
		method = "tasks/get"
	}
	return p.call(ctx, q.withVersion(acceptJSON()), method, rpcParams{q.id, q.tenant}, func(code int) verdict {
		switch code {
		case taskNotFound, unsupportedOperation, invalidParams: // each shows that it knows the method
			return up
		case extensionRequired:
			return auth("the agent serves only clients that activate its required extension (JSON-RPC error %d)", code)
		case methodNotFound, invalidRequest, versionNotSupported:
			return broken("the endpoint speaks JSON-RPC, but refuses %s (error %d), which every A2A agent must serve", method, code).orOtherDialect()
		default:
			return broken("%s for an unknown task gives JSON-RPC error %d; answer with %d", method, code, taskNotFound)
		}
	})
}

// saysTaskNotFound matches the error's reason, code or message, as each SDK has
// its own shape. It does not match a router's "/tasks/… not found".
var saysTaskNotFound = regexp.MustCompile(`(?i)\btask([ _]|\W+[\da-f-]{36}\W+)?not[ _]?found|"code"\s*:\s*-32001\b`)

func getTaskByREST(ctx context.Context, p *prober, q taskQuery) verdict {
	prefix := q.tenant
	if q.legacy {
		prefix = "v1"
	}
	response, err := p.send(ctx, fetch.Request{URL: p.below(prefix, "tasks", q.id).String(), Header: q.withVersion(acceptJSON())})
	if err != nil {
		return byError(err)
	}
	v := byStatus(response.Status, response.Header, "A2A's error for an unknown task")
	reply, _ := jsondoc.Parse(response.Body)
	switch {
	case v.state != catalog.StateBroken:
		return v
	case reply.Kind() == jsondoc.Object && saysTaskNotFound.Match(response.Body), response.OK() && reply.Get("id").Text() == q.id:
		return up
	default:
		return v.orOtherDialect()
	}
}
