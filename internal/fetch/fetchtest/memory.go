package fetchtest

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"testing"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/loopback"
)

// InMemory returns a client for which the handler serves every http:// URL.
// It opens no socket, so under testing/synctest a time limit passes at once.
func InMemory(t testing.TB, handler http.Handler) *fetch.Client {
	t.Helper()
	p := &pipes{accepted: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{Handler: handler}
	go server.Serve(p) //nolint:errcheck // it serves until Close
	t.Cleanup(func() { server.Close() })
	return Client(t, fetch.Options{Resolver: p, Dialer: p})
}

// pipes is a resolver, a dialer and the listener that it dials.
type pipes struct {
	accepted chan net.Conn
	closed   chan struct{}
}

func (*pipes) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return []netip.Addr{loopback.PublicAddr}, nil
}

func (p *pipes) DialContext(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case p.accepted <- server:
		return client, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.accepted:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Close() error {
	close(p.closed)
	return nil
}

func (*pipes) Addr() net.Addr { return new(net.TCPAddr) }
