package fetch_test

import (
	"context"
	"flag"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
	"github.com/vouchdex/vouchdex/internal/loopback"
)

// Every dialer in this file is a fake, which connects to nothing or to the
// test's own listener. The addresses are only ever compared.

var insideAddr = netip.MustParseAddr("10.1.2.3")

// unplugged returns options whose names resolve to addrs, and whose dialer
// notes the address and opens no connection.
func unplugged(addrs ...netip.Addr) (fetch.Options, *journal) {
	options := fetch.Options{
		Resolver: lookupFunc(func(string) []netip.Addr { return addrs }),
		Dialer:   dialFunc(func(context.Context, string, string) (net.Conn, error) { return nil, syscall.ECONNREFUSED }),
	}
	dials := recordDials(&options)
	return options, dials
}

func TestReservedAddressesAreNeverDialled(t *testing.T) {
	for _, address := range []string{
		"127.0.0.1", "0.0.0.0", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1",
		"::1", "::", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::",
	} {
		options, dials := unplugged(netip.MustParseAddr(address))
		options.Settings.Allow = ranges(t, "10.9.0.0/16")
		client := fetchtest.Client(t, options)
		for _, host := range []string{"a.example", address} {
			for _, allowPrivate := range []bool{false, true} {
				request := fetch.Request{URL: "https://" + net.JoinHostPort(host, "443"), AllowPrivate: allowPrivate}
				fails(t, client, request, fetch.Blocked, "network.allow")
			}
		}
		if got := dials.all(); len(got) > 0 {
			t.Errorf("dialled %v", got)
		}
	}
}

func TestOddHostsAndPortsAreNeverDialled(t *testing.T) {
	options, dials := unplugged(loopback.PublicAddr)
	client := fetchtest.Client(t, options)
	for url, kind := range map[string]fetch.Kind{
		"http://localhost/": fetch.Blocked, "http://a.LOCALHOST./": fetch.Blocked,
		"http://2130706433/": fetch.Invalid, "http://0x7f.1/": fetch.Invalid, "http://127.1/": fetch.Invalid,
		"http://a.example:25/": fetch.Blocked, "http://a.example:0025/": fetch.Blocked, "https://a.example:6667/": fetch.Blocked,
	} {
		fails(t, client, fetch.Request{URL: url}, kind, "")
	}
	fails(t, client, fetch.Request{URL: "https://a.example:8443/"}, fetch.Connection, "refused")
	if got := dials.all(); !slices.Equal(got, []string{"[3ffe::1]:8443"}) {
		t.Errorf("dialled %v, want only port 8443", got)
	}
}

func TestOnlyPermittedAddressesOfAnAnswerAreDialled(t *testing.T) {
	opened := netip.MustParsePrefix("10.0.0.0/9")
	address := rapid.Custom(func(t *rapid.T) netip.Addr {
		first := rapid.SampledFrom([]byte{10, 11, 127}).Draw(t, "first")
		return netip.AddrFrom4([4]byte{first, rapid.Byte().Draw(t, "second"), 0, 1})
	})
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(r *rapid.T) {
		options, dials := unplugged(rapid.SliceOfN(address, 1, 8).Draw(r, "answer")...)
		options.Settings.Allow = []fetch.Range{{Prefix: opened}}
		allowPrivate := rapid.Bool().Draw(r, "allowPrivate")
		_, _ = fetchtest.Client(t, options).Do(t.Context(), fetch.Request{URL: "http://a.example", AllowPrivate: allowPrivate})
		for _, dialled := range dials.all() {
			addr := netip.MustParseAddrPort(dialled).Addr()
			if (addr.IsPrivate() || addr.IsLoopback()) && (!allowPrivate || !opened.Contains(addr)) {
				r.Fatalf("dialled %s", dialled)
			}
		}
	})
}

func TestTheNextAddressIsTried(t *testing.T) {
	options := fetchtest.Serve(t, fetchtest.Hosts{"a.example": text("ok")}).Options()
	refusing := loopback.PublicAddr.Next()
	options.Resolver = lookupFunc(func(string) []netip.Addr { return []netip.Addr{refusing, loopback.PublicAddr} })
	do(t, fetchtest.Client(t, options), fetch.Request{URL: "https://a.example"})
}

func TestAChangedDNSAnswerGainsNothing(t *testing.T) {
	options, dials := unplugged()
	var lookups atomic.Int32
	options.Resolver = lookupFunc(func(string) []netip.Addr {
		if lookups.Add(1) == 1 {
			return []netip.Addr{loopback.PublicAddr}
		}
		return []netip.Addr{insideAddr}
	})
	options.Settings.Allow = ranges(t, "10.0.0.0/8")
	fails(t, fetchtest.Client(t, options), fetch.Request{URL: "http://a.example", AllowPrivate: true}, fetch.Blocked, "private")
	if got := dials.all(); len(got) > 0 {
		t.Errorf("dialled %v", got)
	}
}

func TestAllowPrivate(t *testing.T) {
	network := fetchtest.Serve(t, fetchtest.Hosts{
		"public.example": text("outside"),
		"lure.example":   redirect(http.StatusFound, "https://inside.example/"),
	})
	network.HandleAt("inside.example", insideAddr, text("inside"))
	network.HandleAt("moved.example", insideAddr, redirect(http.StatusFound, "https://inside.example/"))
	network.HandleAt("detour.example", insideAddr, redirect(http.StatusFound, "https://lure.example/"))
	options := network.Options()
	options.Settings.Allow = ranges(t, "10.0.0.0/8")
	client := fetchtest.Client(t, options)

	for url, private := range map[string]bool{
		"https://inside.example": true, "http://inside.example": true, "https://moved.example": true, "https://public.example": false,
	} {
		if got := do(t, client, fetch.Request{URL: url, AllowPrivate: true}); got.Private != private {
			t.Errorf("%s: Private = %v", url, got.Private)
		}
	}
	// Connections to inside.example are now idle in the pool.
	for _, request := range []fetch.Request{
		{URL: "https://inside.example"},
		{URL: "http://inside.example"},
		{URL: "https://lure.example", AllowPrivate: true},
		{URL: "https://detour.example", AllowPrivate: true},
	} {
		fails(t, client, request, fetch.Blocked, "network.allow opens only to")
	}
}

func TestHTTP2WithoutTLSKeepsTheGuard(t *testing.T) {
	options, dialled := unplugged(insideAddr)
	fails(t, fetchtest.Client(t, options), fetch.Request{URL: "http://a.example:50051", HTTP2: true}, fetch.Blocked, "private")
	if got := dialled.all(); len(got) > 0 {
		t.Errorf("dialled %q", got)
	}
}

func TestThisMachinesFailuresAreNotTheHosts(t *testing.T) {
	for want, failures := range map[fetch.Kind][]error{
		fetch.Local:      {syscall.ENETUNREACH, syscall.EMFILE},
		fetch.Connection: {syscall.ENETUNREACH, syscall.ECONNREFUSED},
	} {
		options, _ := unplugged(loopback.PublicAddr, loopback.PublicAddr)
		options.Dialer = dialFunc(func(context.Context, string, string) (net.Conn, error) {
			err := &net.OpError{Op: "dial", Err: failures[0]}
			failures = failures[1:]
			return nil, err
		})
		fails(t, fetchtest.Client(t, options), fetch.Request{URL: "https://a.example"}, want, "")
	}
}
