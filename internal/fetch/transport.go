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
	// idleTimeout spans the gaps within a visit. It is the only bound on idle
	// HTTP/2 connections, which maxIdle does not close. It is also shorter than
	// servers' usual 5 s, so that a POST does not race with their hanging up.
	idleTimeout    = 2 * time.Second
	maxIdle        = 512
	maxIdlePerHost = 4
	// http2Window is how much a host may send ahead of our reading. The default
	// of 4 MiB would let a thousand hosts park gigabytes here.
	http2Window = 256 << 10
	// http2Frame is the least that the protocol allows. A connection keeps a
	// buffer as large as the largest frame that it has read.
	http2Frame = 16 << 10
)

// A pool names the connections that may stand in for one another.
type pool struct {
	zone zone
	// h2c is HTTP/2 without TLS, which must be chosen before connecting.
	h2c bool
}

// A transport is one pool of connections. It has no
// CloseIdleConnections, which retryablehttp calls after every failure: one
// dead host would close the connections to all others.
type transport struct{ base *http.Transport }

func newTransport(g *guard, p pool, roots *x509.CertPool) transport {
	base := &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return g.dial(ctx, p.zone, address)
		},
		TLSClientConfig:        &tls.Config{RootCAs: roots},
		TLSHandshakeTimeout:    handshakeTimeout,
		ForceAttemptHTTP2:      true,
		ResponseHeaderTimeout:  headerTimeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
		IdleConnTimeout:        idleTimeout,
		MaxIdleConns:           maxIdle,
		MaxIdleConnsPerHost:    maxIdlePerHost,
		HTTP2:                  &http.HTTP2Config{MaxReceiveBufferPerStream: http2Window, MaxReadFrameSize: http2Frame},
	}
	if p.h2c {
		base.Protocols = new(http.Protocols)
		base.Protocols.SetUnencryptedHTTP2(true)
	}
	if g.Proxy.url != nil {
		base.Proxy = http.ProxyURL(g.Proxy.url)
		base.OnProxyConnectResponse = checkTunnel
		// Only the proxy is dialled, and the operator chose it.
		base.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) {
			return g.connect(ctx, address)
		}
	}
	return transport{base}
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.base.RoundTrip(request)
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
	if t.base.Proxy != nil && response.Request.URL.Scheme == "http" && response.StatusCode == http.StatusProxyAuthRequired {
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
