package verify_test

import (
	"bytes"
	"context"
	"crypto"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	goa2a "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acrypto"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/sharedtest"
	"github.com/vouchdex/vouchdex/verify"
	"github.com/vouchdex/vouchdex/verify/did"
	"github.com/vouchdex/vouchdex/verify/key"
)

// A job asks a peer to sign or to verify. The scripts in testdata/peers tell
// which by the members that it has. They are handed every key, so they fetch nothing.
type job struct {
	Document jsontext.Value    `json:"document"`
	Key      jsontext.Value    `json:"key,omitzero"`
	JKU      string            `json:"jku,omitzero"`
	Keys     jsontext.Value    `json:"keys,omitzero"`
	Profile  string            `json:"profile,omitzero"`
	URL      string            `json:"url,omitzero"`
	Identity jsontext.Value    `json:"identity,omitzero"`
	Target   string            `json:"target,omitzero"`
	Body     string            `json:"body,omitzero"`
	Headers  map[string]string `json:"headers,omitzero"`
}

const verified = `"verified"`

// runPeer gives jobs to an SDK that .ci/peers installed, and returns its answers.
func runPeer(t *testing.T, peer, script string, jobs []job) []jsontext.Value {
	t.Helper()
	cmd := sharedtest.Peer(t.Context(), t, peer, filepath.Join("testdata", "peers", script))
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(must(json.Marshal(jobs))), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", peer, err, &stderr)
	}
	return decode[[]jsontext.Value](out)
}

// runGoSDK is runPeer for a2a-go, in this process.
func runGoSDK(t *testing.T, jobs []job) []jsontext.Value {
	answers := make([]jsontext.Value, len(jobs))
	for i, j := range jobs {
		if j.Key != nil {
			k := must(key.ParsePrivate(j.Key))
			signer := must(a2acrypto.NewSigner(a2acrypto.SignerConfig{PrivateKey: k.JOSE().Key.(crypto.Signer), KeyID: k.ID, JWKSURL: j.JKU}))
			signature := must(signer.Sign(t.Context(), []byte(j.Document)))
			answers[i] = with(j.Document, "signatures", `[{"protected":"`+signature.Protected+`","signature":"`+signature.Signature+`"}]`)
			continue
		}
		verifier := a2acrypto.NewVerifier(a2acrypto.VerifierConfig{KeyResolver: goResolver{must(key.ParseSet(j.Keys))}})
		answers[i] = jsontext.Value(`"no signature verified"`)
		for _, signature := range decode[[]goa2a.AgentCardSignature](parse([]byte(j.Document)).Get("signatures").JSON()) {
			if verifier.Verify(t.Context(), []byte(j.Document), &signature) == nil {
				answers[i] = jsontext.Value(verified)
			}
		}
	}
	return answers
}

type goResolver struct{ set key.Set }

func (r goResolver) ResolveKey(_ context.Context, kid, _ string) (crypto.PublicKey, error) {
	return must(r.set.Find(kid, ""))[0].Crypto(), nil
}

