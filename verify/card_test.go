package verify_test

import (
	"context"
	"crypto"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	secpecdsa "github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"
	"github.com/google/go-cmp/cmp"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify"
	"github.com/vouchdex/vouchdex/verify/key"
)

func TestSignCardRoundTrip(t *testing.T) {
	keys := []*key.Private{newKey("EdDSA"), newKey("ES256"), newKey("ES384"), newKey("ES512")}
	for _, algorithm := range []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512"} {
		k := *rsaKey()
		k.ID, k.Algorithm = algorithm, algorithm
		keys = append(keys, &k)
	}
	v := web{keySetURL: verify.KeySet(keys...)}.verifier()
	for _, k := range keys {
		for file, forms := range map[string][]string{"card.json": {"raw", "pruned", "spec"}, "card-0.3.json": {"raw", "v03-py", "upgraded-py", "upgraded-js"}} {
			twice := must(verify.SignCard(must(verify.SignCard(testdata(file), k, "")), k, keySetURL))
			entry := cardEntry(v, twice, cardURL)
			expect(t, entry, catalog.LevelSigned, catalog.SignatureValid)
			var got []string
			for _, e := range entry.Identity.Evidence {
				got = append(got, e.Form)
			}
			if !slices.Equal(got, forms) || !slices.Equal(entry.Identity.Keys(), []string{k.Public.Thumbprint()}) || !entry.Authentication[0].Signed {
				t.Errorf("%s with %s: got %+v, %+v", file, k.Algorithm, entry.Identity, entry.Authentication)
			}
		}
	}
}

func TestWhereACardsKeyCameFrom(t *testing.T) {
	k, other, card := newKey("ES256"), newKey("ES256"), testdata("card.json")
	set, jwk := verify.KeySet(k), k.Public.JWK().JSON()
	sign := func(header string) []byte {
		return signRaw(card, k, fmt.Sprintf(`{"alg":"ES256","kid":%q%s}`, k.ID, header))
	}
	template := &x509.Certificate{}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, k.Public.Crypto(), k.JOSE().Key.(crypto.Signer)))
	const away, port = "https://keys.example/jwks.json", "https://agent.example:8443/jwks.json"
	mixedSet := `{"keys":[{"kty":"OKP","crv":"X25519","x":"AA"},{"kty":"AKP"},7,` + string(jwk) + `]}`
	for name, tc := range map[string]struct {
		card        []byte
		web         web
		verdict     catalog.Signature
		finding     string
		unreachable bool
	}{
		"the conventional path":     {sign(""), web{keySetURL: set}, "valid", "", false},
		"another path":              {sign(`,"jku":"https://AGENT.example:443/k"`), web{"https://agent.example/k": set}, "valid", "", false},
		"no kid":                    {signRaw(card, k, `{"alg":"ES256"}`), web{keySetURL: verify.KeySet(other, k)}, "valid", "", false},
		"among unusable keys":       {sign(""), web{keySetURL: []byte(mixedSet)}, "valid", "", false},
		"embedded and published":    {sign(`,"jwk":` + string(jwk)), web{keySetURL: set}, "valid", "", false},
		"away and at home":          {sign(`,"jku":"` + away + `"`), web{away: set, keySetURL: set}, "valid", "", false},
		"only away":                 {sign(`,"jku":"` + away + `"`), web{away: set}, "untrusted-key", "key_untrusted", false},
		"another port":              {sign(`,"jku":"` + port + `"`), web{port: set}, "untrusted-key", "key_untrusted", false},
		"a certificate":             {sign(`,"x5c":["` + base64.StdEncoding.EncodeToString(certificate) + `"]`), web{}, "untrusted-key", "key_untrusted", false},
		"plain HTTP":                {sign(`,"jku":"http://agent.example/k"`), web{"http://agent.example/k": set}, "key-not-found", "key_not_found", false},
		"retired":                   {sign(""), web{keySetURL: verify.KeySet(other)}, "key-not-found", "key_not_found", false},
		"not a key set":             {sign(""), web{keySetURL: []byte("<html>")}, "key-not-found", "key_not_found", false},
		"published with its secret": {sign(""), web{keySetURL: []byte(`{"keys":[` + string(must(k.JOSE().MarshalJSON())) + `]}`)}, "key-not-found", "key_not_found", false},
		"home is down":              {sign(""), web{keySetURL: nil}, "key-not-found", "key_unreachable", true},
		"away is down":              {sign(`,"jku":"` + away + `"`), web{away: nil}, "key-not-found", "key_unreachable", false},
		"for another algorithm":     {sign(""), web{keySetURL: replace(set, "ES256", "ES384")}, "invalid", "signature_invalid", false},
	} {
		t.Run(name, func(t *testing.T) {
			entry := cardEntry(tc.web.verifier(), tc.card, cardURL)
			if got := strings.Join(codes(entry.Findings), " "); entry.Identity.Signature != tc.verdict || got != tc.finding {
				t.Errorf("got %s, %+v", entry.Identity.Signature, entry.Findings)
			}
			if got := tc.web.verifier().Card(t.Context(), tc.card, cardURL, now).Unreachable; got != tc.unreachable {
				t.Errorf("Unreachable is %t", got)
			}
		})
	}
}

