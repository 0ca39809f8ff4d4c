package verify

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/did"
	"github.com/vouchdex/vouchdex/verify/key"
)

// Pins are what the operator knows about publishers from outside the network.
// An entry must keep every pin that applies to it, or its level is "none".
type Pins []Pin

// A Pin holds the entries of one domain or one DID to keys, a DID document or
// endpoints.
type Pin struct {
	// Domain applies the pin to entries served from exactly this host.
	Domain string `yaml:"domain,omitempty"`
	// DID applies the pin to entries that claim this DID or are signed by it.
	DID string `yaml:"did,omitempty"`
	// Protocol narrows the pin, for a host that also serves formats that
	// cannot be signed.
	Protocol catalog.Protocol `yaml:"protocol,omitempty"`

	// Keys are the only keys that count; one of them must sign.
	Keys []PinnedKey `yaml:"keys,omitempty"`
	// Document is the digest of the DID's document in the form of RFC 8785.
	// The keys in that document count as pinned.
	Document catalog.Digest `yaml:"document,omitempty"`
	// Endpoints are the only endpoints that an entry may list.
	Endpoints []string `yaml:"endpoints,omitempty"`
}

// A PinnedKey is an RFC 7638 thumbprint, or a whole public JWK. With the JWK, a
// card verifies even where its publisher serves no key set.
type PinnedKey struct {
	thumbprint string
	public     *key.Public
}

var (
	thumbprintText = regexp.MustCompile(`^[A-Za-z0-9_-]{43}$`)
	digestText     = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
)

// UnmarshalText reads a thumbprint, or a JWK in JSON.
func (k *PinnedKey) UnmarshalText(text []byte) error {
	if thumbprintText.Match(text) {
		*k = PinnedKey{thumbprint: string(text)}
		return nil
	}
	jwk, err := jsondoc.Parse(text)
	if err != nil || jwk.Kind() != jsondoc.Object {
		return errors.New("a pinned key is a SHA-256 thumbprint of 43 base64url characters, or a public JWK")
	}
	public, err := key.FromJWK(jwk)
	if err != nil {
		return fmt.Errorf("pinned key: %w", err)
	}
	*k = PinnedKey{thumbprint: public.Thumbprint(), public: public}
	return nil
}

// MarshalText returns text that [PinnedKey.UnmarshalText] reads. The registry
// tells by it whether the pins have changed.
func (k PinnedKey) MarshalText() ([]byte, error) {
	if k.public != nil {
		return k.public.JWK().JSON(), nil
	}
	return []byte(k.thumbprint), nil
}

// UnmarshalYAML also lets a JWK be written as a mapping.
func (k *PinnedKey) UnmarshalYAML(decode func(any) error) error {
	var value any
	if err := decode(&value); err != nil {
		return err
	}
	if text, ok := value.(string); ok {
		return k.UnmarshalText([]byte(text))
	}
	jwk, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("pinned key: %w", err)
	}
	return k.UnmarshalText(jwk)
}

// Validate returns an error that names the first pin that cannot work.
func (pins Pins) Validate() error {
	for i, pin := range pins {
		if err := pin.validate(); err != nil {
			return fmt.Errorf("pin %d (%s): %w", i+1, pin.subject(), err)
		}
	}
	return nil
}

func (pin Pin) validate() error {
	switch {
	case (pin.Domain == "") == (pin.DID == ""):
		return errors.New("give exactly one of domain and did")
	case len(pin.Keys) == 0 && pin.Document == "" && len(pin.Endpoints) == 0:
		return errors.New("it pins nothing: give keys, document or endpoints")
	case pin.Protocol != "" && !slices.Contains(catalog.Protocols, pin.Protocol):
		return fmt.Errorf("protocol %q is not one of %v", pin.Protocol, catalog.Protocols)
	case pin.Document != "" && (pin.DID == "" || !digestText.MatchString(string(pin.Document))):
		return errors.New(`document goes with did, and is "sha256:" and 64 lower-case hexadecimal digits`)
	case slices.Contains(pin.Keys, PinnedKey{}) || slices.Contains(pin.Endpoints, ""):
		return errors.New("it has an empty key or endpoint")
	case pin.DID != "":
		_, err := did.Parse(pin.DID)
		return err
	}
	// Pins are matched against every entry, so their spelling is settled here.
	host, err := catalog.NormalizeHost(pin.Domain)
	if err == nil && !strings.EqualFold(host, pin.Domain) {
		return fmt.Errorf("write the domain as %s", host)
	}
	return err
}

func (pin Pin) subject() string { return pin.Domain + pin.DID }
