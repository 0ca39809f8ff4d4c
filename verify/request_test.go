package verify_test

import (
	"crypto/elliptic"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/vouchdex/vouchdex/verify"
)

const submitURL = "https://registry.example/v1/submissions?wait=true"

func (a agent) request(at time.Time) verify.Request {
	r := verify.Request{Method: http.MethodPost, TargetURI: submitURL, Header: http.Header{}, Body: []byte(submission)}
	if err := verify.SignRequest(r, a.key, a.did.KeyID(), at); err != nil {
		panic(err)
	}
	return r
}

// bareRequest is a GET with no nonce, whose signature base is written out by hand.
func (a agent) bareRequest(mangle func([]byte) []byte) verify.Request {
	input := fmt.Sprintf(`("@method" "@target-uri" "@path" "@query" "accept");created=%d;keyid=%q`, now.Unix(), a.did.KeyID())
	base := "\"@method\": GET\n\"@target-uri\": " + submitURL + "\n\"@path\": /v1/submissions\n\"@query\": ?wait=true\n" +
		"\"accept\": text/plain, */*\n\"@signature-params\": " + input
	signature := base64.StdEncoding.EncodeToString(mangle(must(a.key.Sign([]byte(base)))))
	return verify.Request{Method: http.MethodGet, TargetURI: submitURL, Header: http.Header{
		"Accept":          {"text/plain", "*/*"},
		"Signature-Input": {`proxy=("@authority");keyid="edge"`, "mine=" + input},
		"Signature":       {"proxy=:AAAA:", "mine=:" + signature + ":"},
	}}
}

// flipS turns a P-256 signature into the other one that is just as good.
func flipS(signature []byte) []byte {
	s := new(big.Int).SetBytes(signature[32:])
	return append(signature[:32:32], s.Sub(elliptic.P256().Params().N, s).FillBytes(make([]byte, 32))...)
}

func TestRequestNamesItsCaller(t *testing.T) {
	for _, a := range []agent{newAgent("EdDSA", ""), newAgent("ES256", "did:web:agent.example"), newAgent("ES384", "did:wba:agent.example")} {
		v := a.web.verifier()
		first, second := must(v.Request(t.Context(), a.request(now), now)), must(v.Request(t.Context(), a.request(now), now))
		if first.DID != a.did.String() || first.KeyID != a.did.KeyID() || first.Thumbprint != a.key.ID || !first.Forget.Equal(now.Add(5*time.Minute)) {
			t.Errorf("got %+v", first)
		}
		if first.ReplayKey == second.ReplayKey {
			t.Error("two requests share a replay key")
		}
		if _, err := v.Request(t.Context(), a.request(now), first.Forget); requestCode(err) != verify.InvalidTimestamp {
			t.Errorf("once its replay key may be forgotten, the request gets %v", err)
		}
	}
}

func TestAReplayWithAnotherSIsStillAReplay(t *testing.T) {
	a := newAgent("ES256", "did:web:agent.example")
	original := must(a.web.verifier().Request(t.Context(), a.bareRequest(func(s []byte) []byte { return s }), now))
	if flipped := must(a.web.verifier().Request(t.Context(), a.bareRequest(flipS), now)); flipped.ReplayKey != original.ReplayKey {
		t.Errorf("replay keys %s and %s differ", original.ReplayKey, flipped.ReplayKey)
	}
}

