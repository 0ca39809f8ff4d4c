package verify_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify"
	"github.com/vouchdex/vouchdex/verify/key"
)

const reportAudience = "https://registry.example"

func sampleReport() *catalog.Report {
	return &catalog.Report{Claims: catalog.Claims{Audience: reportAudience}, Agent: "agent", Outcome: catalog.OutcomeSuccess, Task: catalog.TaskDigest("1", "salt")}
}

func acceptReport(v verify.Verifier, compact string) (*verify.SignedReport, string, error) {
	signed, err := verify.ReadReport(compact, reportAudience, now)
	if err != nil {
		return nil, "", err
	}
	signedBy, err := v.Report(context.Background(), signed)
	return signed, signedBy, err
}

func reportCode(err error) verify.ReportCode {
	if refusal, ok := errors.AsType[*verify.ReportError](err); ok {
		return refusal.Code
	}
	return ""
}

func TestReportRoundTrip(t *testing.T) {
	for _, a := range []agent{{key: newKey("EdDSA")}, {key: newKey("ES256")}, newAgent("EdDSA", ""), newAgent("ES256", "did:web:agent.example")} {
		issuer, report := must(verify.NewIssuer(a.key, a.did.String())), sampleReport()
		compact := must(issuer.SignReport(report, now))
		signed, signedBy, err := acceptReport(a.web.verifier(), "\uFEFF"+compact+"\r\n")
		if err != nil || *signed.Report != *report || signed.Issuer != issuer.DID || b64(signed.Payload) != strings.Split(compact, ".")[1] {
			t.Fatalf("%s: got %+v, %v", issuer.DID, signed, err)
		}
		if _, err := verify.RecheckReport(compact, signedBy, reportAudience, now); err != nil {
			t.Errorf("%s offline: %v", issuer.DID, err)
		}
		retraction := &catalog.Retraction{Claims: catalog.Claims{Audience: reportAudience}, Retracts: report.ID}
		signed, _, err = acceptReport(a.web.verifier(), must(issuer.SignRetraction(retraction, now)))
		if err != nil || signed.Report != nil || *signed.Retraction != *retraction {
			t.Errorf("%s: got %+v, %v", issuer.DID, signed, err)
		}
	}
}

func TestReportRefusals(t *testing.T) {
	a := newAgent("EdDSA", "did:web:agent.example")
	compact := must(must(verify.NewIssuer(a.key, a.did.String())).SignReport(sampleReport(), now))
	parts := strings.Split(compact, ".")
	header, claims := key.DecodeBase64URL(parts[0]), key.DecodeBase64URL(parts[1])
	sign := func(k *key.Private, header, claims []byte) string {
		protected, signature := compactJWS(k, string(header), claims)
		return protected + "." + b64(claims) + "." + signature
	}
	claim := func(name, value string) string { return sign(a.key, header, with(claims, name, value)) }
	headed := func(name, value string) string { return sign(a.key, with(header, name, value), claims) }
	other := newKey("EdDSA")
	for name, tc := range map[string]struct {
		compact string
		code    verify.ReportCode
	}{
		"a day old":         {claim("iat", "1798977600"), ""},
		"fractional time":   {claim("iat", "1799064299.5"), ""},
		"bare hash":         {claim("task", quote(strings.Repeat("AB", 32))), ""},
		"base64 hash":       {claim("task", quote(b64(make([]byte, 32)))), ""},
		"stale":             {claim("iat", "1798977599"), verify.ReportStale},
		"future":            {claim("iat", "1799064301"), verify.ReportFuture},
		"far future":        {claim("iat", "1e300"), verify.ReportFuture},
		"other registry":    {claim("aud", `"https://other.example"`), verify.ReportWrongAudience},
		"stars":             {claim("outcome", `"5"`), verify.ReportBadClaim},
		"task in the clear": {claim("task", `"book a room"`), verify.ReportBadClaim},
		"free text":         {claim("reason", `"it was rude"`), verify.ReportBadClaim},
		"no jti":            {claim("jti", `""`), verify.ReportBadClaim},
		"oversize":          {claim("pad", quote(strings.Repeat("x", 8<<10))), verify.ReportOversize},
		"not a JWS":         {string(claims), verify.ReportMalformed},
		"repeated claim":    {sign(a.key, header, replace(claims, "{", `{"outcome":"failure",`)), verify.ReportMalformed},
		"a receipt":         {headed("typ", `"task-receipt+jwt"`), verify.ReportBadType},
		"retracts nothing":  {headed("typ", `"outcome-retraction+jwt"`), verify.ReportBadClaim},
		"unsigned":          {headed("alg", `"none"`), verify.ReportBadAlgorithm},
		"another's name":    {claim("iss", `"did:web:other.example"`), verify.ReportUnauthorizedKey},
		"unlisted key":      {headed("kid", `"did:web:agent.example#other"`), verify.ReportUnauthorizedKey},
		"changed":           {parts[0] + "." + b64(with(claims, "outcome", `"failure"`)) + "." + parts[2], verify.ReportForged},
		"own key in header": {sign(other, with(header, "jwk", string(other.Public.JWK().JSON())), claims), verify.ReportForged},
	} {
		if _, _, err := acceptReport(a.web.verifier(), tc.compact); reportCode(err) != tc.code || tc.code == "" && err != nil {
			t.Errorf("%s: got %q (%v), want %q", name, reportCode(err), err, tc.code)
		}
	}

	if _, _, err := acceptReport(web{a.did.URL: without(a.web[a.did.URL], "assertionMethod", "proof")}.verifier(), compact); reportCode(err) != verify.ReportUnauthorizedKey {
		t.Errorf("a key for authentication only: %v", err)
	}
	if _, _, err := acceptReport(web{a.did.URL: nil}.verifier(), compact); reportCode(err) != verify.ReportUnresolvedDID || !errors.Is(err, verify.ErrUnreachable) {
		t.Errorf("an unreachable DID: %v", err)
	}
	// A did:key is its own key, whatever key a registry stored beside the report.
	impostor := must(verify.NewIssuer(other, "did:key:"+a.key.Public.Multibase()))
	for _, stored := range []string{compact, must(impostor.SignReport(sampleReport(), now))} {
		if _, err := verify.RecheckReport(stored, other.Public.Multibase(), reportAudience, now); reportCode(err) != verify.ReportForged {
			t.Errorf("with another stored key: %v", err)
		}
	}
}

