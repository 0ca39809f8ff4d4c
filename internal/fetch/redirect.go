package fetch

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
)

// maxRedirects is net/http's limit too. Real chains have two or three.
const maxRedirects = 10

var errTooManyRedirects = errorf(Redirect, "it redirects more than %d times, or in a loop", maxRedirects)

// harmlessHeaders are all that follow a redirect. A credential can have any
// name, so a list of those to drop would never be complete.
var harmlessHeaders = []string{
	"Accept", "Accept-Language", "Cache-Control", "Content-Type", "If-Modified-Since", "If-None-Match",
	"A2a-Version", "Mcp-Method", "Mcp-Protocol-Version",
}

// follow sends a request, and again wherever it is redirected. Each hop passes
// the guard afresh.
func (c *Client) follow(ctx context.Context, request Request) (Response, *http.Response, error) {
	var err error
	if request.URL, err = catalog.NormalizeURL(request.URL); err != nil {
		return Response{}, nil, errorf(Invalid, "%v", err)
	}
	permanentURL, onlyPermanent := request.URL, true
	for range maxRedirects + 1 {
		response, answer, err := c.send(ctx, request)
		if err != nil {
			return Response{}, nil, explain(err, request.URL)
		}
		if !isRedirect(response.Status, response.Header) {
			response.PermanentURL = permanentURL
			return response, answer, nil
		}
		answer.Body.Close()
		if request, err = redirected(request, response); err != nil {
			return Response{}, nil, explain(err, response.URL)
		}
		if onlyPermanent = onlyPermanent && isPermanent(response.Status); onlyPermanent {
			permanentURL = request.URL
		}
	}
	return Response{}, nil, explain(errTooManyRedirects, request.URL)
}

// redirected returns the request that a redirect asks for, if it may be made.
func redirected(request Request, redirect Response) (Request, error) {
	target, err := resolve(request.URL, redirect.Header.Get("Location"))
	switch {
	case err != nil:
		return Request{}, errorf(Redirect, "its redirect cannot be followed: %v", err)
	case strings.HasPrefix(request.URL, "https:") && !strings.HasPrefix(target, "https:"):
		return Request{}, errorf(Redirect, "it redirects from HTTPS to plain HTTP, at %s; redirect to an https:// URL", withoutQuery(target))
	case request.SameOrigin && catalog.Origin(target) != catalog.Origin(request.URL):
		return Request{}, errorf(Redirect, "it redirects to %s, but must be served from its own origin", catalog.Origin(target))
	}
	request.URL = target
	// Only a private host may send us on to a private address.
	request.AllowPrivate = redirect.Private
	request.Header = request.Header.Clone()
	maps.DeleteFunc(request.Header, func(name string, _ []string) bool {
		return !slices.Contains(harmlessHeaders, http.CanonicalHeaderKey(name))
	})
	if !keepsMethod(redirect.Status, request.Method) {
		request.Method, request.Body = http.MethodGet, nil
		request.Header.Del("Content-Type")
	}
	return request, nil
}

func resolve(base, location string) (string, error) {
	from, _ := url.Parse(base)    // it is normalised
	to, _ := from.Parse(location) // the transport has parsed it
	return catalog.NormalizeURL(to.String())
}

func isRedirect(status int, header http.Header) bool {
	temporary := status == http.StatusFound || status == http.StatusSeeOther || status == http.StatusTemporaryRedirect
	return (temporary || isPermanent(status)) && header.Get("Location") != ""
}

func isPermanent(status int) bool {
	return status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect
}

func keepsMethod(status int, method string) bool {
	return isSafe(method) || status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
}
