package verify

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify/did"
	"github.com/vouchdex/vouchdex/verify/key"
)

// A Proof is what a descriptor's signatures showed. [Proof.Apply] turns it into
// an entry's identity.
type Proof struct {
	// Signed is the descriptor as it was signed, for its protocol's reader. It
	// is nil unless a key that counts signed it.
	Signed []byte
	// Unreachable means that a key server did not answer, so the verdict may
	// be less than the descriptor deserves.
	Unreachable bool

	servedFrom string
	checkedAt  time.Time
	pins       Pins

	verdict   catalog.Signature
	evidence  []catalog.Evidence
	uncovered []string
	findings  []catalog.Finding
	// signer is the evidence for Signed.
	signer catalog.Evidence
	// controller is the DID that is tied to the descriptor, if one is.
	controller *did.Document
	// signsInterface means that Signed is an ANP description with an
	// interface, whose endpoint may lie in a linked file.
	signsInterface bool
}

// A check is the outcome of one signature.
type check struct {
	catalog.Evidence
	// findings say why the signature does not count.
	findings    []catalog.Finding
	unreachable bool
	// signed and uncovered are set once the signature verifies.
	signed     []byte
	uncovered  []string
	controller *did.Document
}

// fail returns the check with a result that does not count, and its cause.
func (c check) fail(result catalog.Signature, cause catalog.Finding) check {
	c.Result, c.findings = result, []catalog.Finding{cause}
	return c
}

// failLookup is fail for a key that could not be had. The rule is for a lasting cause.
func (c check) failLookup(lasting catalog.Rule, err error) check {
	switch {
	case errors.Is(err, errOffline):
		return c.fail(catalog.SignatureKeyNotFound, keyNotFetched.Saw("The signature was not checked: %v.", err))
	case errors.Is(err, ErrUnreachable):
		c.unreachable = true
		return c.fail(catalog.SignatureKeyNotFound, keyUnreachable.Saw("The signature could not be checked: %v.", err))
	case errors.Is(err, key.ErrUnsupported):
		return c.fail(catalog.SignatureUnsupportedAlg, signatureUnsupported.Saw("The signature cannot be checked: %v.", err))
	default:
		return c.fail(catalog.SignatureKeyNotFound, lasting.Saw("The signature's key was not found: %v.", err))
	}
}

// accept returns a verified check with the result that its key's source earns.
func (c check) accept(servedFrom string) check {
	switch {
	case c.KeySource == catalog.KeyEmbedded:
		return c.fail(catalog.SignatureUntrustedKey,
			keyUntrusted.Saw("The signature is good, but it supplies its own key, so anyone could have made it."))
	case c.KeySource == catalog.KeyOtherOrigin:
		return c.fail(catalog.SignatureUntrustedKey, keyUntrusted.Saw("The signature is good, but its key is at %s and the document came from %s.",
			c.KeyURL, cmp.Or(catalog.Origin(servedFrom), "a file")))
	case len(c.uncovered) > 0:
		c.Result = catalog.SignaturePartial
	default:
		c.Result = catalog.SignatureValid
	}
	return c
}

// maxLabel keeps a stranger's key id or algorithm from swelling an entry.
const maxLabel = 300

func newCheck(algorithm, keyID string) check {
	return check{Evidence: catalog.Evidence{Algorithm: catalog.Clip(algorithm, maxLabel), KeyID: catalog.Clip(keyID, maxLabel)}}
}

// precedence orders results by which speaks for a document. One good signature
// is enough; without one, a forgery is not excused by what lies beside it.
var precedence = []catalog.Signature{
	catalog.SignatureValid, catalog.SignaturePartial, catalog.SignatureInvalid,
	catalog.SignatureUntrustedKey, catalog.SignatureKeyNotFound, catalog.SignatureUnsupportedAlg,
}

// compareChecks puts the better check first. A pinned key outranks a fuller
// signature, so that nothing is shown as pinned that another key signed.
func compareChecks(a, b check) int {
	return cmp.Or(
		trueFirst(isPinned(a.Evidence), isPinned(b.Evidence)),
		cmp.Compare(slices.Index(precedence, a.Result), slices.Index(precedence, b.Result)),
		cmp.Compare(len(b.signed), len(a.signed)),
	)
}

func isPinned(e catalog.Evidence) bool { return e.Result.Trusted() && e.KeySource == catalog.KeyPinned }

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// limit returns the signatures that will be checked.
func limit[T any](signatures []T, findings *[]catalog.Finding) []T {
	if len(signatures) <= maxSignatures {
		return signatures
	}
	*findings = append(*findings, tooManySignatures.Saw("Of %d signatures, only the first %d were checked.", len(signatures), maxSignatures))
	return signatures[:maxSignatures]
}

// malformed returns the proof of a signed document that repeats a member.
func (p Proof) malformed(err error) Proof {
	p.verdict = catalog.SignatureMalformed
	p.findings = append(p.findings, signatureAmbiguous.Saw("The document is signed but has a %v.", err))
	return p
}

// conclude returns the proof with the verdict of the best of its checks.
func (p Proof) conclude(checks []check) Proof {
	if len(checks) == 0 {
		return p
	}
	best := slices.MinFunc(checks, compareChecks)
	p.verdict, p.controller = best.Result, best.controller
	if best.Result.Trusted() {
		p.Signed, p.uncovered, p.signer = best.signed, best.uncovered, best.Evidence
	}
	if best.Result == catalog.SignaturePartial {
		p.findings = append(p.findings, signaturePartial.Saw("The signature leaves out %s.", cmp.Or(strings.Join(best.uncovered, ", "), "too much to list")))
	}
	for _, c := range checks {
		p.evidence = append(p.evidence, c.Evidence)
		p.Unreachable = p.Unreachable || c.unreachable
		for _, finding := range c.findings {
			if best.Result.Trusted() && finding.Severity == catalog.SeverityError {
				finding = signatureStale.Saw("One signature counts, but another does not. %s", finding.Message)
			}
			if !slices.Contains(p.findings, finding) {
				p.findings = append(p.findings, finding)
			}
		}
	}
	return p
}
