package mcpclient

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/vouchdex/vouchdex/internal/fetch"
)

// ErrTemplated is the error for a URL that only its user can complete.
var ErrTemplated = errors.New("the URL has a {placeholder}, so it cannot be contacted")

// A NotMCPError is an HTTP answer that is not the MCP answer that was asked for.
type NotMCPError struct {
	Status int
	// Reason says what came instead.
	Reason string
	// supported are the protocol versions that a JSON-RPC error offered.
	supported []string
}

func (e *NotMCPError) Error() string {
	return fmt.Sprintf("no MCP answer (HTTP %d): %s", e.Status, e.Reason)
}

// An UnavailableError is a 429 or a 5xx: the host is busy or broken, which does
// not tell whether it serves MCP.
type UnavailableError struct {
	Status     int
	RetryAfter time.Duration
}

func (e *UnavailableError) Error() string {
	return fmt.Sprintf("the server is unavailable (HTTP %d)", e.Status)
}

// A DeniedError is a 401, 402 or 403. [Inspect] turns it into a [Gate].
type DeniedError struct {
	Status int
	Header http.Header
}

func (e *DeniedError) Error() string {
	return fmt.Sprintf("the server wants a credential or a payment (HTTP %d)", e.Status)
}

// refusal returns the error for a status that needs no body to explain it.
func refusal(response fetch.Response) error {
	switch status := response.Status; {
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden:
		return &DeniedError{status, response.Header}
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		return &UnavailableError{status, response.RetryAfter}
	default:
		return nil
	}
}
