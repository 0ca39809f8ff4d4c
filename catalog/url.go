package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// maxURL is the length that browsers and proxies have long agreed to carry.
const maxURL = 2048

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// NormalizeURL returns the one spelling of an HTTP or HTTPS URL: scheme and
// host in lower-case ASCII, and no default port, dot segment or fragment.
// It refuses a URL with credentials, which would otherwise be stored and shown.
func NormalizeURL(raw string) (string, error) {
	if len(raw) > maxURL {
		return "", fmt.Errorf("the URL is longer than %d bytes", maxURL)
	}
	if !utf8.ValidString(raw) {
		return "", errors.New("the URL is not valid UTF-8")
	}
	u, err := url.Parse(strings.TrimSpace(raw))
	if parseErr, ok := errors.AsType[*url.Error](err); ok {
		return "", fmt.Errorf("not a URL: %w", parseErr.Err) // its own text repeats the URL, password and all
	}
	defaultPort, ok := defaultPorts[u.Scheme]
	if !ok {
		return "", errors.New("the URL must start with https:// or http://")
	}
	if u.User != nil {
		return "", errors.New("the URL must not hold a user name or password")
	}
	host, err := NormalizeHost(u.Hostname())
	if err != nil {
		return "", err
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), defaultPort), 10, 16)
	if err != nil {
		return "", fmt.Errorf("%s is not a port", u.Port())
	}
	u.Host = strings.TrimSuffix(net.JoinHostPort(host, strconv.FormatUint(port, 10)), ":"+defaultPort)
	u.Path = cmp.Or(u.Path, "/")
	u.Fragment, u.ForceQuery = "", false
	return u.ResolveReference(u).String(), nil
}

// hostNames allows underscores, which internal DNS names often have.
var hostNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false), idna.VerifyDNSLength(true), idna.BidiRule())

// NormalizeHost returns an IP address in its usual form, or a host name in
// lower-case ASCII without a final dot.
func NormalizeHost(host string) (string, error) {
	if isPlainName(host) {
		return host, nil
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.String(), nil
	}
	ascii, err := hostNames.ToASCII(strings.TrimSuffix(host, "."))
	if err != nil || !utf8.ValidString(host) || strings.HasSuffix(ascii, ".") || strings.Trim(ascii, hostCharacters) != "" {
		return "", fmt.Errorf("%q is not a host name", host)
	}
	return ascii, nil
}

// isPlainName reports whether a host is short labels of lower-case ASCII that
// IDNA would leave alone. Nearly all are, and a crawl normalises each many times.
func isPlainName(host string) bool {
	const maxLabel = 63
	return len(host) <= maxLabel && host != "" && strings.Trim(host, hostCharacters) == "" && strings.Trim(host, ".") == host &&
		!strings.Contains(host, "..") && !strings.Contains(host, "xn--")
}

const hostCharacters = "abcdefghijklmnopqrstuvwxyz0123456789.-_"

// Host returns the normalised host of a URL, without its port, or "" when it
// has none.
func Host(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil {
		return ""
	}
	host, _ := NormalizeHost(u.Hostname())
	return host
}

// Origin returns the scheme, host and port of an HTTP or HTTPS URL, or "" when
// it is not one.
func Origin(rawURL string) string {
	normalized, err := NormalizeURL(rawURL)
	if err != nil {
		return ""
	}
	scheme, rest, _ := strings.Cut(normalized, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + authority
}

// RegistrableDomain returns the part of a normalised host that one owner
// registers: example.co.uk for a.example.co.uk. An IP address or a bare name
// is its own.
func RegistrableDomain(host string) string {
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	domain, err := publicsuffix.EffectiveTLDPlusOne(host)
	if err != nil {
		return host
	}
	return domain
}

// NormalizeDID returns the DID that a DID URL is under, with its method in
// lower case, and whether the text was one at all.
func NormalizeDID(text string) (did string, ok bool) {
	parts := strings.SplitN(text, ":", 3)
	if len(parts) != 3 || !strings.EqualFold(parts[0], "did") {
		return "", false
	}
	specific, _, _ := strings.Cut(parts[2], "#")
	return "did:" + strings.ToLower(parts[1]) + ":" + specific, true
}
