package did

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/internal/integrity"
	"github.com/vouchdex/vouchdex/verify/key"
)

// The causes for which a document is refused.
var (
	ErrIDMismatch    = errors.New("the DID document belongs to another DID")
	ErrProofRequired = errors.New("the DID document lacks the proof that an e1_ DID requires")
	ErrFingerprint   = errors.New("the DID's fingerprint is not that of its key")
	ErrBadProof      = errors.New("the DID document's own proof does not verify")
)

// maxListed bounds each list in a document. Real ones hold under ten keys,
// proofs or services.
const maxListed = 100

// A Relationship is a list of keys in a document, and what they may do.
type Relationship string

// The relationships that signatures rely on.
const (
	Authentication Relationship = "authentication"
	Assertion      Relationship = integrity.Assertion
)

// A Document is a DID document that passed every check its DID calls for.
type Document struct {
	ID string
	// URL is where it is published; "" for did:key and did:jwk.
	URL string
	// Descriptions are the URLs of its AgentDescription services.
	Descriptions []string
	// Deactivated documents authorise no key. Successor is the DID that took
	// over, if any; [Document.Succession] says how far to believe it.
	Deactivated bool
	Successor   string
	// Recipe names the way in which the document's own proof verified, if it did.
	Recipe string

	did  DID
	root jsondoc.Value
}

// Read checks the document that was fetched from a DID's URL.
func Read(id DID, data []byte) (*Document, error) {
	root, err := jsondoc.Parse(data)
	if err != nil {
		return nil, err
	}
	if own := root.Get("id").Text(); own != id.text {
		return nil, fmt.Errorf("%w: its id is %q, not %q", ErrIDMismatch, own, id)
	}
	for _, list := range []string{"verificationMethod", string(Authentication), string(Assertion), "service", "proof"} {
		if root.Get(list).Len() > maxListed {
			return nil, fmt.Errorf("the DID document's %s has more than %d items", list, maxListed)
		}
	}
	d := &Document{
		ID: id.text, URL: id.URL, did: id, root: root,
		Deactivated: root.Get("deactivated").True(), Successor: root.Get("successorDid").Text(),
	}
	d.Descriptions = d.Services("AgentDescription")
	if d.Deactivated {
		return d, nil
	}
	if err := d.checkBinding(); err != nil {
		return nil, err
	}
	return d, nil
}

// SelfContained returns the document that a did:key or did:jwk stands for.
func SelfContained(id DID) (*Document, error) {
	encoded := strings.TrimPrefix(id.text, "did:"+string(id.Method)+":")
	method := jsondoc.NewObject(jsondoc.TextMember("id", "#"+encoded), jsondoc.TextMember("publicKeyMultibase", encoded))
	if id.Method == JWK {
		jwk, err := jsondoc.Parse(key.DecodeBase64URL(encoded))
		if err != nil {
			return nil, fmt.Errorf("the DID does not hold a JWK in base64url: %w", err)
		}
		method = jsondoc.NewObject(jsondoc.TextMember("id", "#0")).With("publicKeyJwk", jwk)
	}
	if _, err := methodKey(method); err != nil {
		return nil, err
	}
	only := jsondoc.NewArray(method)
	root := jsondoc.NewObject(jsondoc.TextMember("id", id.text)).With(string(Authentication), only).With(string(Assertion), only)
	return &Document{ID: id.text, did: id, root: root}, nil
}

// JSON returns the document in the canonical form of RFC 8785.
func (d *Document) JSON() []byte { return d.root.Canonical() }

// Digest returns the digest of [Document.JSON], by which a document is pinned.
func (d *Document) Digest() catalog.Digest { return catalog.DigestOf(d.JSON()) }

// Services returns the normalised URLs of the services of a type.
func (d *Document) Services(serviceType string) []string {
	var urls []string
	for _, service := range d.root.Get("service").Items() {
		for _, typ := range service.Get("type").OneOrMany() {
			if strings.TrimPrefix(typ.Text(), "ad:") == serviceType {
				urls = append(urls, endpointURLs(service.Get("serviceEndpoint"))...)
				break
			}
		}
	}
	return urls[:min(len(urls), maxListed)]
}

func endpointURLs(endpoints jsondoc.Value) []string {
	var urls []string
	for _, endpoint := range endpoints.OneOrMany() {
		if normalized, err := catalog.NormalizeURL(cmp.Or(endpoint.Text(), endpoint.Get("uri").Text())); err == nil {
			urls = append(urls, normalized)
		}
	}
	return urls
}
