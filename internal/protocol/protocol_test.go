package protocol_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
	pt "github.com/vouchdex/vouchdex/internal/protocol/protocoltest"
)

func TestRedactURLs(t *testing.T) {
	for text, want := range map[string]string{
		"https://me:p@ss@a.example/x":                 "https://a.example/x",
		"git+https://ghp_abc@a.example/r":             "git+https://a.example/r",
		"Use postgres://db:s3cret@host/db, then go.":  "Use postgres://host/db, then go.",
		"https://a.example/?v=1&API-Key=abc&sig=d%3D": "https://a.example/?v=1&API-Key={API-Key}&sig={sig}",
		"https://a.example/#access_token=abc":         "https://a.example/#access_token={access_token}",
		"https://a.example/?token=abc\u200Bdef":       "https://a.example/?token={token}\u200Bdef",
	} {
		pt.Equal(t, text, protocol.RedactURLs(text), want)
		pt.Equal(t, "a second pass", protocol.RedactURLs(want), want)
	}
	for _, text := range []string{
		"ssh://git@a.example/r", "https://a.example/@me", "https://a.example?mail=me@b.example", "https://a.example/?max_tokens=5",
		"https://a.example/?key={api_key}", "https://a.example/?key=YOUR_API_KEY", "postgres://user:${PASSWORD}@host",
	} {
		pt.Equal(t, "no credential", protocol.RedactURLs(text), text)
	}
}

func TestSkillsGetDistinctIDsUpToTheLimit(t *testing.T) {
	var r protocol.Reading
	var ids []string
	for _, name := range []string{"a", "a-2", "a", "a", ""} {
		ids = append(ids, r.AddSkill(catalog.Skill{Name: name}))
	}
	pt.Equal(t, "ids", ids, []string{"a", "a-2", "a-3", "a-4", ""})
	for range protocol.MaxSkills {
		r.AddSkill(catalog.Skill{Name: "a"})
	}
	pt.Equal(t, "skills", len(r.Profile.Skills), protocol.MaxSkills)
	pt.Equal(t, "findings", pt.Codes(&r), []string{"skill_without_name", "too_many_items"})
}

func TestRepeatedFindingsAreCapped(t *testing.T) {
	var findings protocol.Findings
	for i := range 100 {
		findings.Add(protocol.NoEndpoint, "number %d", i)
	}
	list := findings.List()
	pt.Equal(t, "count", len(list), 5)
	pt.Equal(t, "last", list[4].Message, "number 4 (and 95 more like it)")
}

func TestEndpointFindings(t *testing.T) {
	for url, want := range map[string][]string{
		"https://a.example/x":  nil,
		"grpc.a.example:443":   nil,
		"http://0.0.0.0:8000/": {"endpoint_local"},
		"https://[::1]/":       {"endpoint_local"},
		"http://a.example/":    {"endpoint_insecure"},
		"https://{host}/":      {"endpoint_templated"},
		"javascript:alert(1)":  {"endpoint_invalid"},
		"stdio://tool":         {"endpoint_invalid"},
	} {
		var r protocol.Reading
		r.AddEndpoint(catalog.Endpoint{URL: url})
		pt.Equal(t, url, pt.Codes(&r), want)
	}
}

func TestYAMLToJSON(t *testing.T) {
	for yaml, want := range map[string]string{
		"":                                       `null`,
		"b: 1.0\na: [True, ~, '1', 0x1F, .inf]":  `{"b":1.0,"a":[true,null,"1","0x1F",".inf"]}`,
		"200: no\nday: 2025-01-01":               `{"200":"no","day":"2025-01-01"}`,
		"a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}":  `{"a":{"x":1,"y":2},"b":{"y":3,"x":1}}`,
		"a: &a {x: 1}\nb: {<<: [*a, {x: 2, z}]}": `{"a":{"x":1},"b":{"x":1,"z":null}}`,
	} {
		got, err := protocol.YAMLToJSON([]byte(yaml))
		if err != nil || string(got) != want {
			t.Errorf("%q gave %s, %v; want %s", yaml, got, err, want)
		}
	}
}

func TestYAMLIsBounded(t *testing.T) {
	bomb := func(level string) string {
		var yaml strings.Builder
		yaml.WriteString("l0: &l0 {}\n")
		for i := 1; i < 20; i++ {
			fmt.Fprintf(&yaml, "l%d: &l%[1]d "+level+"\n", i, strings.Repeat(fmt.Sprintf("*l%d,", i-1), 9))
		}
		return yaml.String()
	}
	for yaml, want := range map[string]string{
		bomb("[%[2]s]"):       "aliases",
		bomb("{<<: [%[2]s]}"): "aliases",
		"a: &a [*a]":          "deeper",
		"a: &a {<<: *a}":      "deeper",
		"a: 1\na: 2":          "duplicate",
		strings.Repeat("[", 200) + strings.Repeat("]", 200): "deeper",
		strings.Repeat("#", protocol.MaxYAML+1):             "larger",
	} {
		if _, err := protocol.YAMLToJSON([]byte(yaml)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want an error about %q", yaml, err, want)
		}
	}
}

func FuzzYAMLToJSON(f *testing.F) {
	f.Add("a: &a {x: !!int 1}\nb: {<<: *a, ? [c]: !!bool d}")
	f.Fuzz(func(t *testing.T, yaml string) {
		if data, err := protocol.YAMLToJSON([]byte(yaml)); err == nil {
			if _, err := jsondoc.ParseAmbiguous(data); err != nil && !strings.Contains(err.Error(), "deeper") {
				t.Errorf("%q gave %s: %v", yaml, data, err)
			}
		}
	})
}
