package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"time"
)

const (
	handshakeTimeout = 10 * time.Second
	// headerTimeout gives up on a silent host, while allowing a cold start.
	headerTimeout = 20 * time.Second
	// maxHeaderBytes is above what the common servers agree to relay.
	maxHeaderBytes = 256 << 10
	// A visit makes its requests within seconds, and the next is hours away.
	idleTimeout    = 15 * time.Second
	maxIdle        = 512
	maxIdlePerHost = 4
)

// A transport is one zone's pool of connections. It has no
// CloseIdleConnections, which retryablehttp calls after every failure: one
// dead host would close the connections to all others.
type transport struct{ pool *http.Transport }

func newTransport(g *guard, z zone, roots *x509.CertPool) transport {
	pool := &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return g.dial(ctx, z, address)
		},
		TLSClientConfig:        &tls.Config{RootCAs: roots},
		TLSHandshakeTimeout:    handshakeTimeout,
		ForceAttemptHTTP2:      true,
		ResponseHeaderTimeout:  headerTimeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
		IdleConnTimeout:        idleTimeout,
		MaxIdleConns:           maxIdle,
		MaxIdleConnsPerHost:    maxIdlePerHost,
	}
	if g.Proxy.url != nil {
		pool.Proxy = http.ProxyURL(g.Proxy.url)
		pool.OnProxyConnectResponse = checkTunnel
		// Only the proxy is dialled, and the operator chose it.
		pool.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) {
			return g.connect(ctx, address)
		}
	}
	return transport{pool}
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.pool.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if err := t.check(response); err != nil {
		response.Body.Close()
		return nil, err
	}
	return response, nil
}

func (t transport) check(response *http.Response) error {
	// Plain HTTP has no tunnel, so the proxy's refusal arrives as the answer.
	if t.pool.Proxy != nil && response.Request.URL.Scheme == "http" && response.StatusCode == http.StatusProxyAuthRequired {
		return errProxyAuth
	}
	// Left to http.Client, this would be an error that only its text tells apart.
	if _, err := response.Location(); err != nil && isRedirect(response.StatusCode, response.Header) {
		return errorf(Redirect, "it redirects to something that is not a URL; correct its Location header")
	}
	return nil
}

var errProxyAuth = errorf(Proxy, "the proxy wants a user name and password (HTTP 407); put them in the URL of network.proxy")

// checkTunnel tells the proxy's own refusals from a host that it cannot reach.
func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, answer *http.Response) error {
	switch answer.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusProxyAuthRequired:
		return errProxyAuth
	case http.StatusForbidden:
		return errorf(Blocked, "the proxy in network.proxy does not permit this host (HTTP 403)")
	default:
		return errorf(Connection, "the proxy could not connect to the host (HTTP %d)", answer.StatusCode)
	}
}
