package verify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify"
	"github.com/vouchdex/vouchdex/verify/key"
)

func TestSignDescriptionRoundTrip(t *testing.T) {
	for _, a := range []agent{
		newAgent("EdDSA", ""), newAgent("ES256", ""), newAgent("EdDSA", "did:wba:agent.example"), newAgent("ES384", "did:web:agent.example:a:b"),
	} {
		entry := descriptionEntry(a.web.verifier(), a.signed, descriptionURL)
		expect(t, entry, catalog.LevelSigned, catalog.SignatureValid)
		id := entry.Identity
		if e := id.Evidence[0]; id.DID != a.did.String() || entry.DID != id.DID || e.Form != "w3c" || e.KeyURL != a.did.URL || e.Thumbprint != a.key.ID {
			t.Errorf("got %+v", id)
		}
	}
}

func TestSignDescriptionRefusals(t *testing.T) {
	doc := testdata("description.json")
	_, err := verify.SignDescription(doc, newKey("EdDSA"), verify.DescriptionOptions{})
	expectError(t, err, `no "url"`)
	_, err = verify.SignDescription(doc, rsaKey(), verify.DescriptionOptions{URL: descriptionURL})
	expectError(t, err, "RS256 key cannot make")
	_, err = verify.SignDescription([]byte("[]"), rsaKey(), verify.DescriptionOptions{})
	expectError(t, err, "an array, not an object")
	_, err = verify.Publication{URL: descriptionURL, DID: newAgent("EdDSA", "").did}.DIDDocument(newKey("EdDSA"), now)
	expectError(t, err, "bound to another key")
}

