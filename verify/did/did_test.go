package did_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/did"
	"github.com/vouchdex/vouchdex/verify/key"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestDocumentURL(t *testing.T) {
	for text, want := range map[string]string{
		"did:wba:example.com":                   "https://example.com/.well-known/did.json",
		"did:wba:example.com:alice":             "https://example.com/alice/did.json",
		"did:wba:example.com%3A8800:user:alice": "https://example.com:8800/user/alice/did.json",
		"did:web:Example.com%3a443":             "https://example.com/.well-known/did.json",
		"did:web:example.com:3000:a":            "https://example.com/3000/a/did.json", // a bare colon is no port
		"did:web:example.com:a%20b":             "https://example.com/a%20b/did.json",
		"did:wba:example.com:a%20b":             "",
		"did:web:example.com%3A99999":           "",
		"did:web:example.com%40other.example":   "",
		"did:web:example.com%3A1%40x.example":   "",
		"did:web:192.0.2.1":                     "",
		"did:web:3221225985":                    "",
		"did:web:0xc0000201":                    "",
		"did:web:example.com::a":                "",
		"did:web:example.com:%2E%2E":            "",
		"did:web:example.com:a%2Fb":             "",
		"did:web:example.com/a":                 "",
		"did:plc:abc":                           "",
		"did:web:" + strings.Repeat("a.", 2000): "",
	} {
		if id, err := did.Parse(text); id.URL != want || (err == nil) != (want != "") {
			t.Errorf("%.60s: got %q, %v; want %q", text, id.URL, err, want)
		}
	}
}

func TestBeside(t *testing.T) {
	k := must(key.Generate("EdDSA")).Public
	for url, want := range map[string]string{
		"https://example.com/ad.json":              "did:wba:example.com",
		"https://example.com:8443/a/b/ad.json?v=1": "did:wba:example.com%3A8443:a:b:e1_" + k.Thumbprint(),
		"http://example.com/ad.json":               "",
	} {
		if id, _ := did.Beside(did.WBA, url, k); id.String() != want {
			t.Errorf("%s: got %q, want %q", url, id, want)
		}
	}
}

func TestADocumentOfAnotherDIDIsRefusedWithBothNames(t *testing.T) {
	_, err := did.Read(must(did.Parse("did:wba:example.com:alice")), []byte(`{"id":"did:wba:example.com%3A8800:user:alice"}`))
	if !errors.Is(err, did.ErrIDMismatch) || !strings.Contains(err.Error(), "8800:user:alice") || !strings.Contains(err.Error(), "com:alice") {
		t.Errorf("got %v", err)
	}
}

func TestMethodsAndRelationships(t *testing.T) {
	k := must(key.Generate("EdDSA")).Public
	base58 := key.EncodeMultibase(key.DecodeMultibase(k.Multibase())[2:])[1:]
	doc := must(did.Read(must(did.Parse("did:web:example.com")), fmt.Appendf(nil, `{
		"id": "did:web:example.com",
		"verificationMethod": [
			{"id": "#rsa", "type": "RsaVerificationKey2018", "publicKeyPem": "..."},
			{"id": "#relative", "type": "Ed25519VerificationKey2018", "publicKeyBase58": %q},
			{"id": "did:web:example.com#absolute", "publicKeyJwk": %s}],
		"authentication": ["#absolute", "#inline"],
		"assertionMethod": ["did:web:example.com#relative", {"id": "#inline", "publicKeyMultibase": %q}, "#dangling"]
	}`, base58, k.JWK().JSON(), k.Multibase())))
	for fragment, want := range map[string]did.Relationship{"#relative": did.Assertion, "#absolute": did.Authentication, "#inline": did.Assertion} {
		for _, relationship := range []did.Relationship{did.Assertion, did.Authentication} {
			got, err := doc.Method(doc.ID+fragment, relationship)
			if err != nil || got.Key.Thumbprint() != k.Thumbprint() || got.Authorized != (relationship == want) {
				t.Errorf("%s for %s: got %+v, %v", fragment, relationship, got, err)
			}
		}
	}
	for id, want := range map[string]error{"#rsa": key.ErrUnsupported, "#dangling": did.ErrNoKey, doc.ID: did.ErrNoKey, "did:web:other.example#relative": did.ErrNoKey} {
		if _, err := doc.Method(id, did.Assertion); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", id, err, want)
		}
	}
}

func TestADIDKeyNeedsNoFragment(t *testing.T) {
	k := must(key.Generate("ES256")).Public
	id := must(did.Parse("did:key:" + k.Multibase()))
	for _, keyID := range []string{id.String(), id.KeyID()} {
		if got, err := must(did.SelfContained(id)).Method(keyID, did.Authentication); err != nil || !got.Authorized || got.Key.Thumbprint() != k.Thumbprint() {
			t.Errorf("%s: got %+v, %v", keyID, got, err)
		}
	}
}

func TestE1Fingerprint(t *testing.T) {
	k, other := must(key.Generate("EdDSA")), must(key.Generate("EdDSA"))
	id := must(did.Beside(did.WBA, "https://example.com/a/ad.json", k.Public))
	good := must(jsondoc.Parse(must(did.Publish(id, k, nil, time.Unix(0, 0)))))
	for _, tc := range []struct {
		doc  string
		want error
	}{
		{string(good.JSON()), nil},
		{string(good.Without("proof").JSON()), did.ErrProofRequired},
		{string(good.With("service", jsondoc.NewArray()).JSON()), did.ErrBadProof},
		{string(good.Without("authentication").JSON()), did.ErrFingerprint},
		{strings.ReplaceAll(string(good.JSON()), k.Public.Multibase(), other.Public.Multibase()), did.ErrFingerprint},
	} {
		if _, err := did.Read(id, []byte(tc.doc)); !errors.Is(err, tc.want) {
			t.Errorf("got %v, want %v for %s", err, tc.want, tc.doc)
		}
	}
}

func TestK1FingerprintNeedsNoProof(t *testing.T) {
	bare := key.EncodeMultibase(must(secp256k1.GeneratePrivateKey()).PubKey().SerializeCompressed())
	for thumbprint, want := range map[string]error{must(key.FromMultibase(bare, key.Secp256k1)).Thumbprint(): nil, "other": did.ErrFingerprint} {
		id := must(did.Parse("did:wba:example.com:a:k1_" + thumbprint))
		doc := fmt.Appendf(nil, `{"id":%q,"authentication":[{"id":"#k","type":"EcdsaSecp256k1VerificationKey2019","publicKeyMultibase":%q}]}`, id, bare)
		if _, err := did.Read(id, doc); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestLongListsAreRefused(t *testing.T) {
	doc := `{"id":"did:web:example.com","authentication":["#k"` + strings.Repeat(`,"#k"`, 100) + `]}`
	if _, err := did.Read(must(did.Parse("did:web:example.com")), []byte(doc)); err == nil || !strings.Contains(err.Error(), "more than 100") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("did:wba:example.com%3A8800:user:e1_x")
	f.Add("did:jwk:e30")
	f.Fuzz(func(t *testing.T, text string) {
		id, err := did.Parse(text)
		switch {
		case err != nil:
		case id.URL == "":
			_, _ = did.SelfContained(id)
		case !strings.HasSuffix(id.URL, "/did.json") || !strings.HasPrefix(strings.ToLower(text[len("did:web:"):]), catalog.Host(id.URL)):
			t.Errorf("%q maps to %q", text, id.URL)
		}
	})
}
