// Package key reads public keys in every encoding that agents publish them in,
// and makes the private keys that publishers sign with.
package key

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/sha256"
	_ "crypto/sha512" // P-384 and P-521 hash through crypto.Hash
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	secpecdsa "github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// Type is a key's curve as a JWK spells it, or "RSA".
type Type string

// The types of key that can check a signature.
const (
	Ed25519   Type = "Ed25519"
	P256      Type = "P-256"
	P384      Type = "P-384"
	P521      Type = "P-521"
	Secp256k1 Type = "secp256k1"
	RSA       Type = "RSA"
)

// ErrUnsupported marks a well-formed key of a type or size that proves nothing here.
var ErrUnsupported = errors.New("unsupported key")

const (
	// minRSABits is the least that RFC 7518 allows.
	minRSABits = 2048
	// maxRSABits bounds the time that a stranger's key can cost.
	maxRSABits = 8192
)

// A curve is what the elliptic types of key differ in.
type curve struct {
	// size is the width of a coordinate, and of each half of a signature.
	size int
	hash crypto.Hash
	// multicodec is the prefix of the key in multibase text.
	multicodec string
	// nist is set for the curves that crypto/ecdsa implements.
	nist elliptic.Curve
}

var curves = map[Type]curve{
	Ed25519:   {32, crypto.SHA256, "\xed\x01", nil},
	Secp256k1: {32, crypto.SHA256, "\xe7\x01", nil},
	P256:      {32, crypto.SHA256, "\x80\x24", elliptic.P256()},
	P384:      {48, crypto.SHA384, "\x81\x24", elliptic.P384()},
	P521:      {66, crypto.SHA512, "\x82\x24", elliptic.P521()},
}

// A Public key checks signatures.
type Public struct {
	Type Type
	// algorithm is the only JWS algorithm that the key's JWK allows, if it names one.
	algorithm string
	raw       crypto.PublicKey
	// jwk holds the members that RFC 7638 requires, in its order.
	jwk jsondoc.Value
}

// New wraps an Ed25519, ECDSA or RSA public key of the standard library.
func New(raw crypto.PublicKey) (*Public, error) {
	switch k := raw.(type) {
	case ed25519.PublicKey:
		return fromPoint(Ed25519, k)
	case *ecdsa.PublicKey:
		point, err := k.Bytes()
		if err != nil {
			return nil, err
		}
		return fromPoint(Type(k.Params().Name), point)
	case *rsa.PublicKey:
		if bits := k.N.BitLen(); bits < minRSABits || bits > maxRSABits {
			return nil, fmt.Errorf("%w: RSA with %d bits, outside %d to %d", ErrUnsupported, bits, minRSABits, maxRSABits)
		}
		jwk := jsondoc.NewObject(binary("e", big.NewInt(int64(k.E)).Bytes()), jsondoc.TextMember("kty", "RSA"), binary("n", k.N.Bytes()))
		return &Public{Type: RSA, raw: k, jwk: jwk}, nil
	default:
		return nil, fmt.Errorf("%w: %T", ErrUnsupported, raw)
	}
}

// fromPoint reads an Ed25519 key, or a point in either SEC 1 form.
func fromPoint(typ Type, point []byte) (*Public, error) {
	c, known := curves[typ]
	if !known {
		return nil, fmt.Errorf("%w: curve %q", ErrUnsupported, typ)
	}
	if typ == Ed25519 {
		if len(point) != c.size {
			return nil, fmt.Errorf("an Ed25519 key has %d bytes, not %d", c.size, len(point))
		}
		jwk := jsondoc.NewObject(jsondoc.TextMember("crv", string(typ)), jsondoc.TextMember("kty", "OKP"), binary("x", point))
		return &Public{Type: typ, raw: ed25519.PublicKey(point), jwk: jwk}, nil
	}
	raw, point, err := c.parsePoint(point)
	if err != nil {
		return nil, fmt.Errorf("the key is not a point on %s", typ)
	}
	x, y := point[1:1+c.size], point[1+c.size:]
	jwk := jsondoc.NewObject(jsondoc.TextMember("crv", string(typ)), jsondoc.TextMember("kty", "EC"), binary("x", x), binary("y", y))
	return &Public{Type: typ, raw: raw, jwk: jwk}, nil
}

// parsePoint returns an ECDSA key and its uncompressed point.
func (c curve) parsePoint(point []byte) (crypto.PublicKey, []byte, error) {
	if c.nist == nil {
		raw, err := secp256k1.ParsePubKey(point)
		if err != nil {
			return nil, nil, err
		}
		return raw, raw.SerializeUncompressed(), nil
	}
	if x, y := elliptic.UnmarshalCompressed(c.nist, point); x != nil {
		point = c.uncompressed(x.Bytes(), y.Bytes())
	}
	raw, err := ecdsa.ParseUncompressedPublicKey(c.nist, point)
	return raw, point, err
}

// uncompressed joins coordinates of at most c.size bytes, restoring the
// leading zeros that some libraries drop.
func (c curve) uncompressed(x, y []byte) []byte {
	point := make([]byte, 1+2*c.size)
	point[0] = 4
	copy(point[1+c.size-len(x):], x)
	copy(point[len(point)-len(y):], y)
	return point
}

// Crypto returns the key in the type of the library that implements it.
func (k *Public) Crypto() crypto.PublicKey { return k.raw }

// Thumbprint returns the key's RFC 7638 SHA-256 thumbprint in base64url.
func (k *Public) Thumbprint() string {
	sum := sha256.Sum256(k.jwk.JSON())
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// Digest hashes data with the function that goes with an elliptic key's curve.
func (k *Public) Digest(data []byte) []byte {
	h := curves[k.Type].hash.New()
	h.Write(data)
	return h.Sum(nil)
}

// SignatureSize returns the length of an elliptic key's signatures.
func (k *Public) SignatureSize() int { return 2 * curves[k.Type].size }

// Verify checks an Ed25519 signature, or an ECDSA one written as r‖s, over a
// message. RSA keys sign only in a JWS, which names their padding.
func (k *Public) Verify(message, signature []byte) bool {
	if raw, ok := k.raw.(ed25519.PublicKey); ok {
		return ed25519.Verify(raw, message, signature)
	}
	return k.Type != RSA && k.VerifyDigest(k.Digest(message), signature)
}

// VerifyDigest checks an ECDSA signature over a finished digest. It accepts a
// high S, so the bytes of a signature are never unique.
func (k *Public) VerifyDigest(digest, signature []byte) bool {
	if len(signature) != k.SignatureSize() {
		return false
	}
	r, s := signature[:len(signature)/2], signature[len(signature)/2:]
	switch raw := k.raw.(type) {
	case *ecdsa.PublicKey:
		return ecdsa.Verify(raw, digest, new(big.Int).SetBytes(r), new(big.Int).SetBytes(s))
	case *secp256k1.PublicKey:
		var scalarR, scalarS secp256k1.ModNScalar
		overflow := scalarR.SetByteSlice(r) || scalarS.SetByteSlice(s)
		return !overflow && secpecdsa.NewSignature(&scalarR, &scalarS).Verify(digest, raw)
	default:
		return false
	}
}

func binary(name string, value []byte) jsondoc.Member {
	return jsondoc.TextMember(name, base64.RawURLEncoding.EncodeToString(value))
}
