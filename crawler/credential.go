package crawler

import (
	"net/http"

	"github.com/vouchdex/vouchdex/catalog"
)

// A Credential is sent to exactly one origin, and follows no redirect.
type Credential struct {
	Origin string
	Header http.Header
}

// headerFor returns the header that a request to a URL carries, if any.
func (c *Credential) headerFor(url string) http.Header {
	if c == nil || len(c.Header) == 0 {
		return nil
	}
	if origin := catalog.Origin(url); origin == "" || origin != catalog.Origin(c.Origin) {
		return nil
	}
	return c.Header
}
