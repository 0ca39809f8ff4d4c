package verify_test

import (
	"net/http"
	"testing"

	"github.com/vouchdex/vouchdex/verify"
)

func FuzzCard(f *testing.F) {
	for _, name := range []string{"js-security", "py03-security", "py1-unicode", "js-embedded-jwk"} {
		f.Add(vectorCard(name), testdata("a2a/jwks.json"))
	}
	f.Fuzz(func(t *testing.T, card, keySet []byte) {
		if signed := (web{keySetURL: keySet}).verifier().Card(t.Context(), card, cardURL, now).Signed; signed != nil {
			parse(signed)
		}
	})
}

func FuzzDescription(f *testing.F) {
	a := newAgent("ES256", "did:web:agent.example")
	f.Add(a.signed, a.web[a.did.URL])
	f.Add(a.seal([]byte(`{"host":{"identifier":"did:web:agent.example"}}`), "ai-catalog+jws"), a.web[a.did.URL])
	f.Fuzz(func(t *testing.T, doc, identity []byte) {
		v := web{a.did.URL: identity}.verifier()
		descriptionEntry(v, doc, descriptionURL)
		v.Catalog(t.Context(), doc, catalogURL, now)
	})
}

func FuzzRequest(f *testing.F) {
	a := newAgent("EdDSA", "")
	header := a.request(now).Header
	f.Add(header.Get("Signature-Input"), header.Get("Signature"), header.Get("Content-Digest"))
	f.Fuzz(func(t *testing.T, input, signature, digest string) {
		header := http.Header{"Signature-Input": {input}, "Signature": {signature}, "Content-Digest": {digest}}
		_, err := a.web.verifier().Request(t.Context(), verify.Request{Method: http.MethodPost, TargetURI: submitURL, Header: header, Body: []byte(submission)}, now)
		if err != nil && requestCode(err) == "" {
			t.Errorf("%v has no code", err)
		}
	})
}
