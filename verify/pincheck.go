package verify

import (
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify/did"
)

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

// allowSigner reports whether a DID's document and key keep every pin on it.
func (pins Pins) allowSigner(signer *did.Document, thumbprint string) bool {
	return !slices.ContainsFunc(pins, func(pin Pin) bool {
		return pin.DID == signer.ID && (len(pin.Keys) > 0 && !pin.hasKey(thumbprint) || pin.Document != "" && pin.Document != signer.Digest())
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
