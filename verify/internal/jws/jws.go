// Package jws makes and checks JSON Web Signatures, with go-jose held to the
// protected header and taught the algorithms that it lacks.
package jws

import (
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/go-jose/go-jose/v4"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/key"
)

// maxHeader leaves room for a chain of several RSA certificates.
const maxHeader = 32 << 10

// ErrAlgorithm marks a signature that no third party can check.
var ErrAlgorithm = errors.New("unsupported algorithm")

// A Signature is a JWS without its payload.
type Signature struct {
	// Header is the protected header. An unprotected one is never read, since
	// anyone can rewrite it.
	Header           jsondoc.Value
	Algorithm, KeyID string
	parsed           *jose.JSONWebSignature
}

// Parse reads a protected header and a signature, both in base64url. With an
// error, the result still holds as much of the header as could be read.
func Parse(protected, signature string) (Signature, error) {
	if len(protected) > maxHeader {
		return Signature{}, fmt.Errorf("its protected header is longer than %d bytes", maxHeader)
	}
	header, err := jsondoc.Parse(key.DecodeBase64URL(protected))
	if err != nil || header.Kind() != jsondoc.Object {
		return Signature{}, errors.New("its protected header is not an unambiguous JSON object in base64url")
	}
	s := Signature{Header: header, Algorithm: header.Get("alg").Text(), KeyID: header.Get("kid").Text()}
	if err := s.checkHeader(); err != nil {
		return s, err
	}
	detached := protected + ".." + strings.TrimRight(signature, "=")
	s.parsed, err = jose.ParseDetached(detached, []byte{}, []jose.SignatureAlgorithm{jose.SignatureAlgorithm(s.Algorithm)})
	return s, err
}

// ParseCompact reads "header.payload.signature". A detached payload is empty.
func ParseCompact(compact string) (s Signature, payload []byte, err error) {
	parts := strings.SplitN(compact, ".", 4)
	if len(parts) != 3 {
		return Signature{}, nil, errors.New("it is not a compact JWS of three parts")
	}
	s, err = Parse(parts[0], parts[2])
	return s, key.DecodeBase64URL(parts[1]), err
}

// checkHeader refuses what go-jose would let through: an empty "crit", and a
// "b64" that changes which bytes are signed.
func (s Signature) checkHeader() error {
	crit, b64 := s.Header.Get("crit"), s.Header.Get("b64")
	switch {
	case s.Algorithm == "":
		return errors.New("its protected header has no alg")
	case !key.Supports(s.Algorithm):
		return fmt.Errorf("%w %q", ErrAlgorithm, s.Algorithm)
	case b64.Kind() != jsondoc.Absent && !b64.True():
		return errors.New("its header asks for an unencoded payload")
	case crit.Kind() != jsondoc.Absent && (string(crit.JSON()) != `["b64"]` || !b64.True()):
		return fmt.Errorf("its header has a crit that is not understood: %s", crit.JSON())
	default:
		return nil
	}
}

// Verify reports whether the key signed the payload.
func (s Signature) Verify(payload []byte, k *key.Public) bool {
	if !k.Fits(s.Algorithm) {
		return false
	}
	verifier := k.Crypto()
	if s.Algorithm == "Ed25519" || s.Algorithm == "ES256K" {
		verifier = opaque{k}
	}
	return s.parsed.DetachedVerify(payload, verifier) == nil
}

// opaque checks the algorithms that go-jose does not know.
type opaque struct{ key *key.Public }

func (o opaque) VerifyPayload(input, signature []byte, _ jose.SignatureAlgorithm) error {
	if !o.key.Verify(input, signature) {
		return jose.ErrCryptoFailure
	}
	return nil
}

// EmbeddedKey returns the key in the header's "jwk" or first "x5c" certificate.
func (s Signature) EmbeddedKey() (*key.Public, error) {
	if jwk := s.Header.Get("jwk"); jwk.Exists() {
		return key.FromJWK(jwk)
	}
	chain := s.Header.Get("x5c").Items()
	if len(chain) == 0 {
		return nil, errors.New("there is no jwk or x5c certificate")
	}
	der, err := base64.StdEncoding.DecodeString(chain[0].Text())
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	return key.New(certificate.PublicKey)
}

// Sign returns a compact JWS whose header holds the key's algorithm and id, the
// type, and the key set's URL unless that is empty.
func Sign(payload []byte, k *key.Private, typ, keySetURL string) (string, error) {
	options := new(jose.SignerOptions).WithType(jose.ContentType(typ))
	if keySetURL != "" {
		options.WithHeader("jku", keySetURL)
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(k.Algorithm), Key: k.JOSE()}, options)
	if err != nil {
		return "", fmt.Errorf("signing with %s: %w", k.Algorithm, err)
	}
	signed, err := signer.Sign(payload)
	if err != nil {
		return "", fmt.Errorf("signing with %s: %w", k.Algorithm, err)
	}
	return signed.CompactSerialize()
}
