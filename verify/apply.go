package verify

import (
	"fmt"
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
)

// Apply gives an entry its identity, marks the endpoints and authentication
// that were signed, puts signed endpoints first and appends the findings.
// Signed is the protocol reader's profile of [Proof.Signed], or the zero
// profile when that is nil. The entry must already have all its endpoints.
func (p Proof) Apply(entry *catalog.Entry, signed catalog.Profile) {
	if p.Signed == nil {
		signed = catalog.Profile{}
	}
	markEndpoints(entry.Endpoints, signed.Endpoints)
	markAuthentication(entry, signed.Authentication)
	entry.Identity = catalog.Identity{
		Level: catalog.LevelDomain, Domain: catalog.Host(p.servedFrom), Signature: p.verdict,
		Uncovered: p.uncovered, Evidence: p.evidence, CheckedAt: p.checkedAt,
	}
	if p.controller != nil {
		entry.Identity.DID = p.controller.ID
	}
	entry.Findings = append(entry.Findings, p.findings...)

	if p.Signed != nil {
		switch missing := p.unsignedEssential(entry, signed); {
		case missing != "":
			entry.Findings = append(entry.Findings, signatureShallow.Saw("The signature is good, but does not cover %s.", missing))
		case isPinned(p.signer):
			entry.Identity.Level = catalog.LevelPinned
		default:
			entry.Identity.Level = catalog.LevelSigned
		}
	}
	broken := p.brokenPins(entry)
	entry.Findings = append(entry.Findings, broken...)
	forged := p.verdict == catalog.SignatureInvalid || p.verdict == catalog.SignatureMalformed
	if forged || len(broken) > 0 || !isHTTPS(p.servedFrom) {
		entry.Identity.Level = catalog.LevelNone
	}
}

// unsignedEssential names what the signature lacks for the level "signed".
func (p Proof) unsignedEssential(entry *catalog.Entry, signed catalog.Profile) string {
	switch {
	case signed.Name == "" || signed.Name != entry.Name:
		return "the name"
	case signed.Description != entry.Description:
		return "the description"
	case !p.signsInterface && (len(entry.Endpoints) == 0 || !entry.Endpoints[0].Signed):
		return "any endpoint or interface"
	default:
		return ""
	}
}

func markEndpoints(served, signed []catalog.Endpoint) {
	claim := func(e catalog.Endpoint) catalog.Endpoint {
		e.Signed, e.Foreign = false, false
		return e
	}
	covered := make(map[catalog.Endpoint]bool, len(signed))
	for _, e := range signed {
		covered[claim(e)] = true
	}
	for i, e := range served {
		served[i].Signed = covered[claim(e)]
	}
	slices.SortStableFunc(served, func(a, b catalog.Endpoint) int { return trueFirst(a.Signed, b.Signed) })
}

func markAuthentication(entry *catalog.Entry, signed []catalog.Authentication) {
	claim := func(a catalog.Authentication) string {
		a.Signed = false
		// Signers may write a map of scopes or flows in another order than the server.
		a.URLs, a.Scopes = slices.Sorted(slices.Values(a.URLs)), slices.Sorted(slices.Values(a.Scopes))
		return fmt.Sprintf("%#v", a)
	}
	covered := make(map[string]bool, len(signed))
	for _, a := range signed {
		// A requirement can be deleted from a card without breaking most
		// signatures, so "not required" is never a signed fact there.
		covered[claim(a)] = a.Required || entry.Protocol != catalog.A2A
	}
	for i, a := range entry.Authentication {
		entry.Authentication[i].Signed = len(covered) > 0 && covered[claim(a)]
	}
}