func TestDescriptionProofs(t *testing.T) {
	a := newAgent("EdDSA", "did:web:agent.example")
	identity := a.web[a.did.URL]
	unlinked, placeless := without(identity, "service"), without(a.signed, "url")
	sign := func(doc []byte, options string) []byte { return prove(doc, a.key, a.did.KeyID(), options) }
	const elsewhere = "https://agent.example/copy/ad.json"
	for name, tc := range map[string]struct {
		doc, identity []byte
		servedFrom    string
		verdict       catalog.Signature
		finding       string
	}{
		"tied by its URL":        {a.signed, unlinked, descriptionURL, "valid", ""},
		"tied by the service":    {sign(with(a.signed, "url", quote(elsewhere)), ""), identity, descriptionURL, "valid", ""},
		"tied by its domain":     {sign(a.signed, `"domain":["x.example","AGENT.example:443"],"challenge":"c"`), unlinked, elsewhere, "valid", ""},
		"at home with no place":  {sign(placeless, ""), unlinked, elsewhere, "valid", ""},
		"a relative key id":      {prove(a.signed, a.key, "#key-1", ""), identity, descriptionURL, "valid", ""},
		"copied within its host": {a.signed, identity, elsewhere, "untrusted-key", "proof_not_bound"},
		"copied to another":      {sign(placeless, ""), identity, "https://copy.example/ad.json", "untrusted-key", "proof_not_bound"},
		"a file":                 {a.signed, identity, "", "untrusted-key", "key_untrusted"},
		"another domain":         {sign(a.signed, `"domain":"x.example","challenge":"c"`), identity, descriptionURL, "untrusted-key", "proof_domain_mismatch"},
		"no challenge":           {sign(a.signed, `"domain":"agent.example"`), identity, descriptionURL, "untrusted-key", "proof_challenge_missing"},
		"another subject":        {sign(with(a.signed, "did", `"did:web:bank.example"`), ""), identity, descriptionURL, "untrusted-key", "proof_signer_mismatch"},
		"another purpose":        {sign(a.signed, `"proofPurpose":"authentication"`), identity, descriptionURL, "untrusted-key", "key_not_authorized"},
		"not an assertion key":   {a.signed, without(identity, "assertionMethod"), descriptionURL, "untrusted-key", "key_not_authorized"},
		"expired":                {sign(a.signed, `"expires":"2027-01-01T00:00:00Z"`), identity, descriptionURL, "untrusted-key", "signature_expired"},
		"deactivated":            {a.signed, with(identity, "deactivated", "true"), descriptionURL, "untrusted-key", "did_deactivated"},
		"another DID's document": {a.signed, with(identity, "id", `"did:web:agent.example:s"`), descriptionURL, "key-not-found", "did_unresolved"},
		"no such key":            {prove(a.signed, a.key, "#key-9", ""), identity, descriptionURL, "key-not-found", "key_not_found"},
		"no fragment":            {prove(a.signed, a.key, a.did.String(), ""), identity, descriptionURL, "key-not-found", "key_not_found"},
		"DID host is down":       {a.signed, nil, descriptionURL, "key-not-found", "key_unreachable"},
		"an RDF suite":           {sign(a.signed, `"cryptosuite":"eddsa-rdfc-2022"`), identity, descriptionURL, "unsupported-alg", "signature_unsupported"},
		"an RDF label":           {with(sign(a.signed, `"type":"Ed25519Signature2020"`), "name", `"Other"`), identity, descriptionURL, "unsupported-alg", "signature_unsupported"},
		"another curve's suite":  {sign(a.signed, `"cryptosuite":"ecdsa-jcs-2019"`), identity, descriptionURL, "invalid", "signature_invalid"},
		"not a proof":            {with(a.signed, "proof", `"yes"`), identity, descriptionURL, "invalid", "signature_unreadable"},
		"a repeated member":      {replace(a.signed, `"stars"`, `"name":"Other","stars"`), identity, descriptionURL, "malformed", "signature_duplicate_member"},
	} {
		t.Run(name, func(t *testing.T) {
			v := web{a.did.URL: tc.identity}.verifier()
			entry := descriptionEntry(v, tc.doc, tc.servedFrom)
			id := entry.Identity
			if got := strings.Join(codes(entry.Findings), " "); id.Signature != tc.verdict || got != tc.finding || (id.DID != "") != tc.verdict.Trusted() {
				t.Errorf("got %+v, %+v", id, entry.Findings)
			}
			if got := v.Description(t.Context(), tc.doc, tc.servedFrom, now).Unreachable; got != (tc.identity == nil) {
				t.Errorf("Unreachable is %t", got)
			}
		})
	}
}

// The recipes are written out here again, so that they are tested without the public vectors.
func TestRecipes(t *testing.T) {
	for _, tc := range []struct{ algorithm, label, recipe string }{
		{"EdDSA", `"type":"Ed25519Signature2020"`, "sdk-base64url"},
		{"EdDSA", `"type":"DataIntegrityProof","cryptosuite":"eddsa-jcs-2022"`, "context-injected"},
		{"EdDSA", `"type":"Ed25519Signature2020"`, "anp07"},
		{"ES256", `"type":"EcdsaSecp256r1Signature2019"`, "anp07-rehashed"},
	} {
		a := newAgent(tc.algorithm, "did:web:agent.example")
		doc := parse(with(a.signed, "@context", `["https://schema.org"]`)).Without("proof")
		options := parse(`{` + tc.label + `,"proofPurpose":"assertionMethod","verificationMethod":"#key-1"}`)
		hash := func(v jsondoc.Value) []byte { return a.key.Public.Digest(v.Canonical()) }
		message, encode := hash(doc.With("proof", options)), b64[[]byte]
		switch tc.recipe {
		case "sdk-base64url":
			message = append(hash(options), hash(doc)...)
		case "context-injected":
			message, encode = append(hash(options.With("@context", doc.Get("@context"))), hash(doc)...), key.EncodeMultibase
		}
		signature := must(a.key.Sign(message))
		entry := func(signature []byte) catalog.Entry {
			return descriptionEntry(a.web.verifier(), doc.With("proof", options.With("proofValue", jsondoc.NewString(encode(signature)))).JSON(), descriptionURL)
		}
		if id := entry(signature).Identity; id.Level != catalog.LevelSigned || id.Evidence[0].Form != tc.recipe {
			t.Errorf("%s: got %+v", tc.recipe, id)
		}
		// An early ANP SDK wrote r and s at their shortest length.
		expect(t, entry(signature[1:]), "none", "invalid", "signature_invalid")
	}
}