func TestA2ASDKs(t *testing.T) {
	t.Parallel()
	keys := []*key.Private{newKey("EdDSA"), newKey("ES256"), newKey("ES384"), rsaKey()}
	keySet := verify.KeySet(keys...)
	current, legacy := testdata("card.json"), testdata("card-0.3.json")
	hybrid := with(current, "url", `"https://agent.example/a2a"`)
	terse := with(without(legacy, "protocolVersion", "preferredTransport"), "supportsAuthenticatedExtendedCard", "false")
	mixed := with(without(current, "securityRequirements"), "security", `[{"oauth":["read"]}]`)
	twoFlows := replace(legacy, `"flows": {`, `"flows": {"password": {"tokenUrl": "https://agent.example/login", "scopes": {}}, `)
	for _, sdk := range []struct {
		peer, script, form string
		verdict            catalog.Signature
		// It signs card, and verifies each of ours that is in accepts.
		card    []byte
		accepts [][]byte
	}{
		{"a2a-go", "", "raw", "valid", current, [][]byte{current, hybrid, legacy}},
		{"a2a-js", "a2a_js.mjs", "pruned", "partial", current, [][]byte{current, hybrid, legacy, terse, mixed, twoFlows}},
		{"a2a-python", "a2a_python.py", "pruned", "partial", current, [][]byte{current, hybrid, legacy, terse, mixed, twoFlows}},
		{"a2a-python-1.1", "a2a_python.py", "pruned-py", "partial", current, nil},
		{"a2a-python-0.3", "a2a_python.py", "v03-py", "partial", legacy, [][]byte{legacy, terse, twoFlows}},
	} {
		t.Run(sdk.peer, func(t *testing.T) {
			t.Parallel()
			var jobs []job
			for _, k := range keys {
				jobs = append(jobs, job{Document: sdk.card, Key: must(k.JOSE().MarshalJSON()), JKU: keySetURL})
				for _, card := range sdk.accepts {
					ours := must(verify.SignCard(card, k, keySetURL))
					jobs = append(jobs, job{Document: ours, Keys: keySet}, job{Document: with(ours, "name", `"Forged"`), Keys: keySet})
				}
			}
			var answers []jsontext.Value
			if sdk.script == "" {
				answers = runGoSDK(t, jobs)
			} else {
				answers = runPeer(t, sdk.peer, sdk.script, jobs)
			}
			for i, j := range jobs {
				if j.Key == nil {
					expectPeerVerdict(t, j, answers[i])
					continue
				}
				id := cardEntry(web{keySetURL: keySet}.verifier(), answers[i], cardURL).Identity
				if id.Level != catalog.LevelSigned || id.Signature != sdk.verdict || id.Evidence[0].Form != sdk.form {
					t.Errorf("got %+v for its card %s", id, answers[i])
				}
			}
		})
	}
}

func expectPeerVerdict(t *testing.T, j job, answer jsontext.Value) {
	t.Helper()
	if forged := bytes.Contains(j.Document, []byte("Forged")); (string(answer) == verified) == forged {
		t.Errorf("it answered %s for %s", answer, j.Document)
	}
}

const submission = `{"url":"https://agent.example/hotel/ad.json"}`

func TestANPSDKSignsForUs(t *testing.T) {
	t.Parallel()
	var jobs []job
	for _, profile := range []string{"e1", "k1"} {
		jobs = append(jobs, job{Document: testdata("description.json"), Profile: profile, URL: descriptionURL, Target: submitURL, Body: submission})
	}
	for _, answer := range runPeer(t, "anp-python", "anp_python.py", jobs) {
		made := parse([]byte(answer))
		id := must(did.Parse(made.Get("identity").Get("id").Text()))
		v := web{id.URL: made.Get("identity").JSON()}.verifier()
		for _, signed := range made.Get("signed").Items() {
			expect(t, descriptionEntry(v, signed.JSON(), descriptionURL), catalog.LevelSigned, catalog.SignatureValid)
		}
		request := verify.Request{Method: http.MethodPost, TargetURI: submitURL, Header: http.Header{}, Body: []byte(submission)}
		for _, header := range made.Get("headers").Members() {
			request.Header.Set(header.Name, header.Value.Text())
		}
		if caller, err := v.Request(t.Context(), request, time.Now()); err != nil || caller.DID != id.String() {
			t.Errorf("got %+v, %v for its request", caller, err)
		}
	}
}

func TestANPSDKVerifiesOurs(t *testing.T) {
	t.Parallel()
	var jobs []job
	for _, id := range []string{"", "did:wba:agent.example", "did:web:agent.example:hotel"} {
		a := newAgent("EdDSA", id)
		headers := map[string]string{}
		for name, values := range a.request(time.Now()).Header {
			headers[name] = values[0]
		}
		linkedData := with(a.signed, "@context", `["https://schema.org"]`)
		for _, doc := range [][]byte{a.signed, must(verify.SignDescription(linkedData, a.key, verify.DescriptionOptions{Now: now})), with(a.signed, "name", `"Forged"`)} {
			jobs = append(jobs, job{Document: doc, Identity: a.web[a.did.URL], Target: submitURL, Body: submission, Headers: headers})
		}
	}
	for i, answer := range runPeer(t, "anp-python", "anp_python.py", jobs) {
		expectPeerVerdict(t, jobs[i], answer)
	}
}
