package verify

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify/did"
	"github.com/vouchdex/vouchdex/verify/internal/jws"
	"github.com/vouchdex/vouchdex/verify/key"
)

// An Issuer signs reports, retractions and receipts. Each of its methods fills
// in the statement's Issuer and IssuedAt and, if it is empty, its ID.
type Issuer struct {
	DID string
	// key goes by the id that the DID's document gives it.
	key key.Private
}

// NewIssuer returns the issuer that signs as a DID, or as the key's own did:key
// when that is empty. A #fragment names the key in the DID's document, where
// that is not one that this package published.
func NewIssuer(k *key.Private, as string) (*Issuer, error) {
	if !slices.Contains(reportAlgorithms, k.Algorithm) {
		return nil, fmt.Errorf("a report needs an EdDSA or ES256 key, not %s", k.Algorithm)
	}
	keyID := cmp.Or(as, "did:key:"+k.Public.Multibase())
	id, err := did.OfKey(keyID)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(keyID, "#") {
		keyID = id.KeyID()
	}
	issuer := &Issuer{DID: id.String(), key: *k}
	issuer.key.ID = keyID
	return issuer, nil
}

// SignReport returns a report as a compact JWS.
func (i *Issuer) SignReport(r *catalog.Report, now time.Time) (string, error) {
	return signClaims(i, reportType, r, &r.Claims, now)
}

// SignRetraction returns a retraction as a compact JWS.
func (i *Issuer) SignRetraction(r *catalog.Retraction, now time.Time) (string, error) {
	return signClaims(i, retractionType, r, &r.Claims, now)
}

// SignReceipt returns a receipt as a compact JWS.
func (i *Issuer) SignReceipt(r *catalog.Receipt, now time.Time) (string, error) {
	return signClaims(i, receiptType, r, &r.Claims, now)
}

// signClaims completes the claims that lie within a statement, and signs it.
func signClaims[T any](i *Issuer, typ string, statement *T, claims *catalog.Claims, now time.Time) (string, error) {
	claims.Issuer, claims.IssuedAt, claims.ID = i.DID, float64(now.Unix()), cmp.Or(claims.ID, rand.Text())
	payload, err := json.Marshal(statement)
	if err != nil {
		return "", fmt.Errorf("encoding the claims of %s: %w", typ, err)
	}
	return jws.Sign(payload, &i.key, typ, "")
}