func TestCardWithoutAnHTTPSOrigin(t *testing.T) {
	k := newKey("EdDSA")
	card, v := must(verify.SignCard(testdata("card.json"), k, keySetURL)), web{keySetURL: verify.KeySet(k)}.verifier()
	expect(t, cardEntry(verify.Verifier{}, card, ""), "none", "key-not-found", "key_not_fetched")
	expect(t, cardEntry(verify.Verifier{}, vectorCard("js-no-jku"), ""), "none", "key-not-found", "key_not_fetched")
	expect(t, cardEntry(v, card, ""), "none", "untrusted-key", "key_untrusted")
	expect(t, cardEntry(v, card, "http://agent.example/card.json"), "none", "untrusted-key", "key_untrusted")
	expect(t, cardEntry(v, testdata("card.json"), "http://agent.example/card.json"), "none", "unsigned")
}

func TestCardSignedByADID(t *testing.T) {
	for id, want := range map[string]catalog.Signature{"did:web:agent.example": "valid", "did:web:other.example": "untrusted-key"} {
		a := newAgent("EdDSA", id)
		card := signRaw(testdata("card.json"), a.key, `{"alg":"EdDSA","kid":"`+a.did.KeyID()+`"}`)
		if got := cardEntry(a.web.verifier(), card, cardURL).Identity; got.Signature != want || (got.DID == id) != want.Trusted() {
			t.Errorf("%s: got %+v", id, got)
		}
	}
}

func TestCardSignedWithES256K(t *testing.T) {
	k, card, protected := must(secp256k1.GeneratePrivateKey()), testdata("card.json"), b64(`{"alg":"ES256K","kid":"k"}`)
	digest, point := sha256.Sum256([]byte(protected+"."+b64([]byte(parse(card).Canonical())))), k.PubKey().SerializeUncompressed()
	lowS := secpecdsa.SignCompact(k, digest[:], false)[1:]
	// Some signers leave S in the upper half of the group, which is just as good.
	var s secp256k1.ModNScalar
	s.SetByteSlice(lowS[32:])
	negated := s.Negate().Bytes()
	highS := slices.Concat(lowS[:32], negated[:])
	v := web{keySetURL: fmt.Appendf(nil, `{"keys":[{"kid":"k","kty":"EC","crv":"secp256k1","x":%q,"y":%q}]}`, b64(point[1:33]), b64(point[33:]))}.verifier()
	for _, signature := range [][]byte{lowS, highS} {
		signed := with(card, "signatures", fmt.Sprintf(`[{"protected":%q,"signature":%q}]`, protected, b64(signature)))
		expect(t, cardEntry(v, signed, cardURL), "signed", "valid")
		expect(t, cardEntry(v, with(signed, "name", `"Forged"`), cardURL), "none", "invalid", "signature_invalid")
	}
}

func TestOddSignatures(t *testing.T) {
	k, card := newKey("EdDSA"), testdata("card.json")
	v, good := web{keySetURL: verify.KeySet(k)}.verifier(), signRaw(card, k, `{"alg":"EdDSA"}`)
	unreadable := [][]byte{
		with(card, "signatures", `"trust me"`), with(card, "signatures", `[7]`),
		with(card, "signatures", `[{"header":{"alg":"EdDSA"},"signature":"AAAA"}]`),
	}
	for _, more := range []string{`"crit":["exp"],"exp":1`, `"crit":[]`, `"b64":false`, `"crit":["b64"],"b64":false`, `"alg":"EdDSA"`} {
		unreadable = append(unreadable, signRaw(card, k, `{"alg":"EdDSA",`+more+`}`))
	}
	for _, doc := range unreadable {
		expect(t, cardEntry(v, doc, cardURL), "none", "invalid", "signature_unreadable")
	}
	for _, doc := range [][]byte{with(card, "signatures", "null"), with(card, "signatures", "[]"), replace(card, `"version"`, `"name":"twice","version"`)} {
		expect(t, cardEntry(v, doc, cardURL), "domain", "unsigned")
	}
	expect(t, cardEntry(v, replace(good, `"signatures"`, `"\u0073ignatures"`), cardURL), "signed", "valid")
	expect(t, cardEntry(v, append([]byte("\uFEFF"), good...), cardURL), "signed", "valid")
	expect(t, cardEntry(v, replace(good, `"signatures"`, `"signatures":[],"signatures"`), cardURL), "none", "malformed", "signature_duplicate_member")
	expect(t, cardEntry(v, signRaw(with(good, "version", `"3"`), k, `{"alg":"EdDSA"}`), cardURL), "signed", "valid", "signature_stale")

	expect(t, cardEntry(v, signRaw(good, k, `{"alg":"EdDSA"}`), cardURL), "signed", "valid")

	stranger := newKey("EdDSA")
	excused := signRaw(with(good, "name", `"Forged"`), stranger, `{"alg":"EdDSA","jwk":`+string(stranger.Public.JWK().JSON())+`}`)
	expect(t, cardEntry(v, excused, cardURL), "none", "invalid", "signature_invalid", "key_untrusted")
}

