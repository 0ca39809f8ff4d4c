package verify_test

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
	"github.com/vouchdex/vouchdex/internal/protocol/a2a"
	"github.com/vouchdex/vouchdex/internal/protocol/anp"
	"github.com/vouchdex/vouchdex/verify"
	"github.com/vouchdex/vouchdex/verify/did"
	"github.com/vouchdex/vouchdex/verify/key"
)

const (
	cardURL        = "https://agent.example/.well-known/agent-card.json"
	keySetURL      = "https://agent.example/.well-known/jwks.json"
	descriptionURL = "https://agent.example/hotel/ad.json"
)

var now = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

// A web holds documents by URL. A nil body is a server that does not answer.
type web map[string][]byte

func (w web) Get(_ context.Context, url string) ([]byte, error) {
	switch body, ok := w[url]; {
	case !ok:
		return nil, verify.ErrNotFound
	case body == nil:
		return nil, errors.New("connection timed out")
	default:
		return body, nil
	}
}

func (w web) verifier() verify.Verifier { return verify.Verifier{Documents: w} }

// must is for set-up that cannot fail unless the test is wrong.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func testdata(name string) []byte { return must(os.ReadFile("testdata/" + name)) }

func parse[T string | []byte](doc T) jsondoc.Value { return must(jsondoc.Parse([]byte(doc))) }

func decode[T any](data []byte) T {
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		panic(err)
	}
	return value
}

func b64[T string | []byte](data T) string { return base64.RawURLEncoding.EncodeToString([]byte(data)) }

// with returns a document with a top-level member set to JSON text.
func with(doc []byte, name, value string) []byte { return parse(doc).With(name, parse(value)).JSON() }

func without(doc []byte, names ...string) []byte { return parse(doc).Without(names...).JSON() }

func replace(doc []byte, old, replacement string) []byte {
	if !strings.Contains(string(doc), old) {
		panic("the document has no " + old)
	}
	return []byte(strings.ReplaceAll(string(doc), old, replacement))
}

func quote(text string) string { return string(jsondoc.NewString(text).JSON()) }

func newKey(algorithm string) *key.Private { return must(verify.GenerateKey(algorithm)) }

// compactJWS signs under any header, which the package's own signer would not.
func compactJWS(k *key.Private, header string, payload []byte) (protected, signature string) {
	return b64(header), b64(must(k.Sign([]byte(b64(header) + "." + b64(payload)))))
}

// signRaw returns a card with one more signature, over all of it.
func signRaw(card []byte, k *key.Private, header string) []byte {
	root := parse(card)
	protected, signature := compactJWS(k, header, root.Without("signatures").Canonical())
	added := jsondoc.NewObject(jsondoc.TextMember("protected", protected), jsondoc.TextMember("signature", signature))
	return root.With("signatures", jsondoc.NewArray(append(root.Get("signatures").Items(), added)...)).JSON()
}

// cardEntry and descriptionEntry take a document down the crawler's path.
func cardEntry(v verify.Verifier, doc []byte, servedFrom string) catalog.Entry {
	return entryOf(a2a.Reader, doc, servedFrom, v.Card(context.Background(), doc, servedFrom, now))
}

func descriptionEntry(v verify.Verifier, doc []byte, servedFrom string) catalog.Entry {
	return entryOf(anp.Reader, doc, servedFrom, v.Description(context.Background(), doc, servedFrom, now))
}

func entryOf(reader protocol.Reader, doc []byte, servedFrom string, proof verify.Proof) catalog.Entry {
	entry := catalog.Entry{Protocol: reader.Protocol, Profile: profileOf(reader, doc, servedFrom)}
	proof.Apply(&entry, profileOf(reader, proof.Signed, servedFrom))
	return entry
}

func profileOf(reader protocol.Reader, doc []byte, servedFrom string) catalog.Profile {
	root, err := jsondoc.ParseAmbiguous(doc)
	if err != nil {
		return catalog.Profile{}
	}
	return reader.Read(root, servedFrom).Profile
}

func codes(findings []catalog.Finding) []string {
	var all []string
	for _, finding := range findings {
		all = append(all, finding.Code)
	}
	return all
}

// expect checks an entry's level and verdict, and that it has exactly these findings.
func expect(t *testing.T, entry catalog.Entry, level catalog.Level, verdict catalog.Signature, findings ...string) {
	t.Helper()
	if id := entry.Identity; id.Level != level || id.Signature != verdict || !slices.Equal(codes(entry.Findings), findings) {
		t.Errorf("got %s, %s, %+v\nwant %s, %s, %v", id.Level, id.Signature, entry.Findings, level, verdict, findings)
	}
}

func expectError(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got the error %v, want one that says %q", err, cause)
	}
}

// An agent is an ANP publisher with its DID document on the web.
type agent struct {
	key    *key.Private
	did    did.DID
	signed []byte
	web    web
}

// newAgent signs the sample description as a DID, or as a new e1_ DID for "".
func newAgent(algorithm, id string) agent {
	k, doc := newKey(algorithm), testdata("description.json")
	options := verify.DescriptionOptions{URL: descriptionURL, DID: id, Now: now}
	publication := must(options.Publication(doc, k))
	a := agent{key: k, did: publication.DID, signed: must(verify.SignDescription(doc, k, options)), web: web{}}
	if a.did.URL != "" {
		a.web[a.did.URL] = must(publication.DIDDocument(k, now))
	}
	return a
}

// prove returns a document with a proof by the W3C recipe, under any options.
func prove(doc []byte, k *key.Private, keyID, moreOptions string) []byte {
	root := parse(doc).Without("proof")
	options := parse(`{"type":"DataIntegrityProof","cryptosuite":"eddsa-jcs-2022","proofPurpose":"assertionMethod","verificationMethod":` + quote(keyID) + `}`)
	for _, m := range parse("{" + moreOptions + "}").Members() {
		options = options.With(m.Name, m.Value)
	}
	signature := must(k.Sign(append(k.Public.Digest(options.Canonical()), k.Public.Digest(root.Canonical())...)))
	return root.With("proof", options.With("proofValue", jsondoc.NewString(key.EncodeMultibase(signature)))).JSON()
}

// rsaKey is shared, and of the least size, because making one is slow.
var rsaKey = sync.OnceValue(func() *key.Private {
	return must(key.ParsePrivate(must(jose.JSONWebKey{Key: must(rsa.GenerateKey(rand.Reader, 2048))}.MarshalJSON())))
})
