package verify

import "github.com/vouchdex/vouchdex/catalog"

func rule(code string, severity catalog.Severity, fix string) catalog.Rule {
	return catalog.Rule{Code: code, Severity: severity, Fix: fix}
}

const (
	isError   = catalog.SeverityError
	isWarning = catalog.SeverityWarning
	isInfo    = catalog.SeverityInfo
)

// Findings on any signature.
var (
	signatureInvalid = rule("signature_invalid", isError,
		"Sign the document again after every change, and serve exactly what was signed. `registry sign` does the signing.")
	signatureUnreadable = rule("signature_unreadable", isError,
		"Write the signature as its protocol specifies, or let `registry sign` write it.")
	signatureAmbiguous = rule("signature_duplicate_member", isError,
		"Remove the repeated member and sign again: parsers disagree on which of the two counts.")
	signatureStale = rule("signature_stale", isWarning,
		"Remove the signatures that no longer verify; a client that stops at the first will refuse the document.")
	signatureUnsupported = rule("signature_unsupported", isWarning,
		"Sign with EdDSA or ES256, over JSON canonicalised by RFC 8785. A third party cannot check none or HS256.")
	signaturePartial = rule("signature_partial", isWarning,
		"Sign the document as it is served, with `registry sign`, or remove the members that the signer leaves out.")
	signatureShallow = rule("signature_misses_essentials", isWarning,
		"Have the signature cover the name, the description and at least one endpoint or interface.")
	signatureExpired  = rule("signature_expired", isWarning, "Sign again, with times that include the present.")
	tooManyFailures   = rule("too_many_bad_signatures", isWarning, "Remove the signatures that no longer verify.")
	tooManySignatures = rule("too_many_signatures", isWarning, "Remove the signatures of retired keys.")
)

// Findings on keys and DIDs.
var (
	keyNotFound = rule("key_not_found", isWarning,
		"Publish the public key under the id that the signature names, or sign again with a key that is published.")
	keyUnreachable = rule("key_unreachable", isWarning,
		"Check that the key set or DID document can be fetched over HTTPS without credentials. It will be tried again.")
	keyNotFetched = rule("key_not_fetched", isInfo,
		"Submit the URL at which the document is served, so that its signature can be checked.")
	keyUntrusted = rule("key_untrusted", isWarning,
		"Serve the document, and the key set or DID document with its key, over HTTPS from one origin.")
	keyNotAuthorized = rule("key_not_authorized", isWarning,
		"List the key under assertionMethod in the DID document, and sign with that proofPurpose.")
	didUnresolved = rule("did_unresolved", isWarning,
		"Serve a valid DID document, whose id is exactly the DID, at the URL that the DID maps to.")
	didDeactivated = rule("did_deactivated", isWarning, "Name the DID that is active now, and sign with its key.")
	didNotLinked   = rule("did_not_linked", isInfo,
		"Sign the description, or list its URL in the DID document as a service of type AgentDescription.")
)

// Findings on the proof of an ANP description.
var (
	signerMismatch   = rule("proof_signer_mismatch", isWarning, "Sign with a key of the DID that the document names as its own.")
	domainMismatch   = rule("proof_domain_mismatch", isWarning, "Serve the description from the proof's domain, or sign it again for this one.")
	challengeMissing = rule("proof_challenge_missing", isWarning, "Give the proof a challenge beside its domain, as ANP-07 requires.")
	proofNotBound    = rule("proof_not_bound", isWarning,
		"Put the URL that serves the description in its url member and sign again, or list that URL as an AgentDescription service of the DID.")
)

// Findings on an AI Catalog.
var (
	manifestProfile = rule("manifest_profile", isWarning,
		"Follow the did-web-v1 profile: a root did:web signer, and ES256 by one of its assertionMethod keys, with no key in the header.")
	manifestNotBound = rule("manifest_not_bound", isWarning,
		"Give the trust manifest a subject with the entry's identifier and type and the artifact's digest, and its time of issue.")
	manifestSubject = rule("manifest_subject_mismatch", isError, "Sign a new trust manifest whenever the entry or its artifact changes.")
)

var pinBroken = rule(CodePinBroken, isError,
	"If the change is expected, the registry's operator updates the pin; if not, the publisher's host may have been taken over.")

// CodePinBroken is the code of the finding on an entry that breaks a pin.
const CodePinBroken = "pin_broken"
