package key

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/mr-tron/base58"
)

// maxBase58 is above the 182 characters of an uncompressed P-521 point.
// Decoding takes quadratic time, so longer text is not tried.
const maxBase58 = 256

// DecodeMultibase decodes "z" and base58btc. Other text gives nil.
func DecodeMultibase(text string) []byte {
	digits, ok := strings.CutPrefix(text, "z")
	if !ok || len(digits) > maxBase58 {
		return nil
	}
	decoded, err := base58.Decode(digits)
	if err != nil {
		return nil
	}
	return decoded
}

// EncodeMultibase is the inverse of [DecodeMultibase].
func EncodeMultibase(data []byte) string { return "z" + base58.Encode(data) }

// FromMultibase reads a key that a multicodec prefix describes. Older DID
// documents leave the prefix out and give the type elsewhere: that is bare,
// or "" when the prefix is required.
func FromMultibase(text string, bare Type) (*Public, error) {
	data := DecodeMultibase(text)
	if data == nil {
		return nil, errors.New("the key is not in base58btc multibase")
	}
	// A bare Ed25519 key may happen to begin with a prefix; its length tells.
	if bare == Ed25519 && len(data) == curves[Ed25519].size {
		return fromPoint(bare, data)
	}
	for typ, c := range curves {
		if point, ok := bytes.CutPrefix(data, []byte(c.multicodec)); ok {
			return fromPoint(typ, point)
		}
	}
	if bare == "" {
		return nil, fmt.Errorf("%w: multicodec prefix %x", ErrUnsupported, data[:min(2, len(data))])
	}
	return fromPoint(bare, data)
}

// Multibase returns an elliptic key in the form of did:key and of a Multikey.
func (k *Public) Multibase() string {
	data := []byte(curves[k.Type].multicodec)
	if y := DecodeBase64URL(k.jwk.Get("y").Text()); len(y) > 0 {
		data = append(data, 2+y[len(y)-1]&1) // SEC 1 keeps only the parity of y
	}
	return EncodeMultibase(append(data, DecodeBase64URL(k.jwk.Get("x").Text())...))
}
