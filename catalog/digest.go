package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/go-json-experiment/json"
)

// A Digest is "sha256:" and a hash in hexadecimal.
type Digest string

// DigestOf returns the digest of data.
func DigestOf(data []byte) Digest {
	sum := sha256.Sum256(data)
	return Digest("sha256:" + hex.EncodeToString(sum[:]))
}

// A Body is all that a consumer relies on. Its digest is the entry's revision.
type Body struct {
	Profile
	// Keys are the thumbprints of the keys that signed the profile.
	Keys []string `json:"keys,omitempty"`
}

// Body returns the part of the entry that its revision names.
func (e *Entry) Body() Body {
	return Body{Profile: e.Profile, Keys: e.Identity.Keys()}
}

// Encode returns the bytes that a revision digests. Readers give schemas in
// canonical form, so the order of members in a descriptor does not show here.
func (b Body) Encode() ([]byte, error) {
	data, err := json.Marshal(&b)
	if err != nil {
		return nil, fmt.Errorf("encoding the profile of %q: %w", b.Name, err)
	}
	return data, nil
}