func TestReceipts(t *testing.T) {
	a, cardKey, report := newAgent("EdDSA", ""), newKey("ES256"), sampleReport()
	must(must(verify.NewIssuer(newKey("EdDSA"), "")).SignReport(report, now))
	byDID, good := must(verify.NewIssuer(a.key, a.did.String())), catalog.Receipt{Reporter: report.Issuer, Task: report.Task}
	for _, tc := range []struct {
		by      *verify.Issuer
		receipt catalog.Receipt
		at      time.Time
		code    verify.ReportCode
	}{
		{byDID, good, now, ""},
		{must(verify.NewIssuer(cardKey, "")), good, now, ""},
		{must(verify.NewIssuer(newKey("EdDSA"), "")), good, now, verify.ReportBadReceipt},
		{must(verify.NewIssuer(cardKey, a.did.String())), good, now, verify.ReportBadReceipt},
		{byDID, good, now.Add(time.Hour), verify.ReportBadReceipt},
		{byDID, catalog.Receipt{Reporter: byDID.DID, Task: report.Task}, now, verify.ReportBadReceipt},
		{byDID, catalog.Receipt{Reporter: report.Issuer, Task: catalog.TaskDigest("2", "salt")}, now, verify.ReportBadReceipt},
	} {
		report.Receipt = must(tc.by.SignReceipt(&tc.receipt, tc.at))
		if err := a.web.verifier().Receipt(t.Context(), report, a.did.String(), []string{cardKey.Public.Thumbprint()}); reportCode(err) != tc.code {
			t.Errorf("%+v: got %v, want %q", tc.receipt, err, tc.code)
		}
	}
}

func FuzzReport(f *testing.F) {
	f.Add(must(must(verify.NewIssuer(newKey("EdDSA"), "")).SignReport(sampleReport(), now)))
	f.Fuzz(func(t *testing.T, compact string) {
		if _, _, err := acceptReport(verify.Verifier{}, compact); err != nil && reportCode(err) == "" {
			t.Errorf("a refusal without a code: %v", err)
		}
	})
}

func BenchmarkReport(b *testing.B) {
	compact := must(must(verify.NewIssuer(newKey("EdDSA"), "")).SignReport(sampleReport(), now))
	for b.Loop() {
		if _, _, err := acceptReport(verify.Verifier{}, compact); err != nil {
			b.Fatal(err)
		}
	}
}
