// Package did reads and writes decentralised identifiers and their documents,
// for the methods did:wba, did:web, did:key and did:jwk. It fetches nothing.
package did

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify/key"
)

// A Method is the second part of a DID, which says how to resolve it.
type Method string

// The methods that can be resolved. The last two hold their own key, so they
// prove that key and no domain.
const (
	WBA Method = "wba"
	Web Method = "web"
	Key Method = "key"
	JWK Method = "jwk"
)

// maxLength leaves room for a did:jwk that holds a 4096-bit RSA key.
const maxLength = 2048

// A DID is a well-formed identifier of a known [Method].
type DID struct {
	Method Method
	// URL is where the document is published; "" for did:key and did:jwk.
	URL  string
	text string
}

func (id DID) String() string { return id.text }

var (
	idChars     = regexp.MustCompile(`^(?:[A-Za-z0-9._:-]|%[0-9A-Fa-f]{2})+$`)
	numericHost = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)$`)
)

// Parse reads a DID, which has no path, query or fragment.
func Parse(text string) (DID, error) {
	if len(text) > maxLength {
		return DID{}, fmt.Errorf("the DID is longer than %d bytes", maxLength)
	}
	parts := strings.SplitN(text, ":", 3)
	if len(parts) != 3 || parts[0] != "did" || !idChars.MatchString(parts[2]) {
		return DID{}, fmt.Errorf("%q is not a DID", text)
	}
	id := DID{Method: Method(parts[1]), text: text}
	switch id.Method {
	case Key, JWK:
		return id, nil
	case WBA, Web:
		var err error
		if id.URL, err = documentURL(id.Method, strings.Split(parts[2], ":")); err != nil {
			return DID{}, fmt.Errorf("%q is not a did:%s: %w", text, id.Method, err)
		}
		return id, nil
	default:
		return DID{}, fmt.Errorf("%q has an unsupported method: use did:wba, did:web, did:key or did:jwk", text)
	}
}

// OfKey returns the DID in a key's id, which is a DID and a fragment.
func OfKey(keyID string) (DID, error) {
	text, _, _ := strings.Cut(keyID, "#")
	return Parse(text)
}

func documentURL(method Method, segments []string) (string, error) {
	// Only an escaped colon marks a port; a bare one starts the path.
	host, port, _ := strings.Cut(strings.ReplaceAll(segments[0], "%3a", "%3A"), "%3A")
	host, err := catalog.NormalizeHost(host)
	if err != nil || numericHost.MatchString(host) || strings.Trim(port, "0123456789") != "" {
		return "", errors.New("it must start with a domain name, and any port after %3A")
	}
	path := segments[1:]
	for _, segment := range path {
		if !isPathSegment(segment) || method == WBA && strings.Contains(segment, "%") {
			return "", fmt.Errorf("%q cannot be a segment of its path", segment)
		}
	}
	if len(path) == 0 {
		path = []string{".well-known"}
	}
	return catalog.NormalizeURL("https://" + host + ":" + port + "/" + strings.Join(path, "/") + "/did.json")
}

func isPathSegment(escaped string) bool {
	segment, err := url.PathUnescape(escaped)
	return err == nil && segment != "" && segment != "." && segment != ".." &&
		utf8.ValidString(segment) && !strings.ContainsAny(segment, `/\`) && !strings.ContainsFunc(segment, unicode.IsControl)
}

// bindingKeys maps the prefix of a did:wba fingerprint to its type of key.
var bindingKeys = map[string]key.Type{"e1_": key.Ed25519, "k1_": key.Secp256k1}

// A fingerprint is the last segment of a did:wba that names its own key.
type fingerprint struct {
	// stem is the DID before that segment, which a rotation keeps.
	stem       string
	keyType    key.Type
	thumbprint string
}

func (id DID) fingerprint() (fingerprint, bool) {
	if id.Method != WBA || strings.Count(id.text, ":") < 3 {
		return fingerprint{}, false
	}
	last := strings.LastIndexByte(id.text, ':') + 1
	for prefix, keyType := range bindingKeys {
		if thumbprint, ok := strings.CutPrefix(id.text[last:], prefix); ok {
			return fingerprint{id.text[:last], keyType, thumbprint}, true
		}
	}
	return fingerprint{}, false
}

func (f fingerprint) names(k *key.Public) bool {
	return k.Type == f.keyType && k.Thumbprint() == f.thumbprint
}

// Beside returns a DID for the agent whose description is at an HTTPS URL, so
// that the DID's document lies in or below the same folder. A did:wba with a
// path ends in the fingerprint of an Ed25519 key.
func Beside(method Method, descriptionURL string, k *key.Public) (DID, error) {
	normalized, err := catalog.NormalizeURL(descriptionURL)
	if err != nil {
		return DID{}, err
	}
	location, _, _ := strings.Cut(normalized, "?")
	location, secure := strings.CutPrefix(location, "https://")
	if !secure {
		return DID{}, fmt.Errorf("a DID needs an https:// URL, not %s", normalized)
	}
	segments := strings.Split(strings.ReplaceAll(location, ":", "%3A"), "/")
	segments = segments[:len(segments)-1]
	if method == WBA && len(segments) > 1 && k.Type == key.Ed25519 {
		segments = append(segments, "e1_"+k.Thumbprint())
	}
	return Parse("did:" + string(method) + ":" + strings.Join(segments, ":"))
}
