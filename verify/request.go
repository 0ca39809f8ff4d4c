package verify

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify/did"
	"github.com/vouchdex/vouchdex/verify/internal/httpsig"
	"github.com/vouchdex/vouchdex/verify/key"
)

const (
	// requestLifetime is the longest that ANP lets a signed request stay good.
	requestLifetime = 5 * time.Minute
	// clockSkew is how far ahead of ours a signer's clock may run.
	clockSkew = time.Minute
)

// A Request is the parts of an HTTP request that a DID can sign: Method,
// TargetURI, Header and Body. A server builds TargetURI from its own public
// URL, never from the Host header.
type Request = httpsig.Message

// A Caller is the DID that signed a request. That names it, and grants nothing.
type Caller struct {
	DID, KeyID, Thumbprint string
	// ReplayKey is the same for every copy of the request. The server refuses
	// one that it has seen, with [InvalidNonce], and may forget it after Forget.
	ReplayKey string
	Forget    time.Time
}

// A RequestCode is the "error" of a DIDWba challenge.
type RequestCode string

// The causes for which a signed request is refused.
const (
	InvalidRequest            RequestCode = "invalid_request"
	InvalidTimestamp          RequestCode = "invalid_timestamp"
	InvalidNonce              RequestCode = "invalid_nonce"
	InvalidContentDigest      RequestCode = "invalid_content_digest"
	InvalidDID                RequestCode = "invalid_did"
	InvalidVerificationMethod RequestCode = "invalid_verification_method"
	InvalidSignature          RequestCode = "invalid_signature"
	DIDSuperseded             RequestCode = "did_superseded"
)

// A RequestError is why a signed request was refused. It wraps [ErrUnreachable]
// when the same request may succeed later.
type RequestError struct {
	Code RequestCode
	Err  error
}

func (e *RequestError) Error() string { return e.Err.Error() }
func (e *RequestError) Unwrap() error { return e.Err }

// Status returns the HTTP status that ANP gives the refusal.
func (e *RequestError) Status() int {
	if e.Code == DIDSuperseded {
		return http.StatusConflict
	}
	return http.StatusUnauthorized
}

// Challenge returns the WWW-Authenticate header. It holds no stranger's text.
func (e *RequestError) Challenge() string { return fmt.Sprintf("DIDWba error=%q", e.Code) }

func refuse(code RequestCode, format string, args ...any) error {
	return &RequestError{code, fmt.Errorf(format, args...)}
}

// IsSigned reports whether a request tries to authenticate with a DID, so that
// [Verifier.Request] should judge it.
func IsSigned(header http.Header) bool {
	return header.Get("Signature-Input") != "" || header.Get("Signature") != "" || hasOldHeader(header)
}

func hasOldHeader(header http.Header) bool {
	scheme, _, _ := strings.Cut(header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "DIDWba")
}

// Request checks the RFC 9421 signature on a request. Every error is a
// [*RequestError]. Whatever needs no fetch is checked first.
func (v Verifier) Request(ctx context.Context, r Request, now time.Time) (Caller, error) {
	signature, err := didSignature(r)
	if err != nil {
		return Caller{}, err
	}
	forget, err := checkTimes(signature, now)
	if err != nil {
		return Caller{}, err
	}
	if err := checkCoverage(r, signature); err != nil {
		return Caller{}, err
	}
	base, err := r.Base(signature)
	if err != nil {
		return Caller{}, &RequestError{InvalidRequest, err}
	}
	keyID, _ := httpsig.Param[string](signature, "keyid")
	signer, k, err := v.authenticationKey(ctx, keyID)
	if err != nil {
		return Caller{}, err
	}
	if !k.Verify(base, signature.Value) {
		return Caller{}, refuse(InvalidSignature, "the signature does not match %s %s", r.Method, r.TargetURI)
	}
	// Anyone can turn one ECDSA signature into another, so a copy is told by
	// its nonce or, lacking that, by what it signs.
	once := base
	if nonce, _ := httpsig.Param[string](signature, "nonce"); nonce != "" {
		once = []byte(keyID + "\n" + nonce)
	}
	return Caller{DID: signer, KeyID: keyID, Thumbprint: k.Thumbprint(), ReplayKey: string(catalog.DigestOf(once)), Forget: forget}, nil
}

