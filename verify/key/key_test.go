package key_test

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/key"
)

func generate(t testing.TB, algorithm string) *key.Private {
	t.Helper()
	k, err := key.Generate(algorithm)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func fromJWK(text string) (*key.Public, error) {
	jwk, err := jsondoc.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	return key.FromJWK(jwk)
}

func TestThumbprintOfRFC8037(t *testing.T) {
	k, err := fromJWK(`{"kty":"OKP","crv":"Ed25519","x":"11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo","kid":"any"}`)
	if err != nil || k.Thumbprint() != "kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k" {
		t.Errorf("got %v, %v", k, err)
	}
}

func TestEveryEncodingGivesTheSameKey(t *testing.T) {
	for _, algorithm := range []string{"EdDSA", "ES256", "ES384", "ES512"} {
		k := generate(t, algorithm)
		signature, _ := k.Sign([]byte("message"))
		bare := key.EncodeMultibase(key.DecodeMultibase(k.Public.Multibase())[2:])
		for name, read := range map[string]func() (*key.Public, error){
			"JWK":            func() (*key.Public, error) { return key.FromJWK(k.Public.JWK()) },
			"multibase":      func() (*key.Public, error) { return key.FromMultibase(k.Public.Multibase(), "") },
			"bare multibase": func() (*key.Public, error) { return key.FromMultibase(bare, k.Public.Type) },
		} {
			got, err := read()
			if err != nil || got.Thumbprint() != k.ID {
				t.Fatalf("%s as %s: got %v, %v", algorithm, name, got, err)
			}
			if !got.Verify([]byte("message"), signature) || got.Verify([]byte("massage"), signature) || got.Verify([]byte("message"), signature[1:]) {
				t.Errorf("%s as %s does not verify exactly its own signature", algorithm, name)
			}
		}
	}
}

// Some libraries write a coordinate without its leading zeros.
func TestShortCoordinatesArePadded(t *testing.T) {
	for {
		k := generate(t, "ES256")
		x := key.DecodeBase64URL(k.Public.JWK().Get("x").Text())
		if len(x) != 32 {
			t.Fatalf("x was written in %d bytes", len(x))
		}
		if x[0] != 0 {
			continue
		}
		got, err := key.FromJWK(k.Public.JWK().With("x", jsondoc.NewString(base64.URLEncoding.EncodeToString(x[1:]))))
		if err != nil || got.Thumbprint() != k.ID {
			t.Errorf("got %v, %v", got, err)
		}
		return
	}
}

func TestUnusableJWKs(t *testing.T) {
	const ed = `"kty":"OKP","crv":"Ed25519","x":"11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo"`
	for jwk, cause := range map[string]string{
		`{` + ed + `,"d":"AA"}`:                                                            "private half",
		`{` + ed + `,"use":"enc"}`:                                                         "rules out",
		`{` + ed + `,"key_ops":["sign"]}`:                                                  "rules out",
		`{"kty":"OKP","crv":"Ed25519","x":"AAAA"}`:                                         "32 bytes",
		`{"kty":"OKP","crv":"X25519","x":"AAAA"}`:                                          "unsupported",
		`{"kty":"oct","k":"AAAA"}`:                                                         "unsupported",
		`{"kty":"EC","crv":"P-256","x":"AQ","y":"AQ"}`:                                     "not a point",
		`{"kty":"EC","crv":"secp256k1","x":"AQ","y":"AQ"}`:                                 "not a point",
		`{"kty":"RSA","n":"!","e":"AQAB"}`:                                                 "not an RSA parameter",
		fmt.Sprintf(`{"kty":"EC","crv":"P-256","x":%q,"y":"AQ"}`, strings.Repeat("_", 48)): "too long",
		fmt.Sprintf(`{"kty":"RSA","e":"AQAB","n":%q}`, strings.Repeat("_", 172)):           "1032 bits",
		fmt.Sprintf(`{"kty":"RSA","e":"AQAB","n":%q}`, strings.Repeat("_", 4000)):          "24000 bits",
	} {
		if _, err := fromJWK(jwk); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.80s: got %v, want %q", jwk, err, cause)
		}
	}
}

func TestUnusableMultibase(t *testing.T) {
	x25519 := key.EncodeMultibase(append([]byte{0xec, 1}, make([]byte, 32)...))
	if _, err := key.FromMultibase(x25519, ""); !errors.Is(err, key.ErrUnsupported) {
		t.Errorf("an X25519 key gave %v", err)
	}
	for _, text := range []string{"", "z", "z0", "mAAAA", "z" + strings.Repeat("6", 1<<20)} {
		if _, err := key.FromMultibase(text, key.Ed25519); err == nil {
			t.Errorf("%.20q was read as a key", text)
		}
	}
}

func TestParsePrivate(t *testing.T) {
	k := generate(t, "ES384")
	jwk, _ := k.JOSE().MarshalJSON()
	der, _ := x509.MarshalPKCS8PrivateKey(k.JOSE().Key)
	crlfPEM := strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})), "\n", "\r\n")
	for _, file := range []string{string(jwk), "\uFEFF" + string(jwk) + "\r\n", "\uFEFF" + crlfPEM} {
		if got, err := key.ParsePrivate([]byte(file)); err != nil || got.ID != k.ID || got.Algorithm != "ES384" {
			t.Errorf("got %v, %v", got, err)
		}
	}
	for _, file := range []string{"", string(k.Public.JWK().JSON()), `{"kty":"oct","k":"AAAA"}`, strings.Replace(string(jwk), "ES384", "RS256", 1)} {
		if _, err := key.ParsePrivate([]byte(file)); err == nil {
			t.Errorf("%.30q was read as a private key", file)
		}
	}
	if _, err := key.Generate("HS256"); err == nil {
		t.Error("made a key for HS256")
	}
}

func TestSetWithAddsAKeyOnce(t *testing.T) {
	old, next := generate(t, "EdDSA"), generate(t, "ES256")
	set, err := key.ParseSet(key.Set{}.With(old).JSON())
	if err != nil {
		t.Fatal(err)
	}
	text := string(set.With(next).With(old).JSON())
	if strings.Count(text, `"kid"`) != 2 || strings.Contains(text, `"d"`) {
		t.Errorf("got %s", text)
	}
}

func FuzzPublic(f *testing.F) {
	k := generate(f, "ES256").Public
	f.Add(string(k.JWK().JSON()))
	f.Add(k.Multibase())
	f.Fuzz(func(_ *testing.T, text string) {
		if k, err := fromJWK(text); err == nil {
			k.Verify(nil, []byte(text))
		}
		if k, err := key.FromMultibase(text, key.Secp256k1); err == nil {
			k.Verify(nil, make([]byte, k.SignatureSize()))
		}
	})
}
