package did

import (
	"fmt"
	"strconv"
	"time"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/internal/integrity"
	"github.com/vouchdex/vouchdex/verify/key"
)

// KeyID returns the id that [Publish] gives its key. The key of a did:key or
// did:jwk has the id that its method prescribes.
func (id DID) KeyID() string {
	switch id.Method {
	case Key:
		return id.text + "#" + id.text[len("did:key:"):]
	case JWK:
		return id.text + "#0"
	default:
		return id.text + "#key-1"
	}
}

// Publish returns the document to serve at a DID's URL. It lets the key
// authenticate and assert, and links to the agent's descriptions.
func Publish(id DID, k *key.Private, descriptions []string, now time.Time) ([]byte, error) {
	if id.URL == "" {
		return nil, fmt.Errorf("a did:%s has no document to publish", id.Method)
	}
	f, bound := id.fingerprint()
	if bound && !f.names(k.Public) {
		return nil, fmt.Errorf("%w: %s is bound to another key than %s", ErrFingerprint, id, k.Public.Thumbprint())
	}
	method, methodContext := newMethod(id, k.Public)
	keyIDs := jsondoc.NewArray(jsondoc.NewString(id.KeyID()))
	doc := jsondoc.NewObject().
		With("@context", jsondoc.NewArray(
			jsondoc.NewString("https://www.w3.org/ns/did/v1"),
			jsondoc.NewString("https://w3id.org/security/data-integrity/v2"),
			jsondoc.NewString(methodContext),
		)).
		With("id", jsondoc.NewString(id.text)).
		With("verificationMethod", jsondoc.NewArray(method)).
		With(string(Authentication), keyIDs).
		With(string(Assertion), keyIDs)
	if len(descriptions) > 0 {
		doc = doc.With("service", newServices(id, descriptions))
	}
	if !bound {
		return doc.Indented(), nil
	}
	signed, err := integrity.Sign(doc, k, id.KeyID(), now)
	if err != nil {
		return nil, err
	}
	return signed.Indented(), nil
}

// newMethod returns a key's verification method and the context that defines
// it. ANP wants a Multikey for Ed25519; AI Catalog wants a JWK for P-256.
func newMethod(id DID, k *key.Public) (method jsondoc.Value, context string) {
	method = jsondoc.NewObject(
		jsondoc.TextMember("id", id.KeyID()),
		jsondoc.TextMember("type", "Multikey"),
		jsondoc.TextMember("controller", id.text),
	)
	if k.Type == key.Ed25519 {
		return method.With("publicKeyMultibase", jsondoc.NewString(k.Multibase())), "https://w3id.org/security/multikey/v1"
	}
	method = method.With("type", jsondoc.NewString("JsonWebKey2020")).With("publicKeyJwk", k.JWK())
	return method, "https://w3id.org/security/suites/jws-2020/v1"
}

func newServices(id DID, descriptions []string) jsondoc.Value {
	services := make([]jsondoc.Value, len(descriptions))
	for i, url := range descriptions {
		services[i] = jsondoc.NewObject(
			jsondoc.TextMember("id", id.text+"#ad-"+strconv.Itoa(i+1)),
			jsondoc.TextMember("type", "AgentDescription"),
			jsondoc.TextMember("serviceEndpoint", url),
		)
	}
	return jsondoc.NewArray(services...)
}