func TestAProofsContextIsAPrefixOfTheDocuments(t *testing.T) {
	a := newAgent("EdDSA", "")
	signed := must(verify.SignDescription(with(a.signed, "@context", `["https://a.example"]`), a.key, verify.DescriptionOptions{}))
	longer := descriptionEntry(a.web.verifier(), with(signed, "@context", `["https://a.example","https://b.example"]`), descriptionURL)
	expect(t, longer, "signed", "partial", "signature_partial")
	if !slices.Equal(longer.Identity.Uncovered, []string{"/@context"}) {
		t.Errorf("uncovered: %v", longer.Identity.Uncovered)
	}
	expect(t, descriptionEntry(a.web.verifier(), with(signed, "@context", `["https://b.example"]`), descriptionURL), "none", "invalid", "signature_invalid")
}

func TestOneGoodProofInASetIsEnough(t *testing.T) {
	a := newAgent("EdDSA", "")
	stale := parse(prove(with(a.signed, "name", `"Old"`), a.key, a.did.KeyID(), "")).Get("proof").JSON()
	set := with(a.signed, "proof", fmt.Sprintf("[%s,%s]", stale, parse(a.signed).Get("proof").JSON()))
	expect(t, descriptionEntry(a.web.verifier(), set, descriptionURL), "signed", "valid", "signature_stale")
}

func TestASelfContainedDIDProvesNoDomain(t *testing.T) {
	k := newKey("EdDSA")
	for _, id := range []string{"did:key:" + k.Public.Multibase(), "did:jwk:" + b64([]byte(k.Public.JWK().JSON()))} {
		doc := must(verify.SignDescription(testdata("description.json"), k, verify.DescriptionOptions{URL: descriptionURL, DID: id}))
		entry := descriptionEntry(web{}.verifier(), doc, descriptionURL)
		expect(t, entry, "domain", "untrusted-key", "key_untrusted")
		if entry.Identity.DID != id || len(entry.Identity.Keys()) > 0 {
			t.Errorf("got %+v", entry.Identity)
		}
		expect(t, descriptionEntry(verify.Verifier{Pins: pins("[{did: %s, keys: [%s]}]", id, k.ID)}, doc, descriptionURL), "pinned", "valid")
	}
}

func TestAnUnsignedDescriptionNeedsALinkBack(t *testing.T) {
	a := newAgent("EdDSA", "did:web:agent.example")
	doc, identity := without(a.signed, "proof"), a.web[a.did.URL]
	for finding, w := range map[string]web{
		"":                a.web,
		"did_not_linked":  {a.did.URL: without(identity, "service")},
		"did_deactivated": {a.did.URL: with(identity, "deactivated", "true")},
		"did_unresolved":  {},
		"key_unreachable": {a.did.URL: nil},
	} {
		entry := descriptionEntry(w.verifier(), doc, descriptionURL)
		expect(t, entry, "domain", "unsigned", strings.Fields(finding)...)
		if (entry.Identity.DID == a.did.String()) != (finding == "") {
			t.Errorf("with %q, the DID is %q", finding, entry.Identity.DID)
		}
	}
	expect(t, descriptionEntry(verify.Verifier{}, doc, ""), "none", "unsigned")
}

func TestADescriptionWithoutInterfacesIsNotSigned(t *testing.T) {
	a := newAgent("EdDSA", "")
	doc := prove(without(a.signed, "interfaces"), a.key, a.did.KeyID(), "")
	expect(t, descriptionEntry(a.web.verifier(), doc, descriptionURL), "domain", "valid", "signature_misses_essentials")
}
