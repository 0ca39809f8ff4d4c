package fetch

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/vouchdex/vouchdex/catalog"
)

const (
	// serviceHeaderTimeout lets a server load a model, or a mirror fetch a file.
	serviceHeaderTimeout = 2 * time.Minute
	// serviceTimeout is enough for a large download on a slow line.
	serviceTimeout = time.Hour
)

var everywhere = []Range{{netip.MustParsePrefix("0.0.0.0/0")}, {netip.MustParsePrefix("::/0")}}

// A Service is one origin that the operator chose for the registry's own use,
// such as a model server. It may be at any address without network.allow, which
// would open that address to publishers too. Never make one from a stranger's URL.
type Service struct {
	origin string
	// own reaches the origin, and guarded wherever else it redirects.
	own, guarded *Client
}

// Service returns the service at a URL's origin. The client's other settings apply to it.
func (c *Client) Service(rawURL string) *Service {
	origin, g := catalog.Origin(rawURL), *c.guard
	g.Allow = everywhere
	if isLoopback(origin) { // a proxy would reach its own machine
		g.Proxy = ProxyURL{}
	}
	own := &Client{guard: &g, offline: c.offline, roots: c.roots, pools: map[pool]*retryablehttp.Client{}}
	for _, p := range []pool{{zone: public}, {zone: private}} {
		t := newTransport(&g, p, c.roots)
		t.base.ResponseHeaderTimeout = serviceHeaderTimeout
		own.pools[p] = withRetries(t)
	}
	return &Service{origin: origin, own: own, guarded: c}
}

func isLoopback(origin string) bool {
	parsed, _ := url.Parse(origin) // an origin is normalised, or empty
	addr, _ := netip.ParseAddr(parsed.Hostname())
	return addr.IsLoopback() || strings.HasSuffix("."+parsed.Hostname(), ".localhost")
}

// Open is [Client.Open] with time for a download. The request's headers follow
// redirects for as long as those stay within the service's origin.
func (s *Service) Open(ctx context.Context, request Request) (*Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, serviceTimeout)
	response, answer, err := s.follow(ctx, request) //nolint:bodyclose // the stream closes it
	if err != nil {
		cancel()
		return nil, err
	}
	return newStream(request, response, answer, cancel), nil
}

func (s *Service) follow(ctx context.Context, request Request) (Response, *http.Response, error) {
	header := request.Header
	for range maxRedirects + 1 {
		if s.origin == "" || catalog.Origin(request.URL) != s.origin {
			return s.guarded.follow(ctx, request)
		}
		request.Header, request.AllowPrivate, request.HTTP2 = header, true, false
		response, answer, err := s.own.send(ctx, request)
		if err != nil {
			return Response{}, nil, explain(err, request.URL)
		}
		if !isRedirect(response.Status, response.Header) {
			return response, answer, nil
		}
		answer.Body.Close()
		if request, err = redirected(request, response); err != nil {
			return Response{}, nil, explain(err, response.URL)
		}
	}
	return Response{}, nil, explain(errTooManyRedirects, request.URL)
}
