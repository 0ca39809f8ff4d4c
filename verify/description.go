package verify

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/did"
	"github.com/vouchdex/vouchdex/verify/internal/integrity"
	"github.com/vouchdex/vouchdex/verify/internal/payload"
)

const proofMember = "proof"

// Description checks the proofs of an ANP agent description. ServedFrom is as
// for [Verifier.Card]. An unsigned description is still tied to its DID when
// that DID's document links to it.
func (v Verifier) Description(ctx context.Context, doc []byte, servedFrom string, now time.Time) Proof {
	proof := v.Unsigned(servedFrom, now)
	mayBeLinked := v.Documents != nil && isHTTPS(servedFrom)
	if !mayBeLinked && !mayHold(doc, proofMember) {
		return proof
	}
	root, err := parseSigned(doc, proofMember)
	if err != nil {
		return proof.malformed(err)
	}
	d := description{verifier: v, root: root, subject: subjectOf(root), servedFrom: servedFrom, now: now}
	var checks []check
	for _, p := range limit(integrity.Proofs(root), &proof.findings) {
		checks = append(checks, d.check(ctx, p))
	}
	if len(checks) == 0 && mayBeLinked && d.subject != "" {
		return d.followLink(ctx, proof)
	}
	proof.signsInterface = !term(root, "interfaces").Empty()
	return proof.conclude(checks)
}

// A description holds what the proofs of one description share.
type description struct {
	verifier Verifier
	root     jsondoc.Value
	// subject is the DID that the description gives itself, if any.
	subject    string
	servedFrom string
	now        time.Time
}

// term returns a member under its plain name or either of its JSON-LD spellings.
func term(object jsondoc.Value, name string) jsondoc.Value {
	return object.First(name, "ad:"+name, "@"+name)
}

// subjectOf finds a description's own DID in any of its three shapes.
func subjectOf(root jsondoc.Value) string {
	for _, v := range []jsondoc.Value{term(root, "did"), term(root, "identifier"), term(term(root, "owner"), "id")} {
		if text := strings.TrimSpace(v.Text()); strings.HasPrefix(text, "did:") {
			return text
		}
	}
	return ""
}

// ownURL returns the URL at which a description says that it is served, if it
// gives an absolute one.
func ownURL(root jsondoc.Value) string {
	for _, v := range []jsondoc.Value{root.Get("@id"), term(root, "url")} {
		if url, err := catalog.NormalizeURL(v.Text()); err == nil {
			return url
		}
	}
	return ""
}

func (d description) check(ctx context.Context, p integrity.Proof) check {
	keyID := p.Method(d.subject)
	c := newCheck(p.Suite(), keyID)
	if err := p.Check(); err != nil {
		return c.failProof(signatureUnreadable, err)
	}
	signer, err := d.verifier.documentOfKey(ctx, keyID)
	if err != nil {
		return c.failLookup(didUnresolved, err)
	}
	method, err := signer.Method(keyID, did.Assertion)
	if err != nil {
		return c.failLookup(keyNotFound, err)
	}
	match, err := p.Verify(method.Key)
	if err != nil {
		return c.failProof(signatureInvalid, err)
	}
	signed := payload.Raw.Of(match.Signed)
	c.Form, c.signed, c.uncovered = match.Recipe, signed.Bytes, slices.Concat(match.Uncovered, signed.Uncovered())
	c.Thumbprint, c.KeyURL, c.KeySource = method.Key.Thumbprint(), signer.URL, sourceOf(signer.URL, d.servedFrom)
	if d.verifier.Pins.of(catalog.ANP, catalog.Host(d.servedFrom), signer.ID).vouch(c.Thumbprint, signer) {
		c.KeySource = catalog.KeyPinned
	}
	if objection, objects := d.objection(p, signer, method); objects {
		return c.fail(catalog.SignatureUntrustedKey, objection)
	}
	c.controller = signer
	return c.accept(d.servedFrom)
}

// failProof is fail for an error from package integrity.
func (c check) failProof(otherwise catalog.Rule, err error) check {
	if errors.Is(err, integrity.ErrUnsupported) {
		return c.fail(catalog.SignatureUnsupportedAlg, signatureUnsupported.Saw("The description has an %v.", err))
	}
	return c.fail(catalog.SignatureInvalid, otherwise.Saw("For key %q, %v.", c.KeyID, err))
}

