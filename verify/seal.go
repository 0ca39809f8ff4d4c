package verify

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/did"
	"github.com/vouchdex/vouchdex/verify/internal/jws"
)

// A seal is the signature on an AI Catalog or on a trust manifest.
type seal struct {
	// holder is the object that carries the signature, and speaker the DID
	// that it says it comes from.
	holder  jsondoc.Value
	speaker string
	// isDraft marks the earlier form, a bare JWS, which predates the profile.
	isDraft          bool
	jws, signer, typ string
	payload          jsondoc.Value
	// times is the object with issuedAt and expiresAt.
	times jsondoc.Value
}

func readSeal(holder jsondoc.Value, typ, speaker string) seal {
	signature := holder.Get("signature")
	s := seal{holder: holder, speaker: speaker, typ: typ, isDraft: signature.Kind() == jsondoc.String}
	if s.isDraft {
		s.jws, s.signer, s.times = signature.Text(), speaker, holder
		s.payload = holder.Without("signature")
		return s
	}
	s.jws, s.signer, s.times = signature.Get("jws").Text(), signature.Get("signer").Text(), signature
	s.payload = holder.Without("additionalSignatures").With("signature", signature.Without("jws"))
	return s
}

func (v Verifier) checkSeal(ctx context.Context, s seal, servedFrom string, now time.Time) check {
	signature, attached, err := jws.ParseCompact(s.jws)
	c := newCheck(signature.Algorithm, signature.KeyID)
	if err == nil && len(attached) > 0 {
		err = errors.New("its payload is not detached")
	}
	if err != nil {
		return c.failParse(err)
	}
	if breach := s.breach(signature); breach != "" {
		return c.fail(catalog.SignatureUnsupportedAlg, manifestProfile.Saw("The signature of %q was not checked: %s.", s.signer, breach))
	}
	signer, err := v.documentOfKey(ctx, s.signer)
	if err != nil {
		return c.failLookup(didUnresolved, err)
	}
	method, err := signer.Method(signature.KeyID, did.Assertion)
	if err != nil {
		return c.failLookup(keyNotFound, err)
	}
	if !signature.Verify(s.payload.Canonical(), method.Key) {
		return c.fail(catalog.SignatureInvalid, signatureInvalid.Saw("The signature by key %q does not match.", c.KeyID))
	}
	// The signer is named by a DID, so its key proves that DID wherever the catalog is.
	c.Result, c.Form = catalog.SignatureValid, s.form()
	c.Thumbprint, c.KeyURL, c.KeySource = method.Key.Thumbprint(), signer.URL, sourceOf(signer.URL, servedFrom)
	expires := s.times.Get("expiresAt")
	switch {
	case !method.Authorized:
		return c.fail(catalog.SignatureUntrustedKey, keyNotAuthorized.Saw("%q is not an assertionMethod of an active DID.", c.KeyID))
	case !s.isDraft && (method.Controller != s.signer || !method.AsJWK):
		return c.fail(catalog.SignatureUntrustedKey, manifestProfile.Saw("%q is not a publicKeyJwk that %s controls.", c.KeyID, s.signer))
	case !v.Pins.allowSigner(signer, c.Thumbprint):
		return c.fail(catalog.SignatureUntrustedKey, pinBroken.Saw("%q breaks the pin on %s.", c.KeyID, s.signer))
	case s.signer != s.speaker:
		return c.fail(catalog.SignatureUntrustedKey, signerMismatch.Saw("The object is from %q, but %s signed it.", s.speaker, s.signer))
	case isAfter(s.times.Get("issuedAt"), now.Add(clockSkew)) || expires.Exists() && !isAfter(expires, now):
		return c.fail(catalog.SignatureUntrustedKey,
			signatureExpired.Saw("The signature of %s is good from %q to %q.", s.signer, s.times.Get("issuedAt").Text(), expires.Text()))
	default:
		return c
	}
}

const webProfile = "did-web-v1"

func (s seal) form() string {
	if s.isDraft {
		return "ai-catalog-draft"
	}
	return webProfile
}

// breach says how a signature falls outside its form's rules, if it does.
// Real catalogs in the earlier form use EdDSA and "b64", so it is held to less.
func (s seal) breach(signature jws.Signature) string {
	id, err := did.Parse(s.signer)
	if err != nil || id.Method != did.Web {
		return "its signer is not a did:web"
	}
	if s.isDraft {
		return ""
	}
	_, badTime := time.Parse(time.RFC3339, s.times.Get("issuedAt").Text())
	switch profile := s.times.Get("profile").Text(); {
	case profile != webProfile:
		return fmt.Sprintf("its profile is %q", profile)
	case s.signer != "did:web:"+catalog.Host(id.URL):
		return "its signer has a port, a path or capital letters"
	case signature.Algorithm != "ES256":
		return "its algorithm is not ES256"
	case signature.Header.Get("typ").Text() != s.typ:
		return "its typ is not " + s.typ
	case !strings.HasPrefix(signature.KeyID, s.signer+"#"):
		return "its kid is not the signer and a fragment"
	case signature.Header.First("jku", "jwk", "x5u", "x5c", "b64").Exists():
		return "its header has jku, jwk, x5u, x5c or b64"
	case badTime != nil:
		return "its issuedAt is not an RFC 3339 time"
	default:
		return ""
	}
}
