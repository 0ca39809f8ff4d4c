package probe

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
)

// A verdict is a state and its reason. Of what the agent sent, a reason repeats
// only numbers: anyone may read it, and the agent may be a private one.
type verdict struct {
	state  catalog.State
	reason string
	// wrongDialect means that another version of the protocol may fare better.
	wrongDialect bool
}

var up = verdict{state: catalog.StateUp}

func auth(format string, args ...any) verdict { return verdictf(catalog.StateAuth, format, args...) }
func broken(format string, args ...any) verdict {
	return verdictf(catalog.StateBroken, format, args...)
}
func down(format string, args ...any) verdict { return verdictf(catalog.StateDown, format, args...) }
func unknown(format string, args ...any) verdict {
	return verdictf(catalog.StateUnknown, format, args...)
}

func verdictf(state catalog.State, format string, args ...any) verdict {
	return verdict{state: state, reason: fmt.Sprintf(format, args...)}
}

func (v verdict) orOtherDialect() verdict {
	v.wrongDialect = true
	return v
}

// byError judges a request that got no usable answer.
func byError(err error) verdict {
	switch fetch.KindOf(err) {
	case fetch.DNS, fetch.Connection, fetch.TLS, fetch.Timeout:
		return down("%v", err)
	case fetch.TooLarge, fetch.Redirect:
		return broken("%v", err)
	default:
		return unknown("%v", err)
	}
}

// Cloudflare has statuses of its own for an origin that does not answer.
const firstOriginFailure, lastOriginFailure = 520, 530

// byStatus judges an HTTP answer that is not the protocol's. wanted names what
// should have come.
func byStatus(status int, header http.Header, wanted string) verdict {
	page := strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "text/html")
	switch {
	case status == http.StatusForbidden && page && header.Get("WWW-Authenticate") == "":
		return unknown("the endpoint answers with a web page (HTTP 403), as a firewall does; let the user agent Vouchdex through")
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return auth("the endpoint wants a credential (HTTP %d)", status)
	case status == http.StatusPaymentRequired:
		return auth("the endpoint wants a payment (HTTP 402)")
	case status == http.StatusTooManyRequests:
		return unknown("the endpoint limits the registry's requests (HTTP 429)")
	case status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout, status >= firstOriginFailure && status <= lastOriginFailure:
		return down("the host says that the service is unavailable (HTTP %d); check the process behind it", status)
	case page:
		return broken("the endpoint answers with a web page (HTTP %d), not with %s; check the URL in the descriptor", status, wanted)
	default:
		return broken("the endpoint answers HTTP %d, but not with %s; check the URL in the descriptor", status, wanted)
	}
}
