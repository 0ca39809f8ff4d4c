package did

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/internal/integrity"
	"github.com/vouchdex/vouchdex/verify/key"
)

// maxOwnProofs is more than any signer writes; each costs a pass over the document.
const maxOwnProofs = 4

func (d *Document) proofs() []integrity.Proof {
	proofs := integrity.Proofs(d.root)
	return proofs[:min(len(proofs), maxOwnProofs)]
}

// checkBinding holds an active document to the fingerprint in its DID.
func (d *Document) checkBinding() error {
	f, bound := d.did.fingerprint()
	proofs := d.proofs()
	if !bound {
		// Such a DID rests on TLS alone, so its proof is noted but not needed.
		for _, proof := range proofs {
			if method, err := d.Method(proof.Method(d.ID), Assertion); err == nil {
				match, _ := proof.Verify(method.Key)
				d.Recipe = cmp.Or(d.Recipe, match.Recipe)
			}
		}
		return nil
	}
	if len(proofs) == 0 && f.keyType == key.Ed25519 {
		return ErrProofRequired
	}
	if !d.lists(f, Authentication) {
		return fmt.Errorf("%w: no key under authentication has the thumbprint %s", ErrFingerprint, f.thumbprint)
	}
	if len(proofs) == 0 {
		return nil
	}
	proof, method, found := d.bindingProof(f)
	if !found {
		return fmt.Errorf("%w: another key made the document's proof", ErrFingerprint)
	}
	match, err := proof.Verify(method.Key)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrBadProof, err)
	}
	if f.keyType == key.Ed25519 && (proof.Suite() != "eddsa-jcs-2022" || !proof.Asserts() || !method.Authorized) {
		return fmt.Errorf("%w: an eddsa-jcs-2022 assertion, by a key under assertionMethod", ErrProofRequired)
	}
	d.Recipe = match.Recipe
	return nil
}

// lists reports whether a relationship holds the key that a fingerprint names.
func (d *Document) lists(f fingerprint, relationship Relationship) bool {
	return slices.ContainsFunc(d.root.Get(string(relationship)).OneOrMany(), func(item jsondoc.Value) bool {
		method, err := d.Method(d.itemID(item), relationship)
		return err == nil && method.Authorized && f.names(method.Key)
	})
}

// bindingProof returns the proof that claims to be by the fingerprint's key.
func (d *Document) bindingProof(f fingerprint) (integrity.Proof, VerificationMethod, bool) {
	for _, proof := range d.proofs() {
		if method, err := d.Method(proof.Method(d.ID), Assertion); err == nil && f.names(method.Key) {
			return proof, method, true
		}
	}
	return integrity.Proof{}, VerificationMethod{}, false
}

// Assurance is how a rotation from one DID to the next was proved.
type Assurance string

// The assurances, falling.
const (
	// Verified: the old DID's own key signed the succession.
	Verified Assurance = "verified"
	// RecoveryVerified: a key that the old DID authorised while it was active did.
	RecoveryVerified Assurance = "recovery_verified"
	// ProviderAsserted: unsigned, but the same host serves a whole chain that
	// ends in a valid DID.
	ProviderAsserted Assurance = "provider_asserted"
	// Unverified: nothing that counts stands behind it.
	Unverified Assurance = "unverified"
)

// CarriesHistory reports whether the successor may inherit the old DID's
// reputation. Whoever takes over a host could assert the other kinds.
func (a Assurance) CarriesHistory() bool { return a == Verified || a == RecoveryVerified }

// ErrSuccessor means that a deactivated document names a DID that cannot succeed it.
var ErrSuccessor = errors.New("the successor must be a did:wba that differs only in its fingerprint")

// Succession checks a deactivated document's claim that [Document.Successor]
// took over. Earlier is a copy that was trusted while the DID was active, or
// nil. Only the whole chain can show [ProviderAsserted], so an unsigned claim
// is [Unverified] here.
func (d *Document) Succession(earlier *Document) (Assurance, error) {
	successor, err := Parse(d.Successor)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrSuccessor, err)
	}
	own, bound := d.did.fingerprint()
	if next, _ := successor.fingerprint(); !bound || next.stem != own.stem {
		return "", fmt.Errorf("%w, not %s", ErrSuccessor, successor)
	}
	if proof, method, found := d.bindingProof(own); found {
		return assure(Verified, proof, method)
	}
	if earlier != nil {
		for _, proof := range d.proofs() {
			if method, err := earlier.Method(proof.Method(d.ID), Assertion); err == nil && method.Authorized {
				return assure(RecoveryVerified, proof, method)
			}
		}
	}
	return Unverified, nil
}

func assure(assurance Assurance, proof integrity.Proof, method VerificationMethod) (Assurance, error) {
	if _, err := proof.Verify(method.Key); err != nil {
		return "", fmt.Errorf("%w: %w", ErrBadProof, err)
	}
	if !proof.Asserts() {
		return "", fmt.Errorf("%w: its purpose is not %s", ErrBadProof, Assertion)
	}
	return assurance, nil
}

// HasProof reports whether the document carries a proof, good or not.
func (d *Document) HasProof() bool { return len(d.proofs()) > 0 }
