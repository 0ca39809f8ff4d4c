package crawler_test

import (
	"strings"
	"testing"

	"github.com/vouchdex/vouchdex/crawler"
)

var targets = []struct{ text, want, host string }{
	{"agent.example", "https://agent.example/", "agent.example"},
	{" \tAgent.EXAMPLE./ \r\n", "https://agent.example/", "agent.example"},
	{"HTTPS://agent.example:443//#top", "https://agent.example/", "agent.example"},
	{"agent.example:8443", "https://agent.example:8443/", "agent.example"},
	{"//agent.example/A/../Card.json", "https://agent.example/Card.json", "agent.example"},
	{"agent.example/go?to=https://other.example", "https://agent.example/go?to=https://other.example", "agent.example"},
	{"bücher.example/mcp/", "https://xn--bcher-kva.example/mcp/", "xn--bcher-kva.example"},
	{"http://[::1]:80", "http://[::1]/", "::1"},
	{"DID:WBA:agent.example%3A8800:user:Alice#key-1", "did:wba:agent.example%3A8800:user:Alice", "agent.example"},
	{"did:web:agent.example:3000:a", "did:web:agent.example:3000:a", "agent.example"},
	{"WBA://Alice.Agent.example/", "wba://alice.agent.example", "agent.example"},
}

func TestParseTarget(t *testing.T) {
	for _, test := range targets {
		got := target(t, test.text)
		equal(t, test.text, []string{got.String(), got.Host()}, []string{test.want, test.host})
	}
}

func TestParseTargetRefuses(t *testing.T) {
	for _, text := range []string{
		"", "\x9a", "agent.example..", "two words", "ftp://agent.example", "file:///etc/hosts", "https://", "agent.example:99999",
		"did:", "did:key:z6Mk", "did:wba:", "did:wba:a%2Fb", "did:web:a.example::b", "wba://agent.example",
		"me:hunter2@agent.example", "https://agent.example/mcp?api_key=hunter2", strings.Repeat("a", 5000),
	} {
		if got, err := crawler.ParseTarget(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("ParseTarget(%.40q) = %v, %v; want an error without the secret", text, got, err)
		}
	}
}

func FuzzTargetRoundTrips(f *testing.F) {
	for _, test := range targets {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := crawler.ParseTarget(text)
		if err != nil {
			return
		}
		if again, err := crawler.ParseTarget(first.String()); err != nil || again != first || first.Host() == "" {
			t.Errorf("%q gave %#v, which read back as %#v, %v", text, first, again, err)
		}
	})
}
