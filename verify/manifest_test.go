package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify"
)

const (
	catalogURL   = "https://agent.example/.well-known/ai-catalog.json"
	manifestType = "ai-catalog-trust-manifest+jws"
	catalogEntry = `{"identifier":"urn:air:agent.example:ledger","type":"application/a2a-agent-card+json","version":"2","url":"https://agent.example/card.json"}`
)

func (a agent) detached(payload []byte, header string) string {
	protected, signature := compactJWS(a.key, fmt.Sprintf(`{"alg":%q,"kid":%q,%s}`, a.key.Algorithm, a.did.KeyID(), header), parse(payload).Canonical())
	return quote(protected + ".." + signature)
}

// seal signs an object in the current form. More overrides members of the signature.
func (a agent) seal(holder []byte, typ string, more ...string) []byte {
	signature := fmt.Appendf(nil, `{"signer":%q,"profile":"did-web-v1","issuedAt":"2027-01-01T00:00:00Z"}`, a.did)
	for i := 0; i < len(more); i += 2 {
		signature = with(signature, more[i], quote(more[i+1]))
	}
	jws := a.detached(with(holder, "signature", string(signature)), `"typ":`+quote(typ))
	return with(holder, "signature", string(with(signature, "jws", jws)))
}

func expectTrust(t *testing.T, trust verify.Trust, result catalog.Signature, own bool, finding string) {
	t.Helper()
	if len(trust.Endorsements) != 1 || trust.Endorsements[0].Result != result || trust.Own() != own || strings.Join(codes(trust.Findings), " ") != finding {
		t.Errorf("got %+v, want %s, %t, %q", trust, result, own, finding)
	}
}

func TestTrustManifests(t *testing.T) {
	publisher, www := newAgent("ES256", "did:web:agent.example"), newAgent("EdDSA", "did:web:www.agent.example")
	auditor, nested := newAgent("ES256", "did:web:auditor.example"), newAgent("ES256", "did:web:agent.example:team")
	v := web{}
	for _, a := range []agent{publisher, www, auditor, nested} {
		v[a.did.URL] = a.web[a.did.URL]
	}
	artifact := testdata("card.json")
	subject := with([]byte(catalogEntry), "digest", quote(string(catalog.DigestOf(artifact))))
	from := func(a agent) []byte { return fmt.Appendf(nil, `{"contributor":%q,"subject":%s}`, a.did, subject) }
	listed := func(manifest []byte) []byte {
		return with([]byte(catalogEntry), "trustManifests", "["+string(manifest)+"]")
	}
	draft := func(a agent, members string) []byte {
		manifest := fmt.Appendf(nil, `{"identity":%q%s}`, a.did, members)
		return with([]byte(catalogEntry), "trustManifest", string(with(manifest, "signature", a.detached(manifest, `"b64":true,"crit":["b64"]`))))
	}
	sealed := publisher.seal(from(publisher), manifestType)
	good := listed(sealed)
	inlineSubject := with(without(subject, "url"), "digest", quote(string(catalog.DigestOf(parse(artifact).Canonical()))))
	inline := with(without(listed(publisher.seal(with(from(publisher), "subject", string(inlineSubject)), manifestType)), "url"), "data", string(artifact))
	for name, tc := range map[string]struct {
		entry, artifact []byte
		result          catalog.Signature
		own             bool
		finding         string
	}{
		"by the publisher":     {good, artifact, "valid", true, ""},
		"over inline data":     {inline, nil, "valid", true, ""},
		"a reserved member":    {listed(with(sealed, "additionalSignatures", "[1]")), artifact, "valid", true, ""},
		"by a third party":     {listed(auditor.seal(from(auditor), manifestType)), artifact, "valid", false, ""},
		"the earlier form":     {draft(publisher, `,"issuedAt":"2026-07-01T00:00:00Z","subject":`+string(without(subject, "identifier", "version"))), artifact, "valid", true, ""},
		"as first deployed":    {draft(www, ""), artifact, "partial", false, "manifest_not_bound"},
		"artifact not at hand": {good, nil, "partial", false, "manifest_not_bound"},
		"another artifact":     {good, []byte("{}"), "invalid", false, "manifest_subject_mismatch"},
		"another version":      {with(good, "version", `"3"`), artifact, "invalid", false, "manifest_subject_mismatch"},
		"another entry":        {with(good, "identifier", `"urn:air:agent.example:bank"`), artifact, "invalid", false, "manifest_subject_mismatch"},
		"edited":               {listed(with(sealed, "attestations", "[1]")), artifact, "invalid", false, "signature_invalid"},
		"in another's name":    {listed(auditor.seal(from(publisher), manifestType)), artifact, "untrusted-key", false, "proof_signer_mismatch"},
		"expired":              {listed(publisher.seal(from(publisher), manifestType, "expiresAt", "2027-01-02T00:00:00Z")), artifact, "untrusted-key", false, "signature_expired"},
		"not yet issued":       {listed(publisher.seal(from(publisher), manifestType, "issuedAt", "2028-01-01T00:00:00Z")), artifact, "untrusted-key", false, "signature_expired"},
		"another profile":      {listed(publisher.seal(from(publisher), manifestType, "profile", "other")), artifact, "unsupported-alg", false, "manifest_profile"},
		"a catalog's typ":      {listed(publisher.seal(from(publisher), "ai-catalog+jws")), artifact, "unsupported-alg", false, "manifest_profile"},
		"EdDSA":                {listed(www.seal(from(www), manifestType)), artifact, "unsupported-alg", false, "manifest_profile"},
		"a DID with a path":    {listed(nested.seal(from(nested), manifestType)), artifact, "unsupported-alg", false, "manifest_profile"},
		"a repeated member":    {replace(good, `"contributor"`, `"subject":1,"contributor"`), artifact, "malformed", false, "signature_duplicate_member"},
	} {
		t.Run(name, func(t *testing.T) {
			expectTrust(t, v.verifier().CatalogEntry(t.Context(), tc.entry, tc.artifact, catalogURL, now), tc.result, tc.own, tc.finding)
		})
	}
	if trust := v.verifier().CatalogEntry(t.Context(), listed(from(publisher)), artifact, catalogURL, now); trust.Endorsements != nil {
		t.Errorf("an unsigned manifest gave %+v", trust)
	}
}

func TestCatalogSignature(t *testing.T) {
	host := newAgent("ES256", "did:web:agent.example")
	doc := host.seal([]byte(`{"specVersion":"1.0","host":{"identifier":"did:web:agent.example"},"entries":[`+catalogEntry+`]}`), "ai-catalog+jws")
	check := func(identity, doc []byte) verify.Trust {
		return web{host.did.URL: identity}.verifier().Catalog(t.Context(), doc, catalogURL, now)
	}
	identity := host.web[host.did.URL]
	expectTrust(t, check(identity, doc), "valid", true, "")
	expectTrust(t, check(identity, replace(doc, "ledger", "bank")), "invalid", false, "signature_invalid")
	expectTrust(t, check(without(identity, "assertionMethod"), doc), "untrusted-key", false, "key_not_authorized")
	expectTrust(t, check(replace(identity, `"controller": "did:web:`, `"controller": "did:web:x.`), doc), "untrusted-key", false, "manifest_profile")
	if !check(nil, doc).Unreachable {
		t.Error("a DID host that is down is not reported as unreachable")
	}
}
