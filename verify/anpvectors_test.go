package verify_test

import (
	"cmp"
	"encoding/hex"
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/sharedtest"
	"github.com/vouchdex/vouchdex/verify"
	"github.com/vouchdex/vouchdex/verify/did"
	"github.com/vouchdex/vouchdex/verify/internal/integrity"
	"github.com/vouchdex/vouchdex/verify/key"
)

// An anpVector is one case of the public ANP test data.
type anpVector struct {
	*testing.T
	fields jsondoc.Value
}

func (v anpVector) text(name string) string { return v.fields.Get(name).Literal() }

func (v anpVector) file(name string) []byte {
	return sharedtest.Read(v, "anp", "vectors", v.text(name))
}

// verifier serves the case's DID document where its own id says it belongs.
func (v anpVector) verifier() verify.Verifier {
	doc := v.file("didDocument")
	return web{must(did.Parse(parse(doc).Get("id").Text())).URL: doc}.verifier()
}

func TestANPVectors(t *testing.T) {
	groups := map[string]func(anpVector){
		"didDocuments": testDIDDocumentVector, "descriptions": testDescriptionVector, "requests": testRequestVector,
		"w3c": testW3CVector, "jcs": testJCSVector, "didKey": testDIDKeyVector, "didJwk": testDIDJWKVector, "resolution": testResolutionVector,
	}
	for _, group := range parse(sharedtest.Read(t, "anp", "vectors", "expected.json")).Without("about").Members() {
		for _, fields := range group.Value.Items() {
			name := path.Base(fields.First("file", "input", "did").Text())
			t.Run(group.Name+"/"+name, func(t *testing.T) { groups[group.Name](anpVector{t, fields}) })
		}
	}
}

func testDIDDocumentVector(v anpVector) {
	refusals := map[string]error{
		"bad_signature": did.ErrBadProof, "proof_required": did.ErrProofRequired,
		"fingerprint_mismatch": did.ErrFingerprint, "id_mismatch": did.ErrIDMismatch,
	}
	doc, err := did.Read(must(did.Parse(v.text("did"))), v.file("file"))
	if want := refusals[v.text("expect")]; !errors.Is(err, want) {
		v.Fatalf("got %v, want %v", err, want)
	}
	switch {
	case err != nil:
	case doc.Deactivated:
		if got := "deactivated_" + string(must(doc.Succession(nil))); got != v.text("expect") {
			v.Errorf("got %s, want %s", got, v.text("expect"))
		}
	case v.text("expect") != "valid" || doc.Recipe != v.text("recipe"):
		v.Errorf("got valid by %q, want %s by %q", doc.Recipe, v.text("expect"), v.text("recipe"))
	}
}

func testDescriptionVector(v anpVector) {
	entry := descriptionEntry(v.verifier(), v.file("file"), v.text("fetchedFrom"))
	objections := map[string]string{
		"key_not_authorized": "key_not_authorized", "domain_mismatch": "proof_domain_mismatch",
		"challenge_missing": "proof_challenge_missing", "signer_mismatch": "proof_signer_mismatch",
	}
	switch want := v.text("expect"); want {
	case "valid":
		expect(v.T, entry, catalog.LevelSigned, catalog.SignatureValid)
		if id := entry.Identity; id.Evidence[0].Form != v.text("recipe") || id.DID != entry.DID {
			v.Errorf("got %+v, want %s by %s", id, entry.DID, v.text("recipe"))
		}
	case "bad_signature":
		expect(v.T, entry, catalog.LevelNone, catalog.SignatureInvalid, "signature_invalid")
	default:
		expect(v.T, entry, catalog.LevelDomain, catalog.SignatureUntrustedKey, objections[want])
	}
}

func testRequestVector(v anpVector) {
	sent := parse(v.file("file"))
	request := verify.Request{
		Method: sent.Get("method").Text(), TargetURI: sent.Get("url").Text(), Header: http.Header{}, Body: []byte(sent.Get("body").Text()),
	}
	for _, header := range sent.Get("headers").Members() {
		request.Header.Set(header.Name, header.Value.Text())
	}
	want := map[string]verify.RequestCode{
		"bad_digest": verify.InvalidContentDigest, "bad_signature": verify.InvalidSignature, "expired": verify.InvalidTimestamp,
	}[v.text("expect")]
	if strings.HasPrefix(v.text("file"), "auth/header-") {
		want = verify.InvalidRequest // the old form is refused, however well it is signed
	}
	caller, err := v.verifier().Request(v.Context(), request, time.Unix(decode[int64](v.fields.Get("now").JSON()), 0))
	if !verify.IsSigned(request.Header) || requestCode(err) != want {
		v.Fatalf("got %q (%v), want %q", requestCode(err), err, want)
	}
	if err == nil && caller.DID != parse(v.file("didDocument")).Get("id").Text() {
		v.Errorf("got the caller %+v", caller)
	}
}

func testW3CVector(v anpVector) {
	match, err := integrity.Proofs(parse(v.file("file")))[0].Verify(must(key.FromMultibase(v.text("publicKeyMultibase"), "")))
	if err != nil || match.Recipe != v.text("recipe") {
		v.Errorf("got %q, %v", match.Recipe, err)
	}
}

func testJCSVector(v anpVector) {
	if got, want := parse(v.file("input")).Canonical(), v.file("output"); !slices.Equal([]byte(got), want) {
		v.Errorf("got %s, want %s", got, want)
	}
}

func testDIDKeyVector(v anpVector) {
	k := must(must(verify.Verifier{}.ResolveDID(v.Context(), v.text("did"))).Method(v.text("did"), did.Assertion)).Key
	point := key.DecodeMultibase(k.Multibase())[2:]
	if string(k.Type) != v.text("curve") || hex.EncodeToString(point) != v.text("publicKeyHex") {
		v.Errorf("got %s %x", k.Type, point)
	}
}

func testDIDJWKVector(v anpVector) {
	doc, err := verify.Verifier{}.ResolveDID(v.Context(), v.text("did"))
	want := v.fields.Get("jwk")
	if want.Get("use").Text() == "enc" {
		expectError(v.T, err, "rules out checking signatures")
		return
	}
	if got := must(must(doc, err).Method("#0", did.Assertion)).Key.JWK(); string(got.Canonical()) != string(want.Canonical()) {
		v.Errorf("got %s, want %s", got.JSON(), want.JSON())
	}
}

func testResolutionVector(v anpVector) {
	if id, err := did.Parse(v.text("did")); id.URL != v.text("url") || (err == nil) != (id.URL != "") {
		v.Errorf("got %q, %v; want %s", id.URL, err, cmp.Or(v.text("url"), "an error"))
	}
}

func requestCode(err error) verify.RequestCode {
	if refusal, ok := errors.AsType[*verify.RequestError](err); ok {
		return refusal.Code
	}
	return ""
}
