// Package loopback is a small internet inside the process: any number of named
// hosts, served over real HTTPS on a loopback port under a throwaway authority.
//
// A client made from [Network.Options] reaches those hosts through the ordinary
// address guard, and can reach nothing else.
package loopback

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"syscall"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
)

// PublicAddr passes the guard as a public address, yet its block (the retired
// 6bone's) is routed nowhere. It is never really dialled.
var PublicAddr = netip.MustParseAddr("3ffe::1")

var refusingAddr = PublicAddr.Next()

// headerTimeout drops a connection that some other local program left open.
const headerTimeout = 30 * time.Second

// A Network serves its hosts over plain HTTP on port 80, and over HTTPS on
// every other port. Hosts may be added and replaced while it runs.
type Network struct {
	authority     *authority
	server        *http.Server
	plain, secure net.Listener

	mu    sync.RWMutex
	hosts map[string]host
}

type host struct {
	addr    netip.Addr
	handler http.Handler
}

// Start returns a running network with no hosts.
func Start() (*Network, error) {
	authority, err := newAuthority()
	if err != nil {
		return nil, err
	}
	n := &Network{authority: authority, hosts: map[string]host{}}
	if n.plain, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	if n.secure, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, errors.Join(err, n.plain.Close())
	}
	n.server = &http.Server{
		Handler:           http.HandlerFunc(n.serve),
		ReadHeaderTimeout: headerTimeout,
		// A client that hangs up during a handshake is no news.
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	config := &tls.Config{GetCertificate: n.certificate, NextProtos: []string{"h2", "http/1.1"}}
	for _, listener := range []net.Listener{n.plain, tls.NewListener(n.secure, config)} {
		go n.server.Serve(listener) //nolint:errcheck // it serves until Close
	}
	return n, nil
}

// Close stops the network and drops its connections.
func (n *Network) Close() error { return n.server.Close() }

// Handle serves a host, named in lower case, at a public address.
func (n *Network) Handle(name string, handler http.Handler) { n.HandleAt(name, PublicAddr, handler) }

// HandleAt serves a host whose name resolves to addr, which may be private.
// Connections to it still go to the loopback port.
func (n *Network) HandleAt(name string, addr netip.Addr, handler http.Handler) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.hosts[name] = host{addr, handler}
}

// Refuse makes a host that resolves, but refuses connections and drops those
// that it had.
func (n *Network) Refuse(name string) {
	n.HandleAt(name, refusingAddr, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		panic(http.ErrAbortHandler)
	}))
}

// Options returns the resolver, dialer and authority that reach the hosts.
func (n *Network) Options() fetch.Options {
	return fetch.Options{Resolver: n, Dialer: n, RootCAs: []*x509.Certificate{n.authority.root}}
}

// LookupNetIP resolves the network's hosts, and no others.
func (n *Network) LookupNetIP(_ context.Context, _, name string) ([]netip.Addr, error) {
	h, ok := n.host(name)
	if !ok {
		return nil, &net.DNSError{Err: "no such host", Name: name, IsNotFound: true}
	}
	return []netip.Addr{h.addr}, nil
}

// DialContext connects to the network's own listeners, whatever the address.
func (n *Network) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	ip, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if ip == refusingAddr.String() {
		return nil, &net.OpError{Op: "dial", Net: network, Err: syscall.ECONNREFUSED}
	}
	listener := n.secure
	if port == "80" {
		listener = n.plain
	}
	return new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
}

func (n *Network) host(name string) (host, bool) {
	n.mu.RLock()
	defer n.mu.RUnlock()
	h, ok := n.hosts[name]
	return h, ok
}

func (n *Network) serve(w http.ResponseWriter, r *http.Request) {
	h, ok := n.host(catalog.Host("//" + r.Host))
	if !ok {
		http.Error(w, "no such host", http.StatusMisdirectedRequest)
		return
	}
	h.handler.ServeHTTP(w, r)
}

func (n *Network) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if _, ok := n.host(hello.ServerName); !ok {
		return nil, errors.New("no such host")
	}
	return n.authority.issue(hello.ServerName)
}
