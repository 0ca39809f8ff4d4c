package robots_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vouchdex/vouchdex/crawler/internal/robots"
)

func allows(file, path string) bool {
	return robots.Parse(file, "Vouchdex").Allows("https://a.example" + path)
}

func TestRules(t *testing.T) {
	const all = "User-agent: *\n"
	for _, test := range []struct {
		file, path string
		want       bool
	}{
		{"Disallow: /", "/a", true},
		{"\uFEFFuser-AGENT : * # all\r\rDISALLOW: /a # not this\r", "/ab", false},
		{all + "Disallow: /a", "/A", true},
		{all + "Disallow: /a\nAllow: /a", "/a", true},
		{all + "Allow: /a\nDisallow: /a/b", "/a/b/c", false},
		{all + "Disallow: /*.json$", "/a.json?x", true},
		{all + "Disallow: /*?x", "/a.json?x", false},
		{all + "Disallow: /%62ツ", "/b%e3%83%84", false},
		{all + "Disallow: /a%2Fb", "/a/b", true},
		{all + "Disallow: /a%2a", "/a*", false},
		{all + "Disallow: /\nUser-agent: Vouchdex", "/a", true},
		{"User-agent: vouchdex/2\nSitemap: /s\nUser-agent: other\nDisallow: /a", "/a", false},
		{"User-agent: Vouchdex\nDisallow: /a\nUser-agent: other\nDisallow: /b", "/b", true},
		{"User-agent: Vouchdex\nDisallow: /a\n" + all + "Allow: /\nUser-agent: Vouchdex\nDisallow: /b", "/b", false},
		{"User-agent: Vouch\nUser-agent: Vouchdex-images\nDisallow: /", "/a", true},
	} {
		if got := allows(test.file, test.path); got != test.want {
			t.Errorf("%q allows %s: %t", test.file, test.path, got)
		}
	}
}

func TestPatternsMatchAsRegularExpressions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern, path := rapid.StringMatching(`/[ab*]{0,6}\$?`).Draw(t, "pattern"), rapid.StringMatching(`/[ab]{0,8}`).Draw(t, "path")
		matches := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*")).MatchString(path)
		if allows("User-agent: *\nDisallow: "+pattern, path) == matches {
			t.Fatalf("matches: %t", matches)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /a*%2$\nAgentmap: /m", "/a%2")
	f.Fuzz(func(_ *testing.T, file, path string) { allows(file, path) })
}
