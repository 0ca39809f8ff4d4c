// Package integrity makes and checks the "proof" member of ANP descriptions
// and DID documents: W3C Data Integrity over RFC 8785, and ANP's variants of it.
package integrity

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/key"
)

// The ways in which a proof fails.
var (
	ErrInvalid     = errors.New("the proof does not match the document")
	ErrUnsupported = errors.New("unsupported kind of proof")
)

// Assertion is the purpose of a proof that states something, and the name of
// the DID document's list of keys that may do so.
const Assertion = "assertionMethod"

const dataIntegrity = "DataIntegrityProof"

// suites maps each label to its types of key. Outside ANP, the labels that end
// in "Signature" and a year mean RDF canonicalisation; ANP's signers use them
// over RFC 8785.
var suites = map[string][]key.Type{
	"eddsa-jcs-2022":                  {key.Ed25519},
	"ecdsa-jcs-2019":                  {key.P256, key.P384},
	"didwba-jcs-ecdsa-secp256k1-2025": {key.Secp256k1},
	"Ed25519Signature2018":            {key.Ed25519},
	"Ed25519Signature2020":            {key.Ed25519},
	"EcdsaSecp256k1Signature2019":     {key.Secp256k1},
	"EcdsaSecp256r1Signature2019":     {key.P256},
}

// A Proof is one proof, with the document that it is attached to.
type Proof struct {
	// Options is the proof without its value. Every recipe signs all of it.
	Options jsondoc.Value
	value   jsondoc.Value
	doc     jsondoc.Value
}

// Proofs returns a document's proofs: none, one, or a set of them.
func Proofs(secured jsondoc.Value) []Proof {
	items, doc := secured.Get("proof").OneOrMany(), secured.Without("proof")
	proofs := make([]Proof, len(items))
	for i, item := range items {
		proofs[i] = Proof{Options: item.Without("proofValue"), value: item.Get("proofValue"), doc: doc}
	}
	return proofs
}

// Suite returns the proof's label: its cryptosuite, or else its type.
func (p Proof) Suite() string {
	if typ := p.Options.Get("type").Text(); typ != dataIntegrity {
		return typ
	}
	return p.Options.Get("cryptosuite").Text()
}

// Method returns the id of the proof's key. A relative one is taken to be
// within the given DID.
func (p Proof) Method(did string) string {
	method := p.Options.Get("verificationMethod")
	id := cmp.Or(method.Text(), method.Get("id").Text())
	if strings.HasPrefix(id, "#") {
		return did + id
	}
	return id
}

// Asserts reports whether the proof's purpose is [Assertion].
func (p Proof) Asserts() bool { return p.Options.Get("proofPurpose").Text() == Assertion }

// Check returns the reason why no key could verify the proof, if there is one.
func (p Proof) Check() error {
	switch suite := p.Suite(); {
	case suite == "":
		return fmt.Errorf("%w: it has no type or cryptosuite", ErrInvalid)
	case suites[suite] == nil:
		return fmt.Errorf("%w %q", ErrUnsupported, suite)
	case p.Options.Get("previousProof").Exists():
		return fmt.Errorf("%w: a chain of proofs", ErrUnsupported)
	case p.Options.Get("jws").Exists() && !p.value.Exists():
		return fmt.Errorf("%w: %s as a JWS over RDF", ErrUnsupported, suite)
	case p.value.Text() == "" || p.Method("") == "":
		return fmt.Errorf("%w: it lacks proofValue or verificationMethod", ErrInvalid)
	default:
		return nil
	}
}

// A Match is a proof that verified.
type Match struct {
	// Recipe names the bytes that were signed, and their encoding.
	Recipe string
	// Signed is the document as it was signed.
	Signed jsondoc.Value
	// Uncovered points to the contexts that were appended after signing.
	Uncovered []string
}

