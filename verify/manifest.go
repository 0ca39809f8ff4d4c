package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// Trust is what the signatures on an AI Catalog, or on one of its entries,
// showed. It says nothing of an entry's description or tags, which lie outside
// a trust manifest.
type Trust struct {
	Endorsements []Endorsement
	Findings     []catalog.Finding
	// Unreachable means that a DID document did not arrive.
	Unreachable bool
}

// An Endorsement is the check of one signature in an AI Catalog. Its Result is
// "valid" when it binds what it is attached to, and "partial" when it is good
// but names no artifact.
type Endorsement struct {
	catalog.Evidence
	// Signer is the DID that claims to have signed.
	Signer string
	// Own means that the signature is valid and is that of the entry's
	// publisher or the catalog's host, not of a third party.
	Own bool
}

// Own reports whether the entry's publisher, or the catalog's host, signed.
func (t Trust) Own() bool {
	return slices.ContainsFunc(t.Endorsements, func(e Endorsement) bool { return e.Own })
}

func (t *Trust) add(c check, signer, owner string) {
	own := c.Result == catalog.SignatureValid && signer == owner
	t.Endorsements = append(t.Endorsements, Endorsement{c.Evidence, catalog.Clip(signer, maxLabel), own})
	t.Findings = append(t.Findings, c.findings...)
	t.Unreachable = t.Unreachable || c.unreachable
}

func malformedTrust(err error) Trust {
	return Trust{
		Endorsements: []Endorsement{{Evidence: catalog.Evidence{Result: catalog.SignatureMalformed}}},
		Findings:     Proof{}.malformed(err).findings,
	}
}

// Catalog checks the root signature of an AI Catalog, which covers all of it
// but none of the artifacts that it links to. ServedFrom is as for [Verifier.Card].
func (v Verifier) Catalog(ctx context.Context, doc []byte, servedFrom string, now time.Time) Trust {
	root, err := parseSigned(doc, "signature")
	if err != nil {
		return malformedTrust(err)
	}
	var trust Trust
	if !root.Get("signature").Empty() {
		host := root.Get("host").Get("identifier").Text()
		s := readSeal(root, "ai-catalog+jws", host)
		trust.add(v.checkSeal(ctx, s, servedFrom, now), s.signer, host)
	}
	return trust
}

// CatalogEntry checks the signed trust manifests of one entry in the AI Catalog
// at servedFrom. Artifact is the body fetched from the entry's URL; it is nil
// for an entry with inline data, or when nothing was fetched.
func (v Verifier) CatalogEntry(ctx context.Context, entry, artifact []byte, servedFrom string, now time.Time) Trust {
	root, err := parseSigned(entry, "trustManifest", "trustManifests")
	if err != nil {
		return malformedTrust(err)
	}
	manifests := append(root.Get("trustManifests").OneOrMany(), root.Get("trustManifest"))
	manifests = slices.DeleteFunc(manifests, func(m jsondoc.Value) bool { return m.Get("signature").Empty() })
	var trust Trust
	for _, manifest := range limit(manifests, &trust.Findings) {
		s := readSeal(manifest, "ai-catalog-trust-manifest+jws", manifest.First("contributor", "identity").Text())
		c := v.checkSeal(ctx, s, servedFrom, now)
		if c.Result.Trusted() {
			c = c.bind(s, root, artifact)
		}
		trust.add(c, s.signer, publisherDID(root.Get("identifier").Text()))
	}
	return trust
}

// publisherDID returns the one DID that speaks for the publisher in an
// identifier. A subdomain's does not.
func publisherDID(identifier string) string {
	parts := strings.SplitN(identifier, ":", 4)
	if len(parts) < 4 || parts[0] != "urn" || parts[1] != "air" && parts[1] != "ai" {
		return ""
	}
	return "did:web:" + strings.ToLower(parts[2])
}

// bind holds a verified manifest's subject to its entry and artifact.
func (c check) bind(s seal, entry jsondoc.Value, artifact []byte) check {
	subject := s.holder.Get("subject")
	digest, url := subject.Get("digest").Text(), subject.Get("url")
	if data := entry.First("data", "inline"); data.Exists() && !entry.Get("url").Exists() {
		artifact = data.Canonical()
	}
	mismatch := func(what string) check {
		return c.fail(catalog.SignatureInvalid, manifestSubject.Saw("%s signed for another %s.", s.signer, what))
	}
	unbound := func(why string) check {
		return c.fail(catalog.SignaturePartial, manifestNotBound.Saw("The signature of %s is good, but not bound to the artifact: %s.", s.signer, why))
	}
	if !subject.Exists() {
		return unbound("it has no subject")
	}
	if member := differingMember(subject, entry, s.isDraft); member != "" {
		return mismatch(member + " than the entry's")
	}
	switch {
	case digest == "" && !url.Exists():
		return unbound("its subject has neither digest nor url")
	case digest != "" && !strings.HasPrefix(digest, "sha256:"):
		return unbound("its digest is not SHA-256")
	case digest != "" && artifact == nil:
		return unbound("the artifact was not fetched")
	case digest != "" && !strings.EqualFold(digest, string(catalog.DigestOf(artifact))):
		return mismatch(fmt.Sprintf("artifact than the one with digest %s", catalog.DigestOf(artifact)))
	case !s.times.Get("issuedAt").Exists():
		return unbound("it has no issuedAt")
	default:
		return c
	}
}

// differingMember names the first member in which a subject is not its entry.
// The earlier draft's subject need not repeat the identifier or the version.
func differingMember(subject, entry jsondoc.Value, isDraft bool) string {
	for _, names := range [][]string{{"identifier"}, {"type", "mediaType"}, {"version"}, {"url"}, {"digest"}} {
		signed, served := subject.First(names...), entry.First(names...)
		var optional bool
		switch names[0] {
		case "url":
			optional = !signed.Exists()
		case "digest":
			optional = !signed.Exists() || !served.Exists()
		default:
			optional = !signed.Exists() && isDraft
		}
		if !optional && signed.Literal() != served.Literal() {
			return names[0]
		}
	}
	return ""
}
