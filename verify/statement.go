package verify

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/internal/jws"
	"github.com/vouchdex/vouchdex/verify/key"
)

// ErrExpired means that a statement is genuine, but not good at this time.
var ErrExpired = errors.New("the statement is outside its time")

// validity is the claims that bound a statement in time.
type validity struct {
	IssuedAt *jwt.NumericDate `json:"iat"`
	Expires  *jwt.NumericDate `json:"exp"`
}

// SignStatement returns a compact JWS of a JSON object, with the claims "iat"
// and "exp" added. Typ goes in the header, and keeps one kind of statement from
// passing for another under the same key.
func SignStatement(claims []byte, k *key.Private, typ string, now time.Time, lifetime time.Duration) (string, error) {
	root, err := parseObject(claims)
	if err != nil {
		return "", fmt.Errorf("signing a statement: %w", err)
	}
	root = root.With("iat", jsondoc.NewInt(now.Unix())).With("exp", jsondoc.NewInt(now.Add(lifetime).Unix()))
	return jws.Sign(root.JSON(), k, typ, "")
}

// CheckStatement returns the claims of a statement of the given type, if a key
// in the JSON Web Key Set signed it and it has not expired. It needs no network.
func CheckStatement(statement string, keySet []byte, typ string, now time.Time) ([]byte, error) {
	signature, claims, err := jws.ParseCompact(statement)
	if err != nil {
		return nil, fmt.Errorf("the statement cannot be read: %w", err)
	}
	if got := signature.Header.Get("typ").Text(); got != typ {
		return nil, fmt.Errorf("the statement's type is %q, not %q", got, typ)
	}
	set, err := key.ParseSet(keySet)
	if err != nil {
		return nil, err
	}
	keys, err := set.Find(signature.KeyID, signature.Algorithm)
	if err != nil {
		return nil, fmt.Errorf("key %q: %w", signature.KeyID, err)
	}
	if !slices.ContainsFunc(keys, func(k *key.Public) bool { return signature.Verify(claims, k) }) {
		return nil, errors.New("no key in the set signed the statement")
	}
	var v validity
	if err := json.Unmarshal(claims, &v); err != nil || v.IssuedAt == nil || v.Expires == nil {
		return nil, errors.New("the statement has no iat and exp")
	}
	if from, to := v.IssuedAt.Time().UTC(), v.Expires.Time().UTC(); from.After(now.Add(clockSkew)) || !now.Before(to) {
		return nil, fmt.Errorf("%w: %s to %s", ErrExpired, from.Format(time.RFC3339), to.Format(time.RFC3339))
	}
	return claims, nil
}
