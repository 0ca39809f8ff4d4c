package crawler

import (
	"context"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol/ard"
)

// checkManifests returns as evidence the signatures with which the publisher,
// on the artifact's own site, bound its digest. Any other is a finding.
func (v *visit) checkManifests(ctx context.Context, f *find, catalogURL string, manifests []ard.Manifest) (evidence []catalog.Evidence, findings []catalog.Finding, unreachable bool) {
	keys := &documents{visit: v, allowPrivate: f.allowPrivate}
	for _, manifest := range manifests {
		trust := keys.verifier(ctx).CatalogEntry(ctx, manifest.Entry, f.artifact, catalogURL, v.now())
		findings, unreachable = append(findings, trust.Findings...), unreachable || trust.Unreachable
		for _, e := range trust.Endorsements {
			switch {
			case e.Result != catalog.SignatureValid:
			case !e.Own || !mayDescribe(catalogURL, f.servedFrom) || !mayDescribe(e.KeyURL, f.servedFrom):
				findings = append(findings, thirdPartyManifest.Saw("%s signed a trust manifest, but does not publish the artifact", e.Signer))
			case !manifest.Digest:
				findings = append(findings, manifestWithoutDigest.Saw("%s signed the artifact's URL, and not its content", e.Signer))
			default:
				evidence = append(evidence, e.Evidence)
			}
		}
	}
	keys.remember(ctx)
	f.Credentialed = f.Credentialed || keys.credentialed
	return evidence, findings, unreachable
}

// checkGuest checks the manifests for an artifact on another site. They are the
// catalog's affair, and leave no mark on the artifact's entry.
func (v *visit) checkGuest(ctx context.Context, s served, entry ard.Entry) {
	f := v.listed[idOfLink(entry.URL)]
	if f == nil || len(entry.Manifests) == 0 || mayDescribe(s.response.URL, f.servedFrom) {
		return
	}
	guest := &find{artifact: f.artifact, servedFrom: f.servedFrom, allowPrivate: s.links().allowPrivate}
	_, findings, _ := v.checkManifests(ctx, guest, s.response.URL, entry.Manifests)
	v.reportAt(s.from.url, findings)
}

func (v *visit) reportAt(source string, findings []catalog.Finding) {
	for _, finding := range findings {
		v.findings.Append(finding.At(source))
	}
}
