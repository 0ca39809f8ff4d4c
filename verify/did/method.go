package did

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/key"
)

// ErrNoKey means that a document has no verification method with the id asked for.
var ErrNoKey = errors.New("no such key")

// A VerificationMethod is one key in a document.
type VerificationMethod struct {
	Key *key.Public
	// Authorized means that the relationship asked about lists the key.
	Authorized bool
	// Controller is the DID that the document says controls the key.
	Controller string
	// AsJWK means that the document gives the key as a JWK.
	AsJWK bool
}

// Method returns the key with an id, and whether a relationship lists it. The
// key of a did:key may go by the DID alone.
func (d *Document) Method(id string, relationship Relationship) (VerificationMethod, error) {
	if d.did.Method == Key && id == d.ID {
		id = "#" + strings.TrimPrefix(id, "did:key:")
	}
	if !strings.Contains(id, "#") {
		return VerificationMethod{}, fmt.Errorf("%w: the id %q has no #fragment to pick one", ErrNoKey, id)
	}
	method, authorized := d.find(d.absolute(id), relationship)
	if method.Kind() != jsondoc.Object {
		return VerificationMethod{}, fmt.Errorf("%w in the DID document: %q", ErrNoKey, id)
	}
	k, err := methodKey(method)
	if err != nil {
		return VerificationMethod{}, fmt.Errorf("key %q: %w", id, err)
	}
	return VerificationMethod{
		Key: k, Authorized: authorized && !d.Deactivated,
		Controller: method.Get("controller").Text(), AsJWK: method.Get("publicKeyJwk").Exists(),
	}, nil
}

// find looks a method up. One written inside a relationship serves only that
// relationship, so a reference elsewhere does not authorise it.
func (d *Document) find(id string, relationship Relationship) (method jsondoc.Value, authorized bool) {
	listed := d.item(string(relationship), id)
	if listed.Kind() == jsondoc.Object {
		return listed, true
	}
	if shared := d.item("verificationMethod", id); shared.Exists() {
		return shared, listed.Exists()
	}
	if inline := d.item(string(Authentication), id); inline.Kind() == jsondoc.Object {
		return inline, false
	}
	return d.item(string(Assertion), id), false
}

// item returns the first method, or reference to one, with an id in a list.
func (d *Document) item(list, id string) jsondoc.Value {
	for _, item := range d.root.Get(list).OneOrMany() {
		if d.itemID(item) == id {
			return item
		}
	}
	return jsondoc.Value{}
}

func (d *Document) itemID(item jsondoc.Value) string {
	return d.absolute(cmp.Or(item.Text(), item.Get("id").Text()))
}

func (d *Document) absolute(id string) string {
	if strings.HasPrefix(id, "#") {
		return d.ID + id
	}
	return id
}

// bareKeys are the types of method that may give a key with no multicodec prefix.
var bareKeys = map[string]key.Type{
	"Ed25519VerificationKey2018":        key.Ed25519,
	"Ed25519VerificationKey2020":        key.Ed25519,
	"EcdsaSecp256k1VerificationKey2019": key.Secp256k1,
	"EcdsaSecp256r1VerificationKey2019": key.P256,
}

func methodKey(method jsondoc.Value) (*key.Public, error) {
	typ := method.Get("type").Text()
	jwk, multibase, base58 := method.Get("publicKeyJwk"), method.Get("publicKeyMultibase"), method.Get("publicKeyBase58")
	switch {
	case jwk.Exists():
		return key.FromJWK(jwk)
	case multibase.Exists():
		return key.FromMultibase(multibase.Text(), bareKeys[typ])
	case base58.Exists():
		return key.FromMultibase("z"+base58.Text(), bareKeys[typ])
	default:
		return nil, fmt.Errorf("%w: a %q with no publicKeyJwk, publicKeyMultibase or publicKeyBase58", key.ErrUnsupported, typ)
	}
}
