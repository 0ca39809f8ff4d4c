package fetch

import (
	"bytes"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
)

// Settings is the network section of the settings file.
type Settings struct {
	// Proxy carries every request. Proxy environment variables are ignored.
	Proxy ProxyURL `yaml:"proxy"`
	// ProxyFilters says that the proxy resolves names and keeps us off
	// internal hosts, so that we look nothing up.
	ProxyFilters bool `yaml:"proxy_filters"`
	// CAFile is a PEM file of authorities, trusted beside the system's.
	CAFile string `yaml:"ca_file"`
	// Allow lists the private ranges that [Request.AllowPrivate] opens.
	Allow []Range `yaml:"allow"`
	// Block lists the domains that are never contacted, with their subdomains.
	Block []Domain `yaml:"block"`
}

// Blocks reports whether network.block covers a host, however it is spelled.
func (s Settings) Blocks(host string) bool {
	if len(s.Block) == 0 {
		return false
	}
	host, _ = catalog.NormalizeHost(host)
	return slices.ContainsFunc(s.Block, func(d Domain) bool { return d.covers(host) })
}

func (s Settings) validate() error {
	if s.ProxyFilters && s.Proxy.url == nil {
		return errors.New("network.proxy_filters is set, but network.proxy names no proxy")
	}
	return nil
}

// Options configures a [Client]. The zero value reaches the public internet.
type Options struct {
	Settings Settings
	// Offline refuses every request, before any look-up or connection.
	Offline bool

	// Resolver and Dialer replace the system's, for the demo and for tests.
	// The guard stands between the two, as it does between the system's.
	Resolver Resolver
	Dialer   Dialer
	// RootCAs are trusted beside the system's.
	RootCAs []*x509.Certificate
}

// A Resolver looks up a host's addresses, as [net.Resolver] does.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// A Dialer opens connections, as [net.Dialer] does.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// roots returns the authorities to trust, or nil for just the system's.
func (o Options) roots() (*x509.CertPool, error) {
	if o.Settings.CAFile == "" && len(o.RootCAs) == 0 {
		return nil, nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("reading the system's certificates: %w", err)
	}
	for _, root := range o.RootCAs {
		roots.AddCert(root)
	}
	if o.Settings.CAFile == "" {
		return roots, nil
	}
	pem, err := os.ReadFile(o.Settings.CAFile)
	if err != nil {
		return nil, fmt.Errorf("network.ca_file: %w", err)
	}
	if !roots.AppendCertsFromPEM(bytes.TrimPrefix(pem, []byte("\uFEFF"))) {
		return nil, fmt.Errorf("network.ca_file: %s holds no PEM certificate", o.Settings.CAFile)
	}
	return roots, nil
}

// A ProxyURL names an HTTP or HTTPS proxy. The zero value names none.
type ProxyURL struct{ url *url.URL }

// UnmarshalText reads a proxy's URL, which may hold a user name and password.
func (p *ProxyURL) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*p = ProxyURL{}
		return nil
	}
	u, err := url.Parse(string(text))
	if err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") {
		// The text is not repeated, for its password's sake.
		return errors.New("network.proxy must be a URL such as http://proxy.corp.example:3128")
	}
	p.url = u
	return nil
}

// String returns the URL without its credentials.
func (p ProxyURL) String() string {
	if p.url == nil {
		return ""
	}
	return p.url.Scheme + "://" + p.url.Host
}

// A Range is a block of IP addresses.
type Range struct{ netip.Prefix }

// UnmarshalText reads a CIDR block or a single address.
func (r *Range) UnmarshalText(text []byte) error {
	if addr, err := netip.ParseAddr(string(text)); err == nil {
		addr = addr.Unmap()
		r.Prefix = netip.PrefixFrom(addr, addr.BitLen())
		return nil
	}
	prefix, err := netip.ParsePrefix(string(text))
	if err != nil {
		return fmt.Errorf("network.allow takes IP addresses and ranges such as 10.0.0.0/8, and %q is neither", text)
	}
	r.Prefix = prefix.Masked()
	return nil
}

// A Domain is a host name in the form of [catalog.NormalizeHost], and stands
// for its subdomains too.
type Domain string

// UnmarshalText reads a domain in any letter case, in Unicode or in Punycode.
func (d *Domain) UnmarshalText(text []byte) error {
	host, err := catalog.NormalizeHost(string(text))
	if err != nil {
		return fmt.Errorf("network.block takes domains such as spam.example, each of which covers its subdomains, and %q is not one", text)
	}
	*d = Domain(host)
	return nil
}

func (d Domain) covers(host string) bool {
	rest, ok := strings.CutSuffix(host, string(d))
	return ok && (rest == "" || strings.HasSuffix(rest, "."))
}