// objection returns the first reason why a good signature does not speak for
// this description in this place.
func (d description) objection(p integrity.Proof, signer *did.Document, method did.VerificationMethod) (catalog.Finding, bool) {
	domains, expires := p.Options.Get("domain").OneOrMany(), p.Options.Get("expires")
	switch {
	case signer.Deactivated:
		return deactivation(signer), true
	case !method.Authorized || !p.Asserts():
		return keyNotAuthorized.Saw("The signature is good, but it is not an assertion by a key that %s lists under assertionMethod.", signer.ID), true
	case d.subject != "" && d.subject != signer.ID:
		return signerMismatch.Saw("The description is of %s, but %s signed it.", d.subject, signer.ID), true
	case d.servedFrom == "":
		return keyUntrusted.Saw("The signature of %s is good, but a file has no place that it could be tied to.", signer.ID), true
	case len(domains) > 0 && !slices.ContainsFunc(domains, d.isOwnHost):
		return domainMismatch.Saw("The proof is for the domain %s, but the description came from %s.",
			p.Options.Get("domain").JSON(), catalog.Host(d.servedFrom)), true
	case len(domains) > 0 && p.Options.Get("challenge").Empty():
		return challengeMissing.Saw("The proof has a domain but no challenge."), true
	case len(domains) == 0 && !d.belongsHere(signer):
		return proofNotBound.Saw("The signature is good, but neither it nor %s ties the description to %s, so this may be a copy.",
			signer.ID, d.servedFrom), true
	case expires.Exists() && !isAfter(expires, d.now):
		return signatureExpired.Saw("The proof expired at %s.", expires.JSON()), true
	default:
		return catalog.Finding{}, false
	}
}

// isOwnHost reports whether a proof's domain, which may have a port or be a
// URL, is the host that served the description.
func (d description) isOwnHost(domain jsondoc.Value) bool {
	url := "https://" + strings.TrimPrefix(domain.Text(), "https://")
	return catalog.Host(url) == catalog.Host(d.servedFrom)
}

// belongsHere reports whether the signer chose the place that served the
// description. One that names no place belongs on its DID's own origin.
func (d description) belongsHere(signer *did.Document) bool {
	if d.isLinkedFrom(signer) {
		return true
	}
	if own := ownURL(d.root); own != "" {
		return samePlace(own, d.servedFrom)
	}
	return sourceOf(signer.URL, d.servedFrom) == catalog.KeySameOrigin
}

func (d description) isLinkedFrom(controller *did.Document) bool {
	return slices.ContainsFunc(controller.Descriptions, func(url string) bool { return samePlace(url, d.servedFrom) })
}

// followLink ties an unsigned description to its DID, if the DID's controller
// accepts the URL. A "did" member alone shows nothing.
func (d description) followLink(ctx context.Context, proof Proof) Proof {
	controller, err := d.verifier.documentOfKey(ctx, d.subject)
	switch {
	case errors.Is(err, ErrUnreachable):
		proof.Unreachable = true
		proof.findings = append(proof.findings, keyUnreachable.Saw("The description's DID could not be checked: %v.", err))
	case err != nil:
		proof.findings = append(proof.findings, didUnresolved.Saw("The description's DID does not resolve: %v.", err))
	case controller.Deactivated:
		proof.findings = append(proof.findings, deactivation(controller))
	case !d.isLinkedFrom(controller):
		proof.findings = append(proof.findings, didNotLinked.Saw("The description claims %s, whose document does not link back to it.", d.subject))
	default:
		proof.controller = controller
	}
	return proof
}

func deactivation(retired *did.Document) catalog.Finding {
	if retired.Successor == "" {
		return didDeactivated.Saw("%s is deactivated.", retired.ID)
	}
	return didDeactivated.Saw("%s is deactivated, and names %q as its successor.", retired.ID, retired.Successor)
}

// isAfter reports whether a value is an RFC 3339 time later than t.
func isAfter(value jsondoc.Value, t time.Time) bool {
	parsed, err := time.Parse(time.RFC3339, value.Text())
	return err == nil && parsed.After(t)
}
