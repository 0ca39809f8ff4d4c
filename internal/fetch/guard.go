package fetch

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"code.dny.dev/ssrf"
)

const (
	// lookupTimeout lets a resolver try its second name server.
	lookupTimeout = 10 * time.Second
	// dialTimeout is for each address, and allows for two lost packets.
	dialTimeout = 5 * time.Second
	// maxAddresses bounds the connections that one DNS answer can cause.
	maxAddresses = 4
)

// A zone is the set of addresses that a connection may go to.
type zone int

const (
	// public is what IANA does not reserve.
	public zone = iota
	// private is what IANA reserves and network.allow opens.
	private
	// forbidden is the rest. Nothing connects to it.
	forbidden
)

// badPorts are those that browsers refuse, because their services may mistake
// an HTTP request for a command: https://fetch.spec.whatwg.org/#port-blocking.
var badPorts = strings.Fields(`
	0 1 7 9 11 13 15 17 19 20 21 22 23 25 37 42 43 53 69 77 79 87 95 101 102 103 104 109 110 111 113 115 117 119
	123 135 137 139 143 161 179 389 427 465 512 513 514 515 526 530 531 532 540 548 554 556 563 587 601 636
	989 990 993 995 1719 1720 1723 2049 3659 4045 4190 5060 5061 6000 6566 6665 6666 6667 6668 6669 6679 6697 10080`)

// endsInNumber matches hosts such as 2130706433 and 0x7f.1, which are no DNS
// names, and which a proxy or the C library would read as IP addresses.
var endsInNumber = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)$`)

var reserved = ssrf.New()

// A guard decides which addresses may be contacted, and dials only those.
type guard struct {
	Settings
	resolver Resolver
	dialer   Dialer
}

func newGuard(options Options) *guard {
	return &guard{
		Settings: options.Settings,
		resolver: cmp.Or[Resolver](options.Resolver, net.DefaultResolver),
		dialer:   cmp.Or[Dialer](options.Dialer, new(net.Dialer)),
	}
}

func (g *guard) zoneOf(addr netip.Addr) zone {
	addr = addr.Unmap()
	switch {
	case reserved.SafeAddr(addr) == nil:
		return public
	case slices.ContainsFunc(g.Allow, func(r Range) bool { return r.Contains(addr) }):
		return private
	default:
		return forbidden
	}
}

// route chooses the zone for a request. Without a proxy that is all: dial
// enforces the choice, whatever DNS answers by then. A proxy dials for us and
// may pick any of the host's addresses, so then all must lie in the zone.
func (g *guard) route(ctx context.Context, target *url.URL, allowPrivate bool) (zone, error) {
	if g.Blocks(target.Hostname()) {
		return forbidden, errorf(Blocked, "the operator has blocked %s with network.block", target.Hostname())
	}
	if slices.Contains(badPorts, target.Port()) {
		return forbidden, errorf(Blocked, "port %s belongs to another protocol, and browsers refuse it too; serve from another port", target.Port())
	}
	allowPrivate = allowPrivate && len(g.Allow) > 0
	proxied := g.Proxy.url != nil
	if !allowPrivate && !proxied {
		return public, nil
	}
	addrs, err := g.lookup(ctx, target.Hostname())
	if err != nil {
		return forbidden, err
	}
	chosen := public
	if allowPrivate && len(g.within(private, addrs)) > 0 {
		chosen = private
	}
	if proxied && len(g.within(chosen, addrs)) < len(addrs) {
		return forbidden, g.refusal(target.Hostname(), addrs)
	}
	return chosen, nil
}

// dial connects to an address of the host that lies in the zone. The address
// that was checked is the one dialled, so a second DNS answer changes nothing.
func (g *guard) dial(ctx context.Context, z zone, hostPort string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	addrs, err := g.lookup(ctx, host)
	if err != nil {
		return nil, err
	}
	permitted := g.within(z, addrs)
	if len(permitted) == 0 {
		return nil, g.refusal(host, addrs)
	}
	var failure error
	for _, addr := range permitted[:min(len(permitted), maxAddresses)] {
		conn, err := g.connect(ctx, net.JoinHostPort(addr.Unmap().String(), port))
		if err == nil {
			return conn, nil
		}
		// What the host did says more than our lack of a route to its other address.
		if failure == nil || isLocal(failure) {
			failure = err
		}
	}
	return nil, failure
}

func (g *guard) connect(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	return g.dialer.DialContext(ctx, "tcp", address)
}

// lookup returns a host's addresses, or none where only the proxy knows them.
func (g *guard) lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	switch {
	case endsInNumber.MatchString(host):
		return nil, errorf(Invalid, "%s is neither a host name nor an IP address in its usual form", host)
	case strings.HasSuffix("."+host, ".localhost"): // RFC 6761 keeps these out of DNS
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	case g.ProxyFilters:
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	addrs, err := g.resolver.LookupNetIP(ctx, "ip", host)
	if err != nil || len(addrs) == 0 {
		return nil, g.lookupFailure(host, err)
	}
	return addrs, nil
}

func (g *guard) within(z zone, addrs []netip.Addr) []netip.Addr {
	return slices.DeleteFunc(slices.Clone(addrs), func(addr netip.Addr) bool { return g.zoneOf(addr) != z })
}

// refusal leaves the addresses out: strangers read it, and could otherwise map
// the operator's internal DNS.
func (g *guard) refusal(host string, addrs []netip.Addr) *Error {
	if len(g.within(forbidden, addrs)) > 0 {
		return errorf(Blocked, "%s is at a private or reserved address; the operator can open its range with network.allow", host)
	}
	return errorf(Blocked, "%s is at a private address, which network.allow opens only to targets that the operator or a signed-in publisher named, and to links on private hosts", host)
}

func (g *guard) lookupFailure(host string, cause error) error {
	if errors.Is(cause, context.Canceled) {
		return cause
	}
	failure := errorf(DNS, "the DNS look-up of %s failed; check its name servers", host)
	if dnsErr, ok := errors.AsType[*net.DNSError](cause); cause == nil || ok && dnsErr.IsNotFound {
		failure = errorf(DNS, "DNS has no address for %s; check the spelling, and its A and AAAA records", host)
	}
	if g.Proxy.url != nil {
		failure.Reason += ", or set network.proxy_filters if only the proxy can resolve names"
	}
	failure.cause = cause
	return failure
}
