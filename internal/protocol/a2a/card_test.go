package a2a_test

import (
	"strings"
	"testing"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol"
	"github.com/vouchdex/vouchdex/internal/protocol/a2a"
	pt "github.com/vouchdex/vouchdex/internal/protocol/protocoltest"
)

const fullCard = `{
	"name": "Tides", "description": "Tells the tides.", "version": "2.0", "documentationUrl": "https://agent.example/docs",
	"provider": {"organization": "Harbour", "url": "https://agent.example"},
	"supportedInterfaces": [{"url": "https://agent.example/a2a", "protocolBinding": "JSONRPC", "protocolVersion": "1.0", "tenant": "t"}],
	"capabilities": {"streaming": true, "pushNotifications": true, "extendedAgentCard": false, "extensions": [
		{"uri": "https://a2ui.org/a2a-extension/a2ui/v0.9"}, {"uri": "https://github.com/google-a2a/a2a-x402/v0.1"}, {"uri": "urn:other"}]},
	"securitySchemes": {
		"key": {"apiKeySecurityScheme": {"location": "header", "name": "X-Key"}},
		"login": {"oauth2SecurityScheme": {"flows": {"authorizationCode": {"tokenUrl": "https://id.example/t", "authorizationUrl": "https://id.example/a"}}}}},
	"securityRequirements": [{"schemes": {"key": {}}}],
	"defaultInputModes": ["text/plain"], "defaultOutputModes": ["text/plain"],
	"skills": [{"id": "high", "name": "High water", "description": "When.", "tags": ["Sea", "boats"], "examples": ["Dover?"],
		"outputModes": ["image/png"], "securityRequirements": [{"schemes": {"login": {"list": ["charts"]}}}]}]}`

// with reads a card that has the required members beside the given ones.
func with(t *testing.T, members string) *protocol.Reading {
	t.Helper()
	return pt.Read(t, a2a.Reader, `{"name":"A","description":"B","version":"1","capabilities":{},"skills":[],`+members+`}`)
}

func TestFullCard(t *testing.T) {
	r := pt.Read(t, a2a.Reader, fullCard)
	pt.Equal(t, "profile", r.Profile, catalog.Profile{
		Name: "Tides", Description: "Tells the tides.", Website: "https://agent.example/docs",
		Provider:     catalog.Provider{Name: "Harbour", URL: "https://agent.example"},
		Endpoints:    []catalog.Endpoint{{URL: "https://agent.example/a2a", Binding: "JSONRPC", ProtocolVersion: "1.0", Tenant: "t"}},
		Tags:         []string{"boats", "sea"},
		Capabilities: []string{"a2ui", "push-notifications", "streaming", "x402"},
		Skills: []catalog.Skill{{
			ID: "high", Name: "High water", Description: "When.", Tags: []string{"Sea", "boats"}, Examples: []string{"Dover?"},
			InputModes: []string{"text/plain"}, OutputModes: []string{"image/png"},
		}},
		Authentication: []catalog.Authentication{
			{Name: "key", Type: catalog.AuthAPIKey, In: "header", Parameter: "X-Key", Required: true},
			{Name: "login", Type: catalog.AuthOAuth2, URLs: []string{"https://id.example/a", "https://id.example/t"}, Scopes: []string{"charts"}},
		},
	})
	pt.Equal(t, "version and findings", append(pt.Codes(r), r.Version), []string{"2.0"})
}

func TestReaderIsStable(t *testing.T) { pt.CheckStable(t, a2a.Reader, fullCard) }

func TestInterfacesOfEveryVersion(t *testing.T) {
	const url = "https://agent.example/a2a"
	for members, want := range map[string]struct {
		endpoints []catalog.Endpoint
		codes     []string
	}{
		`"url":"URL"`: {[]catalog.Endpoint{{URL: url, Binding: "JSONRPC"}}, nil},
		`"url":"URL","protocolVersion":"0.3.0","preferredTransport":"REST","additionalInterfaces":[{"url":"URL","transport":"HTTP+JSON"},{"url":"g.example:443","transport":"GRPC"}]`: {
			[]catalog.Endpoint{{URL: url, Binding: "HTTP+JSON", ProtocolVersion: "0.3.0"}, {URL: "g.example:443", Binding: "GRPC", ProtocolVersion: "0.3.0"}},
			[]string{"nonstandard_binding"},
		},
		`"url":"URL","protocolVersion":"0.3","supportedInterfaces":[{"url":"URL","protocolBinding":"JSONRPC","protocolVersion":"1.0"}]`: {
			[]catalog.Endpoint{{URL: url, Binding: "JSONRPC", ProtocolVersion: "1.0"}}, nil,
		},
		`"provider":null,"signatures":null,"protocolVersion":"1.0","supportedInterfaces":[{"protocolBinding":"JSONRPC","url":"URL","tenant":""}]`: {
			[]catalog.Endpoint{{URL: url, Binding: "JSONRPC", ProtocolVersion: "1.0"}}, nil,
		},
		`"url":"/a2a"`:                 {[]catalog.Endpoint{{URL: url, Binding: "JSONRPC"}}, []string{"endpoint_relative"}},
		`"url":"http://0.0.0.0:8000/"`: {[]catalog.Endpoint{{URL: "http://0.0.0.0:8000/", Binding: "JSONRPC"}}, []string{"endpoint_local"}},
		`"URL":"URL"`:                  {nil, []string{"no_endpoint"}},
	} {
		r := with(t, strings.ReplaceAll(members, `:"URL"`, `:"`+url+`"`))
		pt.Equal(t, members, r.Profile.Endpoints, want.endpoints)
		pt.Equal(t, members, pt.Codes(r), want.codes)
		pt.Equal(t, "signed", r.Signed, false)
	}
}

