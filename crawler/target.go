package crawler

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// A Target is where a visit starts: a domain, URL, DID or WNS handle, in its
// one spelling. Targets can be compared with ==.
type Target struct {
	kind targetKind
	text string
	host string
}

type targetKind int

const (
	siteTarget targetKind = iota // a URL with neither path nor query
	pathTarget
	didTarget
	handleTarget
)

const (
	handleScheme = "wba://"
	// maxTarget is the length of the longest URL that is fetched.
	maxTarget = 2048
)

// ParseTarget reads a target as a person would write it. Without a scheme it
// means HTTPS. Its errors never repeat a credential.
func ParseTarget(text string) (Target, error) {
	text = strings.TrimSpace(text)
	switch lower := strings.ToLower(text); {
	case text == "":
		return Target{}, errors.New("the target is empty: give a domain, URL, DID or handle")
	case len(text) > maxTarget:
		return Target{}, fmt.Errorf("the target is longer than %d bytes", maxTarget)
	case strings.HasPrefix(lower, "did:"):
		return parseDID(text)
	case strings.HasPrefix(lower, handleScheme):
		return parseHandle(text[len(handleScheme):])
	case hasScheme.MatchString(text):
		return parseURL(text)
	default:
		return parseURL("https://" + strings.TrimPrefix(text, "//"))
	}
}

var (
	hasScheme  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:/`)
	didSegment = regexp.MustCompile(`^[A-Za-z0-9._%-]+$`)
)

// settle refuses text whose normal form would not read back as itself, such as
// a host with invalid UTF-8 or two final dots: targets are stored as text.
func settle(normalize func(string) (string, error), text string) (string, error) {
	normal, err := normalize(text)
	if err != nil {
		return "", err
	}
	if again, err := normalize(normal); err != nil || again != normal {
		return "", cmp.Or(err, errors.New("the host name or URL is malformed"))
	}
	return normal, nil
}

func parseURL(text string) (Target, error) {
	address, err := settle(catalog.NormalizeURL, text)
	if err != nil {
		return Target{}, err
	}
	if protocol.RedactURLs(address) != address {
		return Target{}, errors.New("the URL must not hold a key or token: it would be stored and shown")
	}
	target := Target{kind: pathTarget, text: address, host: catalog.Host(address)}
	if strings.TrimRight(address, "/") == catalog.Origin(address) {
		target.kind, target.text = siteTarget, catalog.Origin(address)+"/"
	}
	return target, nil
}

// parseDID keeps the case of everything after the method, since a DID document
// must repeat its DID exactly. A key's fragment is dropped.
func parseDID(text string) (Target, error) {
	text, _, _ = strings.Cut(text, "#")
	parts := strings.Split(text, ":")
	parts[0], parts[1] = "did", strings.ToLower(parts[1])
	if len(parts) < 3 || parts[1] != "wba" && parts[1] != "web" {
		return Target{}, errors.New("only a did:wba or did:web DID leads to a description")
	}
	for _, segment := range parts[2:] {
		if !didSegment.MatchString(segment) {
			return Target{}, errors.New("each part of a DID must be letters, digits, '.', '_', '-' or a %-escape")
		}
	}
	authority, err := url.PathUnescape(parts[2])
	host := catalog.Host("https://" + authority)
	if err != nil || host == "" || strings.ContainsAny(authority, "/@?#") {
		return Target{}, errors.New("the DID does not name a host")
	}
	return Target{kind: didTarget, text: strings.Join(parts, ":"), host: host}, nil
}

// parseHandle reads alice.example.com, which example.com answers for.
func parseHandle(text string) (Target, error) {
	handle, err := settle(catalog.NormalizeHost, strings.TrimSuffix(text, "/"))
	if err != nil || catalog.RegistrableDomain(handle) == handle {
		return Target{}, errors.New("a handle is a name and its provider's domain, such as wba://alice.example.com")
	}
	_, provider, _ := strings.Cut(handle, ".")
	return Target{kind: handleTarget, text: handleScheme + handle, host: provider}, nil
}

// String returns the target in a form that [ParseTarget] reads back. A domain
// is its root URL.
func (t Target) String() string { return t.text }

// Host returns the host that a visit contacts first, without its port.
func (t Target) Host() string { return t.host }