func TestRequestRefusals(t *testing.T) {
	a := newAgent("EdDSA", "did:web:agent.example")
	identity := a.web[a.did.URL]
	edit := func(header, old, replacement string) func(*verify.Request) {
		return func(r *verify.Request) {
			r.Header.Set(header, string(replace([]byte(r.Header.Get(header)), old, replacement)))
		}
	}
	for name, tc := range map[string]struct {
		change   func(*verify.Request)
		identity []byte
		pins     verify.Pins
		want     verify.RequestCode
	}{
		"another body":      {change: func(r *verify.Request) { r.Body = []byte("{}") }, want: verify.InvalidContentDigest},
		"no body":           {change: func(r *verify.Request) { r.Body = nil }, want: verify.InvalidContentDigest},
		"a weak digest":     {change: edit("Content-Digest", "sha-256", "md5"), want: verify.InvalidContentDigest},
		"another method":    {change: func(r *verify.Request) { r.Method = http.MethodDelete }, want: verify.InvalidSignature},
		"another registry":  {change: func(r *verify.Request) { r.TargetURI = "https://other.example/v1/submissions" }, want: verify.InvalidSignature},
		"body not covered":  {change: edit("Signature-Input", ` "content-digest"`, ""), want: verify.InvalidRequest},
		"path not covered":  {change: edit("Signature-Input", ` "@target-uri"`, ""), want: verify.InvalidRequest},
		"covered twice":     {change: edit("Signature-Input", `"@authority"`, `"@method"`), want: verify.InvalidRequest},
		"no created":        {change: edit("Signature-Input", "created", "made"), want: verify.InvalidRequest},
		"broken syntax":     {change: edit("Signature-Input", ")", ""), want: verify.InvalidRequest},
		"an oversize field": {change: edit("Signature-Input", "nonce=\"", "nonce=\""+strings.Repeat("n", 9000)), want: verify.InvalidRequest},
		"from the future":   {change: func(r *verify.Request) { *r = a.request(now.Add(2 * time.Minute)) }, want: verify.InvalidTimestamp},
		"unknown DID":       {change: edit("Signature-Input", "agent.example", "absent.example"), want: verify.InvalidDID},
		"unknown key":       {change: edit("Signature-Input", "#key-1", "#key-2"), want: verify.InvalidVerificationMethod},
		"two DID signatures": {want: verify.InvalidRequest, change: func(r *verify.Request) {
			for _, name := range []string{"Signature", "Signature-Input"} {
				r.Header.Add(name, strings.Replace(r.Header.Get(name), "sig1", "sig2", 1))
			}
		}},
		"the old header": {want: verify.InvalidRequest, change: func(r *verify.Request) {
			r.Header = http.Header{"Authorization": {`DIDWba v="1.1", did="did:web:agent.example", signature="x"`}}
		}},
		"an assertion key":   {identity: without(identity, "authentication"), want: verify.InvalidVerificationMethod},
		"deactivated":        {identity: with(identity, "deactivated", "true"), want: verify.InvalidDID},
		"rotated":            {identity: with(with(identity, "deactivated", "true"), "successorDid", `"did:web:new.example"`), want: verify.DIDSuperseded},
		"not the pinned key": {pins: pins(`[{did: "did:web:agent.example", keys: [%s]}]`, newKey("EdDSA").ID), want: verify.InvalidVerificationMethod},
	} {
		t.Run(name, func(t *testing.T) {
			r, w := a.request(now), web{a.did.URL: identity}
			if tc.change != nil {
				tc.change(&r)
			}
			if tc.identity != nil {
				w[a.did.URL] = tc.identity
			}
			if _, err := (verify.Verifier{Documents: w, Pins: tc.pins}).Request(t.Context(), r, now); requestCode(err) != tc.want {
				t.Errorf("got %q (%v), want %q", requestCode(err), err, tc.want)
			}
		})
	}
}

func TestRequestErrorSpeaksHTTP(t *testing.T) {
	a := newAgent("EdDSA", "")
	_, err := web{a.did.URL: nil}.verifier().Request(t.Context(), a.request(now), now)
	refusal, _ := errors.AsType[*verify.RequestError](err)
	if !errors.Is(err, verify.ErrUnreachable) || refusal.Status() != http.StatusUnauthorized || refusal.Challenge() != `DIDWba error="invalid_did"` {
		t.Errorf("got %v, %d, %s", err, refusal.Status(), refusal.Challenge())
	}
	if status := (&verify.RequestError{Code: verify.DIDSuperseded}).Status(); status != http.StatusConflict {
		t.Errorf("a superseded DID gets %d", status)
	}
	if verify.IsSigned(http.Header{"Authorization": {"Bearer token"}}) {
		t.Error("a bearer token counts as a DID's signature")
	}
}