func TestEveryShapeOfSecurityMeansTheSame(t *testing.T) {
	const flow = `{"tokenUrl":"https://id.example/t"}`
	want := []catalog.Authentication{{Name: "o", Type: catalog.AuthOAuth2, URLs: []string{"https://id.example/t"}, Scopes: []string{"a"}, Required: true}}
	for _, scheme := range []string{
		`{"type":"oauth2","flows":{"clientCredentials":` + flow + `}}`,
		`{"oauth2SecurityScheme":{"flows":{"clientCredentials":` + flow + `}}}`,
		`{"scheme":{"$case":"oauth2SecurityScheme","value":{"flows":{"flow":{"$case":"clientCredentials","value":` + flow + `}}}}}`,
	} {
		for _, requirement := range []string{
			`"securityRequirements":[{"schemes":{"o":{"list":["a"]}}}]`, `"securityRequirements":[{"schemes":{"o":["a"]}}]`,
			`"securityRequirements":[{"o":["a"]}]`, `"security":[{"o":["a"]}]`,
		} {
			pt.Equal(t, scheme+requirement, with(t, `"securitySchemes":{"o":`+scheme+`},`+requirement).Profile.Authentication, want)
		}
	}
}

func TestWhetherSigningInIsRequired(t *testing.T) {
	const current = `"supportedInterfaces":[{"url":"https://a.example","protocolBinding":"JSONRPC"}],`
	old := with(t, current+`"security":[{"google":["openid"]}]`)
	pt.Equal(t, "0.3 security in a 1.0 card", old.Profile.Authentication,
		[]catalog.Authentication{{Name: "google", Type: catalog.AuthOther, Scopes: []string{"openid"}, Required: true}})
	pt.Equal(t, "its findings", pt.Codes(old), []string{"undefined_security_scheme", "outdated_security"})

	optional := with(t, current+`"securitySchemes":{"m":{"type":"mutualTLS"}},"securityRequirements":[{"m":[]},{}]`)
	pt.Equal(t, "an empty alternative", optional.Profile.Authentication, []catalog.Authentication{{Name: "m", Type: catalog.AuthMTLS}})

	first := with(t, current+`"authentication":{"schemes":["Bearer"],"credentials":"hunter2"}`)
	pt.Equal(t, "0.1", first.Profile.Authentication, []catalog.Authentication{{Name: "Bearer", Type: catalog.AuthHTTP, Scheme: "bearer", Required: true}})
	pt.Equal(t, "0.1 with none", with(t, `"authentication":{"schemes":["none"]}`).Profile.Authentication, nil)
}

func TestOddSkillsLoseNothingElse(t *testing.T) {
	r := pt.Read(t, a2a.Reader, `{"name":"A","description":"B","version":1,"capabilities":{"streaming":"false"},"url":"https://a.example",
		"skills":[{"id":"a","name":"A","description":7,"tags":"one"},{"id":"a","name":"Again"},"plain",null]}`)
	pt.Equal(t, "skills", r.Profile.Skills, []catalog.Skill{{ID: "a", Name: "A", Tags: []string{"one"}}, {ID: "a-2", Name: "Again"}, {ID: "plain", Name: "plain"}})
	pt.Equal(t, "capabilities", r.Profile.Capabilities, nil)
	pt.Equal(t, "findings", pt.Codes(r), []string{"wrong_type", "duplicate_skill", "missing_member", "missing_member", "skill_without_name"})
}

func TestSigstoreEnvelopeIsReadAsUnsigned(t *testing.T) {
	r := pt.Read(t, a2a.Reader, `{"attestations":{},"agentCard":`+strings.Replace(fullCard, "{", `{"signatures":[{}],`, 1)+`}`)
	pt.Equal(t, "profile", r.Profile, pt.Read(t, a2a.Reader, fullCard).Profile)
	pt.Equal(t, "findings", pt.Codes(r), []string{"sigstore_envelope"})
	pt.Equal(t, "signed", r.Signed, false)
}

func TestRecognize(t *testing.T) {
	for doc, want := range map[string]bool{
		`{"name":"A","skills":null,"url":"https://a.example","preferredTransport":"JSONRPC"}`: true,
		`{"name":"A","url":"https://a.example","a2a":{"supported":false}}`:                    false,
		`{"Name":"A","skills":[]}`: false,
		`{"name":" ","skills":[]}`: false,
		`[]`:                       false,
	} {
		pt.Equal(t, doc, a2a.Reader.Recognize(pt.Parse(t, doc)), want)
	}
}
