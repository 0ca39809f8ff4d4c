package verify

import (
	"context"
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

// MaxReportSize is the most that a report may take as a compact JWS. One with a
// receipt takes under 2 KiB.
const MaxReportSize = 8 << 10

// The "typ" headers, which keep one kind of statement from passing for another.
const (
	reportType     = "outcome-report+jwt"
	retractionType = "outcome-retraction+jwt"
	receiptType    = "task-receipt+jwt"
)

// reportAlgorithms are cheap to check. Ed25519 is EdDSA's newer name.
var reportAlgorithms = []string{"EdDSA", "Ed25519", "ES256"}

// A SignedReport is a well-formed report or retraction. Its claims are
// anybody's word until [Verifier.Report] accepts it.
type SignedReport struct {
	// Claims are those of Report or of Retraction, whichever is not nil.
	catalog.Claims
	Report     *catalog.Report
	Retraction *catalog.Retraction
	// Payload is the bytes that were signed. Compare these to tell a replay:
	// anyone can turn one ECDSA signature into another.
	Payload []byte

	signature jws.Signature
}

// ReadReport reads a report or retraction that reached the registry at the
// public URL audience, and checks all that needs no key. It is cheap, and
// fetches nothing. Every error is a [*ReportError].
func ReadReport(compact, audience string, now time.Time) (*SignedReport, error) {
	s, typ, err := readSigned(compact, reportType, retractionType)
	if err != nil {
		return nil, err
	}
	if typ == reportType {
		s.Report, err = readReportClaims(s.Payload)
	} else {
		s.Retraction, err = readRetractionClaims(s.Payload)
	}
	if err != nil {
		return nil, err
	}
	if err := checkDelivery(s.Claims, audience, now); err != nil {
		return nil, err
	}
	return s, nil
}

// readSigned reads a statement of one of the types, as far as they are alike.
// A key or key URL in the header is never used.
func readSigned(compact string, types ...string) (*SignedReport, string, error) {
	if len(compact) > MaxReportSize {
		return nil, "", refuseReport(ReportOversize, "it is longer than %d bytes", MaxReportSize)
	}
	signature, payload, err := jws.ParseCompact(strings.TrimSpace(strings.TrimPrefix(compact, "\uFEFF")))
	if alg := signature.Algorithm; alg != "" && !slices.Contains(reportAlgorithms, alg) {
		return nil, "", refuseReport(ReportBadAlgorithm, "its alg is %q, not EdDSA or ES256", alg)
	}
	if err != nil {
		return nil, "", &ReportError{ReportMalformed, err}
	}
	// RFC 7515 makes typ a media type, whose case and prefix do not matter.
	typ := strings.TrimPrefix(strings.ToLower(signature.Header.Get("typ").Text()), "application/")
	if !slices.Contains(types, typ) {
		return nil, "", refuseReport(ReportBadType, "its typ is %q, not %s", typ, strings.Join(types, " or "))
	}
	s := &SignedReport{Payload: payload, signature: signature}
	if err := decodeClaims(payload, &s.Claims); err != nil {
		return nil, "", err
	}
	if _, err := did.Parse(s.Issuer); err != nil {
		return nil, "", refuseReport(ReportBadClaim, "iss: %w", err)
	}
	if holder, _, _ := strings.Cut(signature.KeyID, "#"); holder != s.Issuer {
		return nil, "", refuseReport(ReportUnauthorizedKey, "its kid %q is not a key of its iss %s", signature.KeyID, s.Issuer)
	}
	return s, typ, nil
}

func decodeClaims[T any](payload []byte, claims *T) error {
	if err := json.Unmarshal(payload, claims); err != nil {
		return refuseReport(ReportMalformed, "its payload cannot be read: %w", err)
	}
	return nil
}

// Report checks that the issuer signed a report or retraction, and returns the
// key that did, in multibase, for [RecheckReport]. A did:key or did:jwk needs no
// fetch. Every error is a [*ReportError].
func (v Verifier) Report(ctx context.Context, s *SignedReport) (signedBy string, err error) {
	k, err := v.issuerKey(ctx, s)
	if err != nil {
		return "", err
	}
	return k.Multibase(), nil
}

// issuerKey returns the issuer's key that signed a statement.
func (v Verifier) issuerKey(ctx context.Context, s *SignedReport) (*key.Public, error) {
	keyID := s.signature.KeyID
	issuer, err := v.documentOfKey(ctx, keyID)
	if err == nil && issuer.Deactivated {
		err = fmt.Errorf("%s: %w", issuer.ID, ErrDeactivated)
	}
	if err != nil {
		return nil, &ReportError{ReportUnresolvedDID, err}
	}
	method, err := issuer.Method(keyID, did.Assertion)
	switch {
	case err != nil:
		return nil, &ReportError{ReportUnauthorizedKey, err}
	case !method.Authorized:
		return nil, refuseReport(ReportUnauthorizedKey, "%q is not listed under assertionMethod", keyID)
	case !v.Pins.allowSigner(issuer, method.Key.Thumbprint()):
		return nil, refuseReport(ReportUnauthorizedKey, "%q breaks the operator's pin on its DID", keyID)
	}
	return method.Key, s.checkSignature(method.Key)
}

func (s *SignedReport) checkSignature(k *key.Public) error {
	if !s.signature.Verify(s.Payload, k) {
		return refuseReport(ReportForged, "the key %q did not sign it", s.signature.KeyID)
	}
	return nil
}

// RecheckReport checks a stored report or retraction offline, as of the time it
// was received, against the key that [Verifier.Report] returned. That a did:web
// or did:wba held that key then is the registry's word; the other DIDs prove it.
func RecheckReport(compact, signedBy, audience string, received time.Time) (*SignedReport, error) {
	s, err := ReadReport(compact, audience, received)
	if err != nil {
		return nil, err
	}
	k, err := key.FromMultibase(signedBy, "")
	switch {
	case err != nil:
		err = refuseReport(ReportUnauthorizedKey, "the stored key cannot be read: %w", err)
	case s.holdsOwnKey():
		_, err = Verifier{}.issuerKey(context.Background(), s)
	default:
		err = s.checkSignature(k)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// holdsOwnKey reports whether the issuer is a did:key or did:jwk.
func (s *SignedReport) holdsOwnKey() bool {
	id, err := did.Parse(s.Issuer)
	return err == nil && id.URL == ""
}
