package catalog

import (
	"slices"
	"time"
)

// Identity is what the registry proved about who published an entry.
type Identity struct {
	Level Level `json:"level"`
	// Domain is the host that served the descriptor. An import has none.
	Domain    string    `json:"domain"`
	Signature Signature `json:"signature"`
	// DID is the signer, when a proof tied it to this entry.
	DID string `json:"did,omitempty"`
	// Uncovered holds JSON pointers to the served members that a good
	// signature leaves out.
	Uncovered []string `json:"uncovered,omitempty"`
	// Evidence has the result of each signature that the descriptor carries.
	Evidence  []Evidence `json:"evidence,omitempty"`
	CheckedAt time.Time  `json:"checked_at,omitzero"`
}

// Keys returns the sorted thumbprints of the keys that both verified a
// signature and count for the entry.
func (id Identity) Keys() []string {
	var keys []string
	for _, e := range id.Evidence {
		if e.Result.Trusted() {
			keys = append(keys, e.Thumbprint)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Level is how much is known about a publisher.
type Level string

// The levels of identity.
const (
	// LevelNone: imported, read over plain HTTP, badly signed, or breaking a pin.
	LevelNone Level = "none"
	// LevelAttested: a configured upstream registry vouches for the name.
	LevelAttested Level = "attested"
	// LevelDomain: read over HTTPS from the domain.
	LevelDomain Level = "domain"
	// LevelSigned: a key that the domain publishes signed the name, any
	// description and at least one endpoint.
	LevelSigned Level = "signed"
	// LevelPinned: as LevelSigned, by a key that the operator pinned.
	LevelPinned Level = "pinned"
)

// Levels lists every [Level], rising.
var Levels = []Level{LevelNone, LevelAttested, LevelDomain, LevelSigned, LevelPinned}

// Signature is the verdict on a descriptor's signatures.
type Signature string

// The verdicts on a signature.
const (
	SignatureValid          Signature = "valid"
	SignaturePartial        Signature = "partial"
	SignatureInvalid        Signature = "invalid"
	SignatureUntrustedKey   Signature = "untrusted-key"
	SignatureKeyNotFound    Signature = "key-not-found"
	SignatureUnsupportedAlg Signature = "unsupported-alg"
	SignatureUnsigned       Signature = "unsigned"
	SignatureMalformed      Signature = "malformed"
)

// Trusted reports whether the signature verified under a key that counts.
func (s Signature) Trusted() bool { return s == SignatureValid || s == SignaturePartial }

// Evidence is the check of one signature.
type Evidence struct {
	Result    Signature `json:"result"`
	Algorithm string    `json:"algorithm,omitempty"`
	KeyID     string    `json:"key_id,omitempty"`
	// Thumbprint is the key's RFC 7638 SHA-256 thumbprint, in base64url.
	Thumbprint string    `json:"thumbprint,omitempty"`
	KeySource  KeySource `json:"key_source,omitempty"`
	// KeyURL is the key set or DID document that held the key.
	KeyURL string `json:"key_url,omitempty"`
	// Form names the payload form or proof recipe that verified.
	Form string `json:"form,omitempty"`
}

// KeySource is where a key came from, which decides what it proves.
type KeySource string

// The sources of a key. Only the first two prove an identity.
const (
	KeyPinned      KeySource = "pinned"
	KeySameOrigin  KeySource = "same-origin"
	KeyOtherOrigin KeySource = "other-origin"
	KeyEmbedded    KeySource = "embedded"
)
