// Package httpsig reads and writes the headers of HTTP message signatures
// (RFC 9421) and content digests (RFC 9530) on requests.
package httpsig

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/dunglas/httpsfv"

	"github.com/vouchdex/vouchdex/catalog"
)

// The components that every signature must cover, the last only with a body.
const (
	Method        = "@method"
	TargetURI     = "@target-uri"
	ContentDigest = "content-digest"
)

const (
	// maxField leaves room for a did:jwk as the key id.
	maxField = 8 << 10
	// maxComponents is several times what any signer covers.
	maxComponents = 32
)

// A Message is the parts of a request that can be signed.
type Message struct {
	Method string
	// TargetURI is the request's full URL. A server builds it from its own
	// public URL, never from the Host header.
	TargetURI string
	Header    http.Header
	Body      []byte
}

// A Signature is one member of Signature-Input, with its value from Signature.
type Signature struct {
	input httpsfv.InnerList
	Value []byte
}

// Param returns a parameter of the signature, if it has one of that type.
func Param[T string | int64](s Signature, name string) (T, bool) {
	param, _ := s.input.Params.Get(name)
	value, ok := param.(T)
	return value, ok
}

func dictionary(header http.Header, name string) (*httpsfv.Dictionary, error) {
	field := strings.Join(header.Values(name), ", ")
	if len(field) > maxField {
		return nil, fmt.Errorf("the %s header is longer than %d bytes", name, maxField)
	}
	dict, err := httpsfv.UnmarshalDictionary([]string{field})
	if err != nil {
		return nil, fmt.Errorf("the %s header is not a structured dictionary: %w", name, err)
	}
	return dict, nil
}

func bytesIn(dict *httpsfv.Dictionary, name string) []byte {
	member, _ := dict.Get(name)
	item, _ := member.(httpsfv.Item)
	value, _ := item.Value.([]byte)
	return value
}

// Signatures returns all of a request's signatures.
func (m Message) Signatures() ([]Signature, error) {
	inputs, err := dictionary(m.Header, "Signature-Input")
	if err != nil {
		return nil, err
	}
	values, err := dictionary(m.Header, "Signature")
	if err != nil {
		return nil, err
	}
	var signatures []Signature
	for _, label := range inputs.Names() {
		member, _ := inputs.Get(label)
		input, isList := member.(httpsfv.InnerList)
		value := bytesIn(values, label)
		if !isList || len(value) == 0 || len(input.Items) > maxComponents {
			return nil, fmt.Errorf("signature %q needs a list of up to %d components in Signature-Input, and bytes in Signature", label, maxComponents)
		}
		signatures = append(signatures, Signature{input, value})
	}
	return signatures, nil
}

// Covers reports whether the signature names a component.
func (s Signature) Covers(component string) bool {
	for _, item := range s.input.Items {
		if name, _ := item.Value.(string); name == component {
			return true
		}
	}
	return false
}

// Base returns the bytes that a signature is over.
func (m Message) Base(s Signature) ([]byte, error) {
	target, err := url.Parse(m.TargetURI)
	if err != nil || !target.IsAbs() {
		return nil, errors.New("the target URI is not an absolute URL")
	}
	var base []byte
	seen := map[string]bool{}
	for _, item := range s.input.Items {
		name, _ := item.Value.(string)
		value, ok := m.component(name, target)
		if !ok || seen[name] || len(item.Params.Names()) > 0 {
			return nil, fmt.Errorf("component %q is missing, repeated or not supported", name)
		}
		seen[name] = true
		base = fmt.Appendf(base, "%q: %s\n", name, value)
	}
	params, err := httpsfv.Marshal(httpsfv.List{s.input})
	if err != nil {
		return nil, fmt.Errorf("writing the signature's parameters: %w", err)
	}
	return append(base, `"@signature-params": `+params...), nil
}

func (m Message) component(name string, target *url.URL) (value string, ok bool) {
	path, _, _ := strings.Cut(target.RequestURI(), "?")
	switch name {
	case Method:
		return m.Method, true
	case TargetURI:
		return m.TargetURI, true
	case "@authority":
		return strings.TrimPrefix(catalog.Origin(m.TargetURI), target.Scheme+"://"), true
	case "@scheme":
		return target.Scheme, true
	case "@request-target":
		return target.RequestURI(), true
	case "@path":
		return path, true
	case "@query":
		return "?" + target.RawQuery, true
	default:
		values := m.Header.Values(name)
		return strings.Join(values, ", "), len(values) > 0 && name == strings.ToLower(name)
	}
}

// CheckDigest compares the Content-Digest header with the body.
func (m Message) CheckDigest() error {
	digests, err := dictionary(m.Header, ContentDigest)
	if err != nil {
		return err
	}
	sum256, sum512 := sha256.Sum256(m.Body), sha512.Sum512(m.Body)
	given256, given512 := bytesIn(digests, "sha-256"), bytesIn(digests, "sha-512")
	switch {
	case given256 == nil && given512 == nil:
		return errors.New("the Content-Digest header has no sha-256 or sha-512")
	case given256 != nil && !bytes.Equal(given256, sum256[:]), given512 != nil && !bytes.Equal(given512, sum512[:]):
		return errors.New("the Content-Digest header is not that of the body")
	default:
		return nil
	}
}

// Params are the parameters of a new signature. Times are Unix seconds.
type Params struct {
	Created, Expires int64
	Nonce, KeyID     string
}

// Sign sets the headers of a signature over the method, the target and any body.
func (m Message) Sign(p Params, sign func(base []byte) ([]byte, error)) error {
	components := []string{Method, TargetURI, "@authority"}
	if len(m.Body) > 0 {
		sum := sha256.Sum256(m.Body)
		if err := m.set(ContentDigest, "sha-256", httpsfv.NewItem(sum[:])); err != nil {
			return err
		}
		components = append(components, ContentDigest)
	}
	input := httpsfv.InnerList{Params: httpsfv.NewParams()}
	for _, name := range components {
		input.Items = append(input.Items, httpsfv.NewItem(name))
	}
	input.Params.Add("created", p.Created)
	input.Params.Add("expires", p.Expires)
	input.Params.Add("nonce", p.Nonce)
	input.Params.Add("keyid", p.KeyID)
	base, err := m.Base(Signature{input: input})
	if err != nil {
		return err
	}
	value, err := sign(base)
	if err != nil {
		return err
	}
	return errors.Join(m.set("Signature-Input", "sig1", input), m.set("Signature", "sig1", httpsfv.NewItem(value)))
}

// set gives a header a dictionary of one member.
func (m Message) set(header, name string, member httpsfv.Member) error {
	dict := httpsfv.NewDictionary()
	dict.Add(name, member)
	field, err := httpsfv.Marshal(dict)
	if err != nil {
		return fmt.Errorf("writing the %s header: %w", header, err)
	}
	m.Header.Set(header, field)
	return nil
}
