package fetch_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"testing"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
	"github.com/vouchdex/vouchdex/internal/loopback"
)

// behindProxy returns options for a proxy that tunnels only to the test's own
// hosts, and the requests that it gets. They dial the proxy, whatever is asked.
func behindProxy(t *testing.T, userinfo string) (fetch.Options, *journal) {
	network := fetchtest.Serve(t, fetchtest.Hosts{"a.example": text("through the tunnel")})
	network.HandleAt("inside.example", insideAddr, text("inside"))
	requests := new(journal)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.add(r.Method + " " + r.RequestURI)
		switch {
		case r.Header.Get("Proxy-Authorization") == "":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Host == "banned.example:443":
			w.WriteHeader(http.StatusForbidden)
		case r.Method == http.MethodConnect:
			tunnel(w, r, network)
		}
	}))
	t.Cleanup(proxy.Close)

	options := network.Options()
	options.Dialer = dialFunc(func(ctx context.Context, _, address string) (net.Conn, error) {
		if address != "proxy.example:3128" {
			t.Errorf("dialled %s, past the proxy", address)
		}
		return new(net.Dialer).DialContext(ctx, "tcp", proxy.Listener.Addr().String())
	})
	if err := options.Settings.Proxy.UnmarshalText([]byte("http://" + userinfo + "proxy.example:3128")); err != nil {
		t.Fatal(err)
	}
	return options, requests
}

func tunnel(w http.ResponseWriter, r *http.Request, network *loopback.Network) {
	far, err := network.DialContext(r.Context(), "tcp", r.Host)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, _, _ := http.NewResponseController(w).Hijack()
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go io.Copy(far, near) //nolint:errcheck // it ends with the connection
	_, _ = io.Copy(near, far)
}

func TestProxyKeepsTheGuard(t *testing.T) {
	options, requests := behindProxy(t, "user:secret@")
	options.Settings.Allow = ranges(t, "10.0.0.0/8")
	client := fetchtest.Client(t, options)
	if got := do(t, client, fetch.Request{URL: "https://a.example"}); string(got.Body) != "through the tunnel" {
		t.Errorf("got %q", got.Body)
	}
	do(t, client, fetch.Request{URL: "http://a.example/plain"})
	if got := do(t, client, fetch.Request{URL: "https://inside.example", AllowPrivate: true}); !got.Private {
		t.Error("a private host's answer is not marked as private")
	}
	fails(t, client, fetch.Request{URL: "https://inside.example"}, fetch.Blocked, "network.allow")
	fails(t, client, fetch.Request{URL: "https://nowhere.example"}, fetch.DNS, "network.proxy_filters")

	options.Resolver = lookupFunc(func(string) []netip.Addr { return []netip.Addr{loopback.PublicAddr, insideAddr} })
	fails(t, fetchtest.Client(t, options), fetch.Request{URL: "https://mixed.example"}, fetch.Blocked, "private")

	want := []string{"CONNECT a.example:443", "GET http://a.example/plain", "CONNECT inside.example:443"}
	if got := requests.all(); !slices.Equal(got, want) {
		t.Errorf("the proxy got %q, want %q", got, want)
	}
}

func TestProxyFiltersResolvesNothing(t *testing.T) {
	options, requests := behindProxy(t, "user:secret@")
	options.Settings.ProxyFilters = true
	options.Resolver = lookupFunc(func(host string) []netip.Addr { t.Errorf("looked up %s", host); return nil })
	client := fetchtest.Client(t, options)
	do(t, client, fetch.Request{URL: "https://a.example"})
	for _, url := range []string{"https://10.0.0.1", "http://[::1]", "http://localhost:8080"} {
		fails(t, client, fetch.Request{URL: url}, fetch.Blocked, "network.allow")
	}
	fails(t, client, fetch.Request{URL: "http://2130706433"}, fetch.Invalid, "usual form")
	if got := requests.all(); len(got) != 1 {
		t.Errorf("the proxy got %q", got)
	}
	fails(t, client, fetch.Request{URL: "https://banned.example"}, fetch.Blocked, "network.proxy")
}

func TestTheProxysOwnFailuresAreNotTheHosts(t *testing.T) {
	options, _ := behindProxy(t, "")
	for _, url := range []string{"https://a.example", "http://a.example"} {
		fails(t, fetchtest.Client(t, options), fetch.Request{URL: url}, fetch.Proxy, "user name and password")
	}
	down, _ := unplugged()
	options.Dialer = down.Dialer
	fails(t, fetchtest.Client(t, options), fetch.Request{URL: "https://a.example"}, fetch.Proxy, "cannot be reached")
}