// didSignature returns the one signature by a DID; a proxy may have added its
// own. With two, stripping the first would make a replay look new.
func didSignature(r Request) (httpsig.Signature, error) {
	signatures, err := r.Signatures()
	if err != nil {
		return httpsig.Signature{}, &RequestError{InvalidRequest, err}
	}
	signatures = slices.DeleteFunc(signatures, func(s httpsig.Signature) bool {
		keyID, _ := httpsig.Param[string](s, "keyid")
		return !strings.HasPrefix(keyID, "did:")
	})
	switch {
	case len(signatures) == 1:
		return signatures[0], nil
	case len(signatures) == 0 && hasOldHeader(r.Header):
		return httpsig.Signature{}, refuse(InvalidRequest, "the DIDWba Authorization header covers neither path nor body: sign the request by RFC 9421")
	default:
		return httpsig.Signature{}, refuse(InvalidRequest, "the request needs one signature whose keyid is a DID, and has %d", len(signatures))
	}
}

// checkTimes returns the last moment at which the signature could be accepted.
func checkTimes(s httpsig.Signature, now time.Time) (time.Time, error) {
	created, ok := httpsig.Param[int64](s, "created")
	if !ok {
		return time.Time{}, refuse(InvalidRequest, "the signature has no created time")
	}
	start := time.Unix(created, 0)
	end := start.Add(requestLifetime)
	if expires, ok := httpsig.Param[int64](s, "expires"); ok && expires < end.Unix() {
		end = time.Unix(expires, 0)
	}
	if start.After(now.Add(clockSkew)) || !now.Before(end) {
		return time.Time{}, refuse(InvalidTimestamp, "the signature is good from %d to %d, and it is now %d", created, end.Unix(), now.Unix())
	}
	return end, nil
}

func checkCoverage(r Request, s httpsig.Signature) error {
	coversBody := s.Covers(httpsig.ContentDigest)
	if !s.Covers(httpsig.Method) || !s.Covers(httpsig.TargetURI) || len(r.Body) > 0 && !coversBody {
		return refuse(InvalidRequest, "the signature must cover @method, @target-uri and, with a body, content-digest")
	}
	if !coversBody {
		return nil
	}
	if err := r.CheckDigest(); err != nil {
		return &RequestError{InvalidContentDigest, err}
	}
	return nil
}

// authenticationKey returns the DID and the key that a key id names.
func (v Verifier) authenticationKey(ctx context.Context, keyID string) (string, *key.Public, error) {
	signer, err := v.documentOfKey(ctx, keyID)
	switch {
	case err != nil:
		return "", nil, &RequestError{InvalidDID, err}
	case signer.Deactivated && signer.Successor != "":
		return "", nil, refuse(DIDSuperseded, "%s has rotated to %q", signer.ID, signer.Successor)
	case signer.Deactivated:
		return "", nil, &RequestError{InvalidDID, ErrDeactivated}
	}
	method, err := signer.Method(keyID, did.Authentication)
	switch {
	case err != nil:
		return "", nil, &RequestError{InvalidVerificationMethod, err}
	case !method.Authorized:
		return "", nil, refuse(InvalidVerificationMethod, "%q is not listed under authentication", keyID)
	case !v.Pins.allowSigner(signer, method.Key.Thumbprint()):
		return "", nil, refuse(InvalidVerificationMethod, "%q breaks the operator's pin on its DID", keyID)
	}
	return signer.ID, method.Key, nil
}

// SignRequest adds an RFC 9421 signature to the request's headers. KeyID is the
// DID and the fragment under which its document lists the key.
func SignRequest(r Request, k *key.Private, keyID string, now time.Time) error {
	if r.Header == nil {
		return errors.New("the request has no header map to sign into")
	}
	return r.Sign(httpsig.Params{Created: now.Unix(), Expires: now.Add(requestLifetime).Unix(), Nonce: rand.Text(), KeyID: keyID}, k.Sign)
}
