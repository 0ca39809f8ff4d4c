// Package fetch makes HTTP requests to addresses that strangers chose.
//
// It connects only to public addresses and to the private ranges that the
// operator opened, and it limits the bytes, redirects and time of every
// request. docs/network.md is the operator's view of the same rules.
package fetch

import (
	"cmp"
	"context"
	"crypto/x509"
	"io"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// UserAgent names the crawler to the hosts that it visits.
const UserAgent = "Vouchdex (+https://github.com/vouchdex/vouchdex)"

const (
	// DefaultMaxBytes is many times the size of the largest real descriptor.
	DefaultMaxBytes = 4 << 20
	// requestTimeout covers retries, redirects and the body. It leaves room
	// for a serverless host's cold start.
	requestTimeout = 30 * time.Second
	// streamTimeout is longer, as one stream may carry many answers.
	streamTimeout = 2 * time.Minute
)

// A Request is one exchange, with any redirects that follow from it.
type Request struct {
	// Method is GET when empty.
	Method string
	URL    string
	// Header may hold credentials: only a few headers that are known to be
	// harmless follow a redirect.
	Header http.Header
	Body   []byte
	// AllowPrivate opens the ranges of network.allow. Set it for a target that
	// the operator or a signed-in publisher named, and for a link found in a
	// [Response] that is Private.
	AllowPrivate bool
	// MaxBytes limits the decompressed body. Zero means [DefaultMaxBytes].
	MaxBytes int64
	// SameOrigin refuses a redirect to another scheme, host or port.
	SameOrigin bool
	// HTTP2 speaks HTTP/2 even to an http:// URL, as gRPC needs.
	HTTP2 bool
}

// A Response is the last answer to a [Request], whatever its status.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	// Trailer has the headers that came after the body, once that is read.
	Trailer http.Header
	// URL is the one that answered, in the form of [catalog.NormalizeURL].
	URL string
	// PermanentURL is the request's URL after its leading run of permanent
	// redirects (301, 308).
	PermanentURL string
	// Private reports that the answer came from an address that needed
	// network.allow.
	Private bool
	// RetryAfter is the pause that the host asked for, or zero.
	RetryAfter time.Duration
}

// OK reports whether the status is a success (2xx).
func (r *Response) OK() bool { return r.Status/100 == 2 }

// A Client makes guarded requests. It is safe for concurrent use.
type Client struct {
	guard   *guard
	offline bool
	roots   *x509.CertPool
	// pools keeps the zones' connections apart, so that one opened to a
	// private address never serves a request that may not go there.
	pools map[pool]*retryablehttp.Client
}

// New returns a client, or an error that names the setting at fault.
func New(options Options) (*Client, error) {
	if err := options.Settings.validate(); err != nil {
		return nil, err
	}
	roots, err := options.roots()
	if err != nil {
		return nil, err
	}
	g := newGuard(options)
	pools := map[pool]*retryablehttp.Client{}
	for _, p := range []pool{{public, false}, {public, true}, {private, false}, {private, true}} {
		pools[p] = withRetries(newTransport(g, p, roots))
	}
	return &Client{guard: g, offline: options.Offline, roots: roots, pools: pools}, nil
}

// Do sends a request and reads the answer. Any HTTP status is a [Response];
// every error is an [*Error].
func (c *Client) Do(ctx context.Context, request Request) (*Response, error) {
	stream, err := c.open(ctx, request, requestTimeout)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	body, err := io.ReadAll(stream)
	// A failure's status says enough, even if its page is cut short.
	if err != nil && stream.OK() {
		return nil, err
	}
	response := stream.Response
	response.Body = body
	return &response, nil
}

// Open is [Client.Do] for an answer that is read as it arrives, such as an
// event stream. The caller must close it.
func (c *Client) Open(ctx context.Context, request Request) (*Stream, error) {
	return c.open(ctx, request, streamTimeout)
}

func (c *Client) open(ctx context.Context, request Request, timeout time.Duration) (*Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	response, answer, err := c.follow(ctx, request) //nolint:bodyclose // the stream closes it
	if err != nil {
		cancel()
		return nil, err
	}
	return newStream(request, response, answer, cancel), nil
}

func newStream(request Request, response Response, answer *http.Response, cancel context.CancelFunc) *Stream {
	limit := cmp.Or(request.MaxBytes, DefaultMaxBytes)
	return &Stream{Response: response, answer: answer, body: http.MaxBytesReader(nil, answer.Body, limit), cancel: cancel}
}

// send makes one hop of a request, whose URL is normalised.
func (c *Client) send(ctx context.Context, request Request) (Response, *http.Response, error) {
	if c.offline {
		return Response{}, nil, errorf(Offline, "the registry makes no connections while it runs with --offline")
	}
	outgoing, err := retryablehttp.NewRequestWithContext(ctx, request.Method, request.URL, request.Body)
	if err != nil {
		return Response{}, nil, errorf(Invalid, "%q is not an HTTP method", request.Method)
	}
	for name, values := range request.Header {
		outgoing.Header[http.CanonicalHeaderKey(name)] = values
	}
	outgoing.Header.Set("User-Agent", UserAgent)

	zone, err := c.guard.route(ctx, outgoing.URL, request.AllowPrivate)
	if err != nil {
		return Response{}, nil, err
	}
	h2c := request.HTTP2 && outgoing.URL.Scheme == "http"
	if h2c && c.guard.Proxy.url != nil {
		return Response{}, nil, errorf(Proxy, "HTTP/2 without TLS cannot pass through the proxy in network.proxy")
	}
	answer, err := c.pools[pool{zone, h2c}].Do(outgoing)
	if err != nil {
		return Response{}, nil, err
	}
	return Response{
		Status:     answer.StatusCode,
		Header:     answer.Header,
		URL:        request.URL,
		Private:    zone == private,
		RetryAfter: retryAfter(answer.Header),
	}, answer, nil
}

// A Stream is a [Response] whose body is read from the Stream itself, within
// the request's limits. Every error but [io.EOF] is an [*Error].
type Stream struct {
	Response
	answer *http.Response
	body   io.ReadCloser
	cancel context.CancelFunc
}

func (s *Stream) Read(p []byte) (int, error) {
	n, err := s.body.Read(p)
	if err == io.EOF {
		s.Trailer = s.answer.Trailer
	} else if err != nil {
		return n, explain(err, s.URL)
	}
	return n, err
}

// Close ends the request.
func (s *Stream) Close() error {
	defer s.cancel()
	return s.body.Close()
}
