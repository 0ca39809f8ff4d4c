package probe

import (
	"context"
	"regexp"

	"github.com/google/uuid"

	"github.com/vouchdex/vouchdex/catalog"
)

// definitionFile matches an interface's URL that names the file which defines
// it. The endpoint is then among the servers in that file.
var definitionFile = regexp.MustCompile(`(?i)\.(json|ya?ml)([?#]|$)`)

func namesDefinition(endpoint catalog.Endpoint) bool { return definitionFile.MatchString(endpoint.URL) }

// anpCheck has a check only for JSON-RPC. Any request to another kind of
// interface may be one of its operations.
func anpCheck(endpoint catalog.Endpoint) check {
	if endpoint.Binding != "jsonrpc" || namesDefinition(endpoint) {
		return nil
	}
	return checkANP
}

// checkANP calls a method that cannot exist: JSON-RPC reserves the prefix.
func checkANP(ctx context.Context, p *prober) verdict {
	return p.call(ctx, acceptJSON(), "rpc.probe."+uuid.NewString(), rpcParams{}, func(code int) verdict {
		if code == methodNotFound || code == invalidRequest || code == invalidParams {
			return up
		}
		return broken("an unknown method gives JSON-RPC error %d; answer with %d", code, methodNotFound)
	})
}