// Verify checks the proof against a key, by each recipe in turn.
func (p Proof) Verify(k *key.Public) (Match, error) {
	if err := p.Check(); err != nil {
		return Match{}, err
	}
	if !slices.Contains(suites[p.Suite()], k.Type) {
		return Match{}, fmt.Errorf("%w: a key of type %s cannot make a proof of kind %s", ErrInvalid, k.Type, p.Suite())
	}
	// One base64url value in 64 starts with the "z" of multibase, so only the
	// length tells which it is.
	signature, recipe := key.DecodeMultibase(p.value.Text()), "w3c"
	multibase := len(signature) == k.SignatureSize()
	if !multibase {
		signature, recipe = key.DecodeBase64URL(p.value.Text()), "sdk-base64url"
	}
	if len(signature) != k.SignatureSize() {
		return Match{}, fmt.Errorf("%w: proofValue is not %d bytes in multibase or base64url", ErrInvalid, k.SignatureSize())
	}
	if match, ok := p.verifyHashPair(k, signature, recipe); ok {
		return match, nil
	}
	if recipe, ok := p.verifyEnveloped(k, signature); ok {
		return Match{Recipe: recipe, Signed: p.doc}, nil
	}
	if multibase && p.Options.Get("type").Text() != dataIntegrity {
		// ANP's signers never pair these labels with multibase; those of RDF do.
		return Match{}, fmt.Errorf("%w: %s, which seems to be over RDF", ErrUnsupported, p.Suite())
	}
	return Match{}, ErrInvalid
}

// verifyHashPair tries the recipes that sign the hash of the proof's options
// followed by the hash of the document.
func (p Proof) verifyHashPair(k *key.Public, signature []byte, recipe string) (Match, bool) {
	match := Match{Recipe: recipe, Signed: p.doc}
	docContext, proofContext := p.doc.Get("@context"), p.Options.Get("@context")
	if proofContext.Exists() {
		served, signed := docContext.OneOrMany(), proofContext.OneOrMany()
		if len(served) < len(signed) || !slices.EqualFunc(served[:len(signed)], signed, sameJSON) {
			return Match{}, false
		}
		match.Signed = p.doc.With("@context", proofContext)
		if len(served) > len(signed) {
			match.Uncovered = []string{"/@context"}
		}
	}
	docHash := k.Digest(match.Signed.Canonical())
	signs := func(options jsondoc.Value) bool {
		return k.Verify(append(k.Digest(options.Canonical()), docHash...), signature)
	}
	if signs(p.Options) {
		return match, true
	}
	match.Recipe = "context-injected"
	return match, docContext.Exists() && proofContext.Kind() == jsondoc.Absent && signs(p.Options.With("@context", docContext))
}

// verifyEnveloped tries ANP-07's rule: one hash of the document with the
// options inside. It does not say whether ECDSA hashes that again.
func (p Proof) verifyEnveloped(k *key.Public, signature []byte) (recipe string, ok bool) {
	digest := k.Digest(p.doc.With("proof", p.Options).Canonical())
	if k.Type == key.Ed25519 {
		return "anp07", k.Verify(digest, signature)
	}
	if k.VerifyDigest(digest, signature) {
		return "anp07", true
	}
	return "anp07-rehashed", k.Verify(digest, signature)
}

func sameJSON(a, b jsondoc.Value) bool { return bytes.Equal(a.Canonical(), b.Canonical()) }

// Sign returns the document with an assertion proof in place of any it had. It
// follows the W3C recipe, which the ANP SDK accepts too.
func Sign(doc jsondoc.Value, k *key.Private, method string, created time.Time) (jsondoc.Value, error) {
	suite := "eddsa-jcs-2022"
	if k.Public.Type != key.Ed25519 {
		suite = "ecdsa-jcs-2019"
	}
	if !slices.Contains(suites[suite], k.Public.Type) {
		return jsondoc.Value{}, fmt.Errorf("an %s key cannot make a Data Integrity proof: use EdDSA, ES256 or ES384", k.Algorithm)
	}
	doc = doc.Without("proof")
	options := jsondoc.NewObject(
		jsondoc.TextMember("type", dataIntegrity),
		jsondoc.TextMember("cryptosuite", suite),
		jsondoc.TextMember("created", created.UTC().Format(time.RFC3339)),
		jsondoc.TextMember("verificationMethod", method),
		jsondoc.TextMember("proofPurpose", Assertion),
	)
	if context := doc.Get("@context"); context.Exists() {
		options = options.With("@context", context)
	}
	signature, err := k.Sign(append(k.Public.Digest(options.Canonical()), k.Public.Digest(doc.Canonical())...))
	if err != nil {
		return jsondoc.Value{}, err
	}
	return doc.With("proof", options.With("proofValue", jsondoc.NewString(key.EncodeMultibase(signature)))), nil
}
