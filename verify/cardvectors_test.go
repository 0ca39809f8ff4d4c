package verify_test

import (
	"path"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/vouchdex/vouchdex/catalog"
)

type cardVector struct {
	File       string            `json:"file"`
	Verdict    catalog.Signature `json:"verdict"`
	Uncovered  []string          `json:"uncovered"`
	Payload    string            `json:"payload"`
	Signatures []struct {
		Algorithm string            `json:"alg"`
		KeyID     string            `json:"kid"`
		Source    catalog.KeySource `json:"key"`
		Forms     []string          `json:"forms"`
	} `json:"signatures"`
}

func cardVectors() []cardVector {
	return decode[struct {
		Vectors []cardVector `json:"vectors"`
	}](testdata("a2a/expected.json")).Vectors
}

func vectorWeb() web {
	return web{keySetURL: testdata("a2a/jwks.json"), "https://other.example/jwks.json": testdata("a2a/jwks-other.json")}
}

func vectorCard(name string) []byte { return testdata("a2a/cards/" + name + ".json") }

func TestCardVectors(t *testing.T) {
	vectors, v := cardVectors(), vectorWeb().verifier()
	if len(vectors) != 86 {
		t.Fatalf("got %d vectors, want 86", len(vectors))
	}
	levels := map[catalog.Signature]catalog.Level{
		"valid": "signed", "partial": "signed", "invalid": "none", "malformed": "none",
		"untrusted-key": "domain", "key-not-found": "domain", "unsupported-alg": "domain", "unsigned": "domain",
	}
	for _, want := range vectors {
		t.Run(path.Base(want.File), func(t *testing.T) {
			doc := testdata("a2a/" + want.File)
			got := cardEntry(v, doc, cardURL).Identity
			if got.Signature != want.Verdict || got.Level != levels[want.Verdict] || len(got.Evidence) != len(want.Signatures) {
				t.Fatalf("got %+v, want %+v", got, want)
			}
			if diff := cmp.Diff(slices.Sorted(slices.Values(want.Uncovered)), got.Uncovered, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("uncovered (-want +got):\n%s", diff)
			}
			for i, s := range want.Signatures {
				e := got.Evidence[i]
				if e.Algorithm != s.Algorithm || e.KeyID != s.KeyID || e.KeySource != s.Source || e.Form != "" && !slices.Contains(s.Forms, e.Form) || e.Form == "" && s.Forms != nil {
					t.Errorf("signature %d: got %+v, want %+v", i, e, s)
				}
			}
			switch view := v.Card(t.Context(), doc, cardURL, now).Signed; {
			case !want.Verdict.Trusted() && view != nil:
				t.Errorf("a card that is %s has a signed view", want.Verdict)
			case want.Verdict.Trusted() && got.Evidence[0].Form != "v03-py" && string(view) != want.Payload:
				t.Errorf("the signed view is\n%s\nwant\n%s", view, want.Payload)
			}
		})
	}
}

// Each case is a public bug report, or an edit that the report makes possible.
func TestWhatVectorsShowAsSigned(t *testing.T) {
	for _, tc := range []struct {
		report, vector            string
		endpoints, authentication []string
	}{
		{"SDKs disagree on empty values", "js-empty", []string{"/a2a"}, nil},
		{"Python signs json.dumps", "py1-unicode", []string{"/a2a"}, nil},
		{"JavaScript drops a requirement without scopes", "js-bearer", []string{"/a2a"}, nil},
		{"so the requirement can be deleted", "edit-js-auth-removed", []string{"/a2a"}, nil},
		{"or anonymous access added", "edit-js-anonymous-added", []string{"/a2a"}, nil},
		{"the specification's form keeps it", "spec-bearer", []string{"/a2a"}, []string{"bearer"}},
		{"a typed card loses its schemes", "js-typed-security", []string{"/a2a"}, nil},
		{"so its token URL can be repointed", "edit-js-typed-token-url", []string{"/a2a"}, nil},
		{"a scoped requirement survives pruning", "js-security", []string{"/a2a"}, []string{"oauth"}},
		{"Python 0.3 drops each scheme's type", "py03-security", []string{"/a2a"}, []string{"oauth"}},
		{"an endpoint can be added", "edit-js-legacy-url-added", []string{"/a2a"}, nil},
		{"any jku is trusted", "js-foreign-jku", nil, nil},
		{"an embedded key is trusted", "js-embedded-jwk", nil, nil},
	} {
		t.Run(tc.report, func(t *testing.T) {
			entry := cardEntry(vectorWeb().verifier(), vectorCard(tc.vector), cardURL)
			var endpoints, authentication []string
			for _, e := range entry.Endpoints {
				if e.Signed {
					endpoints = append(endpoints, e.URL[len("https://agent.example"):])
				}
			}
			for _, a := range entry.Authentication {
				if a.Signed {
					authentication = append(authentication, a.Name)
				}
			}
			if !slices.Equal(endpoints, tc.endpoints) || !slices.Equal(authentication, tc.authentication) {
				t.Errorf("signed: %v and %v, want %v and %v\n%+v", endpoints, authentication, tc.endpoints, tc.authentication, entry.Authentication)
			}
		})
	}
}
