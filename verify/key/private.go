package key

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"

	"github.com/go-jose/go-jose/v4"
)

// newRSABits gives a new RSA key the strength of the elliptic ones.
const newRSABits = 3072

// A Private key makes signatures.
type Private struct {
	// ID is the key's "kid": its thumbprint, unless its JWK gave another.
	ID string
	// Algorithm is the JWS algorithm that it signs with.
	Algorithm string
	Public    *Public
	signer    crypto.Signer
}

// Generate makes a key for a JWS algorithm.
func Generate(algorithm string) (*Private, error) {
	var signer crypto.Signer
	var err error
	switch typ := algorithms[algorithm]; typ {
	case Ed25519:
		_, signer, err = ed25519.GenerateKey(rand.Reader)
	case P256, P384, P521:
		signer, err = ecdsa.GenerateKey(curves[typ].nist, rand.Reader)
	case RSA:
		signer, err = rsa.GenerateKey(rand.Reader, newRSABits)
	default:
		return nil, fmt.Errorf("cannot make a key for %q: use EdDSA, or ES, RS or PS with 256, 384 or 512", algorithm)
	}
	if err != nil {
		return nil, fmt.Errorf("making a key for %s: %w", algorithm, err)
	}
	return newPrivate(jose.JSONWebKey{Key: signer, Algorithm: algorithm})
}

// errNotPrivate stands in for a parser's own error, which might quote the key.
var errNotPrivate = errors.New("not an Ed25519, ECDSA or RSA private key, as a JWK or as unencrypted PKCS #8 in PEM")

// ParsePrivate reads a private key from a JWK, or from PKCS #8 in PEM.
func ParsePrivate(data []byte) (*Private, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	var jwk jose.JSONWebKey
	var err error
	if block, _ := pem.Decode(data); block != nil {
		jwk.Key, err = x509.ParsePKCS8PrivateKey(block.Bytes)
	} else {
		err = jwk.UnmarshalJSON(data)
	}
	if err != nil {
		return nil, errNotPrivate
	}
	return newPrivate(jwk)
}

func newPrivate(jwk jose.JSONWebKey) (*Private, error) {
	signer, ok := jwk.Key.(crypto.Signer)
	if !ok {
		return nil, errNotPrivate
	}
	public, err := New(signer.Public())
	if err != nil {
		return nil, err
	}
	algorithm := cmp.Or(jwk.Algorithm, usualAlgorithms[public.Type])
	if !public.Fits(algorithm) {
		return nil, fmt.Errorf("a key of type %s cannot sign with %q", public.Type, algorithm)
	}
	if public.Type == Ed25519 {
		algorithm = usualAlgorithms[Ed25519] // few verifiers know its newer name
	}
	return &Private{ID: cmp.Or(jwk.KeyID, public.Thumbprint()), Algorithm: algorithm, Public: public, signer: signer}, nil
}

// JOSE returns the key in go-jose's type, whose JSON is the private JWK that
// [ParsePrivate] reads.
func (k *Private) JOSE() jose.JSONWebKey {
	return jose.JSONWebKey{Key: k.signer, KeyID: k.ID, Algorithm: k.Algorithm, Use: "sig"}
}

// Sign makes the signature that [Public.Verify] checks.
func (k *Private) Sign(message []byte) ([]byte, error) {
	switch signer := k.signer.(type) {
	case ed25519.PrivateKey:
		return ed25519.Sign(signer, message), nil
	case *ecdsa.PrivateKey:
		r, s, err := ecdsa.Sign(rand.Reader, signer, k.Public.Digest(message))
		if err != nil {
			return nil, err
		}
		size := curves[k.Public.Type].size
		return append(r.FillBytes(make([]byte, size)), s.FillBytes(make([]byte, size))...), nil
	default:
		return nil, errors.New("an RSA key signs only a JWS: use an EdDSA key")
	}
}
