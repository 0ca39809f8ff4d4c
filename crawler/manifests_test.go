package crawler_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/go-jose/go-jose/v4"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

const didPath = "/.well-known/did.json"

// A signer is the did:web of a host.
type signer struct {
	did string
	key *ecdsa.PrivateKey
}

func newSigner(host string) signer {
	return signer{"did:web:" + host, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
}

func (s signer) document() text {
	return text(fmt.Sprintf(`{"id":%[1]q,"verificationMethod":[{"id":"%[1]s#k","type":"JsonWebKey2020","controller":%[1]q,"publicKeyJwk":%s}],"assertionMethod":["%[1]s#k"]}`,
		s.did, must(jose.JSONWebKey{Key: &s.key.PublicKey}.MarshalJSON())))
}

// sign returns a trust manifest with these members, in the earlier draft's form.
func (s signer) sign(members string) string {
	key := jose.SigningKey{Algorithm: jose.ES256, Key: jose.JSONWebKey{Key: s.key, KeyID: s.did + "#k"}}
	signature := must(must(jose.NewSigner(key, nil)).Sign(must(jsondoc.Parse([]byte("{" + members + "}"))).Canonical()))
	return fmt.Sprintf(`{%s,"signature":%q}`, members, must(signature.DetachedCompactSerialize()))
}

func (s signer) endorse(subject string) text {
	manifest := s.sign(fmt.Sprintf(`"identity":%q,"issuedAt":"2026-07-01T00:00:00Z","subject":{"type":%q,%s}`, s.did, a2aType, subject))
	return catalogOf(entryOf("tides", a2aType, link(origin+cardPath), `"trustManifest":`+manifest))
}

func digestOf(doc string) string { return fmt.Sprintf(`"digest":%q`, catalog.DigestOf([]byte(doc))) }

func TestTrustManifests(t *testing.T) {
	publisher, auditor := newSigner("agent.example"), newSigner("auditor.example")
	for about, test := range map[string]struct {
		list     text
		keys     int
		findings []string
	}{
		"the publisher's": {publisher.endorse(digestOf(card("Tides"))), 1, nil},
		"of another card": {publisher.endorse(digestOf(card("Other"))), 0, []string{"manifest_subject_mismatch"}},
		"of the URL":      {publisher.endorse(link(origin + cardPath)), 0, []string{"manifest_without_digest"}},
		"an auditor's":    {auditor.endorse(digestOf(card("Tides"))), 0, []string{"manifest_third_party"}},
	} {
		m := remembering(t, fetchtest.Hosts{
			"agent.example":   site{cardPath: text(card("Tides")), catalogPath: test.list, didPath: publisher.document()},
			"auditor.example": site{didPath: auditor.document()},
		})
		entry := only(t, m.visit("agent.example")).Entry
		equal(t, about+": keys", len(entry.Identity.Keys()), test.keys)
		equal(t, about+": findings", codes(entry.Findings), test.findings)
		equal(t, about+": read directly", revision(only(t, m.refresh(origin+cardPath)).Entry), revision(entry))
	}
}

func TestAManifestOutlastsAShortOutageOnly(t *testing.T) {
	publisher := newSigner("agent.example")
	list, keys := publisher.endorse(digestOf(card("Tides"))), holding(publisher.document())
	m := remembering(t, fetchtest.Hosts{"agent.example": site{cardPath: text(card("Tides")), catalogPath: list, didPath: keys}, "other.example": site{catalogPath: list}})

	guest := m.visit("other.example")
	equal(t, "from another site's catalog", append(codes(guest.Findings), guest.Observations[0].Entry.Identity.Keys()...), []string{"manifest_third_party"})

	m.visit("agent.example")
	keys.set(status(http.StatusInternalServerError))
	for _, want := range []int{1, 1, 0, 0} {
		m.wait(1)
		equal(t, "keys", len(only(t, m.refresh(origin+cardPath)).Entry.Identity.Keys()), want)
	}
}

func TestADIDIsRememberedOnce(t *testing.T) {
	doc := strings.Replace(string(newSigner("agent.example").document()), "{", `{"service":[{"id":"#a","type":"AgentDescription","serviceEndpoint":"`+origin+`/ad.json"}],`, 1)
	m := remembering(t, fetchtest.Hosts{"agent.example": site{didPath: text(doc), "/ad.json": text(description("Inn", chatInterface))}})
	only(t, m.visit("did:web:agent.example"))
	note := m.notes["did did:web:agent.example"]
	equal(t, "noted", len(note.Value) > len(doc), true)
	equal(t, "noted again", m.visit("did:web:agent.example").Notes, nil)

	// A DID that was proved to have rotated may not come back.
	note.Value = []byte(`{"successor":"did:web:agent.example:next"}`)
	m.notes[note.Key] = note
	equal(t, "after a rotation", summary(m.visit("did:web:agent.example")), []string{"identifier_unresolved", "unusable"})
}