func TestUnsignedEndpointsComeLastAndEarnNoLevel(t *testing.T) {
	k := newKey("EdDSA")
	v := web{keySetURL: verify.KeySet(k)}.verifier()
	added := `[{"url":"https://intruder.example/a2a","protocolBinding":"JSONRPC","protocolVersion":"1.0"}]`
	entry := cardEntry(v, with(must(verify.SignCard(testdata("card-0.3.json"), k, "")), "supportedInterfaces", added), cardURL)
	if e := entry.Endpoints; len(e) != 3 || !e[0].Signed || e[0].URL != "https://agent.example/a2a" || e[2].Signed {
		t.Errorf("got the endpoints %+v", e)
	}
	bare := signRaw([]byte(`{"name":"Bare","skills":[{"id":"a"}]}`), k, `{"alg":"EdDSA"}`)
	expect(t, cardEntry(v, with(bare, "url", `"https://intruder.example"`), cardURL), "domain", "partial", "signature_partial", "signature_misses_essentials")
}

func TestWhatElseIsUncovered(t *testing.T) {
	k := newKey("EdDSA")
	v := web{keySetURL: verify.KeySet(k)}.verifier()
	big := signRaw(with(testdata("card.json"), "account", "9007199254740992"), k, `{"alg":"EdDSA"}`)
	pruned := vectorCard("js-bearer")
	for _, tc := range []struct {
		v    verify.Verifier
		card []byte
		want []string
	}{
		{v, big, nil},
		{v, replace(big, "740992", "740993"), []string{"/account"}},
		{vectorWeb().verifier(), with(pruned, "a/b~c", "1"), []string{"/a~1b~0c", "/securityRequirements"}},
		{vectorWeb().verifier(), replace(pruned, `"httpAuthSecurityScheme"`, `"mtlsSecurityScheme":{},"httpAuthSecurityScheme"`),
			[]string{"/securityRequirements", "/securitySchemes/bearer/mtlsSecurityScheme"}},
		{vectorWeb().verifier(), replace(pruned, `"ocr"`, `"ocr"`+strings.Repeat(`,""`, 5000)), []string{"/securityRequirements", "/skills/0/tags"}},
	} {
		if diff := cmp.Diff(tc.want, cardEntry(tc.v, tc.card, cardURL).Identity.Uncovered); diff != "" {
			t.Errorf("uncovered (-want +got):\n%s", diff)
		}
	}
}

// countingWeb serves one key set at every URL.
type countingWeb struct {
	keySet  []byte
	fetches int
}

func (w *countingWeb) Get(context.Context, string) ([]byte, error) {
	w.fetches++
	return w.keySet, nil
}

// manyBadSignatures returns a card whose forms all differ, and whose signatures
// each name another key set.
func manyBadSignatures(count int) ([]byte, *countingWeb) {
	keys := make([]*key.Private, 50)
	for i := range keys {
		keys[i] = newKey("ES256")
		keys[i].ID = "same"
	}
	signatures := make([]string, count)
	for i := range signatures {
		protected, signature := compactJWS(keys[0], fmt.Sprintf(`{"alg":"ES256","kid":"same","jku":"https://agent.example/%d"}`, i), nil)
		signatures[i] = fmt.Sprintf(`{"protected":%q,"signature":%q}`, protected, signature)
	}
	return with(testdata("card.json"), "signatures", "["+strings.Join(signatures, ",")+"]"), &countingWeb{keySet: verify.KeySet(keys...)}
}

func TestManyBadSignaturesAreNotAllChecked(t *testing.T) {
	card, keys := manyBadSignatures(500)
	entry := cardEntry(verify.Verifier{Documents: keys}, card, cardURL)
	expect(t, entry, "none", "invalid", "too_many_signatures", "too_many_bad_signatures", "signature_invalid")
	// Each costs 20 tries: four of the keys, in five forms.
	if len(entry.Identity.Evidence) != 5 || keys.fetches != 5 {
		t.Errorf("checked %d signatures with %d fetches, want 5 of each", len(entry.Identity.Evidence), keys.fetches)
	}
}
