package key

import (
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// maxExponentBytes holds the largest RSA exponent that crypto/rsa accepts.
const maxExponentBytes = 4

// FromJWK reads a public JSON Web Key. It reads them itself because go-jose
// knows no secp256k1 and refuses coordinates without their leading zeros.
func FromJWK(jwk jsondoc.Value) (*Public, error) {
	if err := checkVerifies(jwk); err != nil {
		return nil, err
	}
	k, err := jwkMaterial(jwk)
	if err != nil {
		return nil, err
	}
	k.algorithm = jwk.Get("alg").Text()
	return k, nil
}

func checkVerifies(jwk jsondoc.Value) error {
	use, operations := jwk.Get("use"), jwk.Get("key_ops")
	verifies := func(op jsondoc.Value) bool { return op.Text() == "verify" }
	switch {
	case jwk.Get("d").Exists():
		return errors.New("the JWK holds its private half, so anyone can sign with it")
	case use.Exists() && use.Text() != "sig", operations.Exists() && !slices.ContainsFunc(operations.Items(), verifies):
		return errors.New("the JWK's use or key_ops rules out checking signatures")
	default:
		return nil
	}
}

func jwkMaterial(jwk jsondoc.Value) (*Public, error) {
	member := func(name string) []byte { return DecodeBase64URL(jwk.Get(name).Text()) }
	kty, typ := jwk.Get("kty").Text(), Type(jwk.Get("crv").Text())
	c, known := curves[typ]
	switch {
	case kty == "RSA":
		n, e := member("n"), member("e")
		if len(n) == 0 || len(e) == 0 || len(e) > maxExponentBytes {
			return nil, errors.New("the JWK's n or e is not an RSA parameter in base64url")
		}
		return New(&rsa.PublicKey{N: new(big.Int).SetBytes(n), E: int(new(big.Int).SetBytes(e).Int64())})
	case kty == "OKP" && typ == Ed25519:
		return fromPoint(typ, member("x"))
	case kty == "EC" && known && typ != Ed25519:
		x, y := member("x"), member("y")
		if max(len(x), len(y)) > c.size {
			return nil, fmt.Errorf("the JWK's coordinates are too long for %s", typ)
		}
		return fromPoint(typ, c.uncompressed(x, y))
	default:
		return nil, fmt.Errorf("%w: kty %q, crv %q", ErrUnsupported, kty, typ)
	}
}

// DecodeBase64URL decodes base64url with or without padding. Other text gives nil.
func DecodeBase64URL(text string) []byte {
	decoded, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return nil
	}
	return decoded
}

// JWK returns the key as a JSON Web Key with only its required members.
func (k *Public) JWK() jsondoc.Value { return k.jwk }

// A Set is a JSON Web Key Set. Its keys are read only when asked for, so one
// that cannot be used does not spoil the rest.
type Set struct{ keys []jsondoc.Value }

// ParseSet reads a JSON Web Key Set.
func ParseSet(data []byte) (Set, error) {
	doc, err := jsondoc.Parse(data)
	if err != nil {
		return Set{}, err
	}
	keys := doc.Get("keys")
	if keys.Kind() != jsondoc.Array {
		return Set{}, fmt.Errorf(`not a key set: "keys" is %s`, keys.Kind())
	}
	if keys.Len() > maxSetKeys {
		return Set{}, fmt.Errorf("the key set holds more than %d keys", maxSetKeys)
	}
	return Set{keys.Items()}, nil
}

// maxSetKeys is several times the keys of any provider in mid-rotation.
const maxSetKeys = 256

// maxCandidates bounds the keys that one signature is tried against. A key id
// names one key, or two in a careless rotation.
const maxCandidates = 4

// Find returns the keys that a JWS with this key id and algorithm may mean:
// those with the id or, where either side has none, those that fit the
// algorithm. When there are none, the error says why a key with the id could
// not be read; it is nil if there is no such key.
func (s Set) Find(id, algorithm string) ([]*Public, error) {
	var found []*Public
	var unusable error
	for _, jwk := range s.keys {
		ownID := jwk.Get("kid").Text()
		named := id != "" && ownID == id
		if !named && id != "" && ownID != "" {
			continue
		}
		switch k, err := FromJWK(jwk); {
		case err == nil && (named || k.Fits(algorithm)):
			found = append(found, k)
		case named:
			unusable = err
		}
		if len(found) == maxCandidates {
			break
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	return nil, unusable
}

// With returns the set with the public half of a key added, unless it is there.
func (s Set) With(k *Private) Set {
	if slices.ContainsFunc(s.keys, k.isPublishedAs) {
		return s
	}
	jwk := k.Public.jwk.
		With("kid", jsondoc.NewString(k.ID)).
		With("alg", jsondoc.NewString(k.Algorithm)).
		With("use", jsondoc.NewString("sig"))
	return Set{append(slices.Clip(s.keys), jwk)}
}

func (k *Private) isPublishedAs(jwk jsondoc.Value) bool {
	published, err := FromJWK(jwk)
	return err == nil && jwk.Get("kid").Text() == k.ID && published.Thumbprint() == k.Public.Thumbprint()
}

// JSON returns the set as the document to serve.
func (s Set) JSON() []byte {
	return jsondoc.NewObject().With("keys", jsondoc.NewArray(s.keys...)).Indented()
}
