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

// MarshalText returns text that [PinnedKey.UnmarshalText] reads.
func (k PinnedKey) MarshalText() ([]byte, error) {
	if k.public != nil {
		return k.public.JWK().JSON(), nil
	}
	return []byte(k.thumbprint), nil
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

// of returns the pins for a protocol's entry on a host, with any of the DIDs.
func (pins Pins) of(protocol catalog.Protocol, host string, dids ...string) Pins {
	var applying Pins
	for _, pin := range pins {
		applies := pin.Domain != "" && strings.EqualFold(pin.Domain, host) || pin.DID != "" && slices.Contains(dids, pin.DID)
		if applies && (pin.Protocol == "" || pin.Protocol == protocol) {
			applying = append(applying, pin)
		}
	}
	return applying
}

func (pin Pin) hasKey(thumbprint string) bool {
	return slices.ContainsFunc(pin.Keys, func(k PinnedKey) bool { return k.thumbprint == thumbprint })
}

// vouch reports whether a key is pinned, itself or through the DID document
// that holds it, which may be nil.
func (pins Pins) vouch(thumbprint string, holder *did.Document) bool {
	return slices.ContainsFunc(pins, func(pin Pin) bool {
		return pin.hasKey(thumbprint) || pin.Document != "" && holder != nil && pin.Document == holder.Digest()
	})
}

// brokenPins returns a finding for each way in which an entry, whose identity
// is otherwise settled, breaks a pin.
func (p Proof) brokenPins(entry *catalog.Entry) []catalog.Finding {
	var broken []catalog.Finding
	for _, pin := range p.pins.of(entry.Protocol, entry.Identity.Domain, entry.DID, entry.Identity.DID) {
		if len(pin.Keys) > 0 && (entry.Identity.Level != catalog.LevelPinned || !pin.hasKey(p.signer.Thumbprint)) {
			broken = append(broken, pinBroken.Saw("No key pinned for %s signed the name, description and an endpoint. The signature is %s, by keys %v.",
				pin.subject(), p.verdict, entry.Identity.Keys()))
		}
		switch {
		case pin.Document == "":
		case p.controller == nil:
			broken = append(broken, pinBroken.Saw("The entry is not tied to the pinned document of %s.", pin.DID))
		case p.controller.Digest() != pin.Document:
			broken = append(broken, pinBroken.Saw("The document of %s is now %s, not the pinned %s.", pin.DID, p.controller.Digest(), pin.Document))
		}
		if i := slices.IndexFunc(entry.Endpoints, pin.forbids); i >= 0 {
			broken = append(broken, pinBroken.Saw("The endpoint %q is not among those pinned for %s.", entry.Endpoints[i].URL, pin.subject()))
		}
	}
	return broken
}

func (pin Pin) forbids(endpoint catalog.Endpoint) bool {
	allows := func(pinned string) bool { return pinned == endpoint.URL || samePlace(pinned, endpoint.URL) }
	return len(pin.Endpoints) > 0 && !slices.ContainsFunc(pin.Endpoints, allows)
}

// samePlace reports whether two HTTP URLs differ only in spelling.
func samePlace(a, b string) bool {
	normalA, errA := catalog.NormalizeURL(a)
	normalB, errB := catalog.NormalizeURL(b)
	return errA == nil && errB == nil && catalog.URLID(normalA) == catalog.URLID(normalB)
}
