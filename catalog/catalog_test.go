package catalog_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/vouchdex/vouchdex/catalog"
)

func TestNormalizeURL(t *testing.T) {
	for raw, want := range map[string]string{
		"\tHTTPS://Agent.Example.:443/a/../Card.json#top\n": "https://agent.example/Card.json",
		"http://agent.example:0080":                         "http://agent.example/",
		"https://bücher.example:8443/a%2Fb?x=1":             "https://xn--bcher-kva.example:8443/a%2Fb?x=1",
		"https://[2001:DB8::0:1]:443/x?":                    "https://[2001:db8::1]/x",
		"https://my_host.internal/":                         "https://my_host.internal/",
	} {
		if got, err := catalog.NormalizeURL(raw); got != want {
			t.Errorf("NormalizeURL(%q) = %q, %v; want %q", raw, got, err, want)
		}
	}
	for _, raw := range []string{"", "agent.example", "file:///etc/hosts", "https://", "https://a b/", "https://a../", "https://\x9a/", "https://a:99999/", "https://me:hunter2@a.example/", "https://me:hunter2@a.example/%zz"} {
		if got, err := catalog.NormalizeURL(raw); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("NormalizeURL(%q) = %q, %v; want an error with no password", raw, got, err)
		}
	}
}

// Ids are stored and handed out, so these values can never change.
func TestIDsAreStable(t *testing.T) {
	for _, c := range []struct{ got, want catalog.ID }{
		{catalog.URLID("https://agent.example/mcp"), "5roxv4craskztjwibnfc7tkv"},
		{catalog.URLID("https://agent.example/mcp/"), "5roxv4craskztjwibnfc7tkv"},
		{catalog.ImportID(catalog.MCP, "com.example/weather"), "u6geg3apqhmamrwokisu66bu"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
	if catalog.ImportID(catalog.A2A, "ab", "c") == catalog.ImportID(catalog.A2A, "a", "bc") {
		t.Error("the parts of a key run together")
	}
}

func TestRegistrableDomain(t *testing.T) {
	for host, want := range map[string]string{
		"a.b.example.co.uk": "example.co.uk", "me.github.io": "me.github.io", "192.0.2.1": "192.0.2.1", "localhost": "localhost",
	} {
		if got := catalog.RegistrableDomain(host); got != want {
			t.Errorf("RegistrableDomain(%q) = %q, want %q", host, got, want)
		}
	}
}

func TestVisible(t *testing.T) {
	const text, want = "a\x1b[2J\nb\u202Ec\u200B\U000E0041\u009B 茶 ☀️", `a\u001B[2J b\u202Ec\u200B\U000E0041\u009B 茶 ☀️`
	if got := catalog.Visible(text); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestClipKeepsWhatFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.String().Draw(t, "text"), rapid.IntRange(1, 10).Draw(t, "limit")
		want := text
		if utf8.RuneCountInString(text) > limit {
			want = string([]rune(text)[:limit-1]) + "…"
		}
		if got := catalog.Clip(text, limit); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
