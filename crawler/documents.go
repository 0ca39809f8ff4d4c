package crawler

import (
	"context"
	"fmt"
	"net/http"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/verify"
)

// maxKeyDocument is a hundred times a real key set or DID document.
const maxKeyDocument = 512 << 10

// documents fetches keys, DID documents and handles for package verify.
type documents struct {
	visit        *visit
	allowPrivate bool
}

// Get follows no redirect to another origin, which would let a host pass off
// another's keys as its own. Once a public host has answered, what is asked for
// next may be its choice, so network.allow no longer applies.
func (d *documents) Get(ctx context.Context, url string) ([]byte, error) {
	response, err := d.visit.get(ctx, fetch.Request{URL: url, AllowPrivate: d.allowPrivate, MaxBytes: maxKeyDocument, SameOrigin: true})
	if err != nil {
		if outcomeOfError(err) != Unreachable {
			return nil, fmt.Errorf("%w: %w", verify.ErrNotFound, err) // waiting will not help
		}
		return nil, err
	}
	d.allowPrivate = d.allowPrivate && response.Private
	switch {
	case response.OK():
		return response.Body, nil
	case outcomeOfStatus(response.Status) == Unreachable:
		return nil, statusError(response.Status)
	default:
		return nil, fmt.Errorf("%w: %w", verify.ErrNotFound, statusError(response.Status))
	}
}

// statusError is an HTTP answer that is not a success.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}
