package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	rt "github.com/vouchdex/vouchdex/internal/registrytest"
)

func TestTheDemo(t *testing.T) {
	u := newUser(t)
	demo := u.serve("--demo", "Ctrl-C")
	found := u.expect(0, "search convert dollars to euros", `ID +NAME +PROTOCOL +IDENTITY +REPUTATION +BEST MATCH\n\w+ +Currency Converter +a2a +signed +0\.[6-9]\d +Convert currency`)
	u.expect(0, "show "+agentID.FindString(found), `signed by a key that currency.example publishes`, `Skills\n +Convert currency`)
	u.expect(0, "search --limit 2 --facets protocol --protocol MCP,anp", `2 of \d+. For the next page, add --cursor`, `protocol: anp \(\d+\), mcp \(\d+\)\n`)
	u.expect(0, "identity invoices.example", `Identity +none`, `Signature +invalid`)
	u.expect(0, "identity hotel.example --signed", `^eyJ[\w-]+\.[\w-]+\.[\w-]+\n$`)
	u.expect(1, "identity nobody.example --json", `"results": \[\]`, "proved nothing")
	u.expect(1, "submit currency.example nobody.example ftp://x", `currency.example/: listed 1 agent`, `nobody.example/: nothing was listed`, "invalid_target")
	u.expect(0, "resolve track my parcel", "No agent can take this task", "Parcel Tracker: its latest probe found it broken")
	match := agentID.FindString(u.expect(0, "resolve book a hotel room --identity signed", `1. Hotel Front Desk`, `Reputation +0\.\d\d, rated, up`))
	accepted := strings.Fields(u.expect(0, "report "+match+" failure --reason timeout", "Reporter +did:key:"))[1]
	u.expect(0, "audit", "first audit", match+` has 0\.\d+ by \d+ signed reports, as published`)
	u.expect(0, "retract "+accepted)
	u.expect(0, "audit "+match, "has only grown")
	u.expect(0, "reputation "+agentID.FindString(u.expect(0, "search recipe")), "200 anonymous reports", `30 days +█+`)
	u.expect(0, "health --listen "+strings.TrimPrefix(demo.url, "http://"))

	rt.Check(t, demo.end(syscall.SIGTERM))
	if left, _ := filepath.Glob(u.path("vouchdex-*")); len(left) > 0 {
		t.Errorf("the demo left %v behind", left)
	}
}

func TestAPrivateRegistryWithItsDefaults(t *testing.T) {
	u := newUser(t)
	running := u.serve("--offline", listening)
	data := u.path(".local", "share", "vouchdex")
	if info := rt.Must(os.Stat(filepath.Join(data, tokenFile)))(t); info.Mode().Perm() != 0o600 {
		t.Errorf("the token's mode is %v", info.Mode())
	}
	u.expect(1, "serve --listen 127.0.0.1:0", "data folder .*vouchdex is in use by another process")

	u.write("cards/a.json", rt.Card("Agent", "a.example", "Adds a number."))
	u.write("cards/notes.json", `{"todo":[]}`)
	u.expect(0, "import cards", "not_a_descriptor +cards/notes.json", "Imported 1 entry from 2 documents: 1 added")
	u.write("cards/a.json", rt.Card("Agent", "a.example", "Adds \u0430 number."))
	u.write("cards/cut.json", `{"name":`)
	u.expect(1, "import cards --json", `"updated": 1`, `"source": "cards/cut.json"`, "truncated")
	u.expect(1, "import missing.json", "missing.json: no such file")

	id := agentID.FindString(u.expect(0, "search"))
	u.expect(0, "diff "+id, `changed /skills/s0/description\n- Adds a number.\n\+ Adds . number.\n\? at character 6, "a" became "." U\+0430`)
	u.expect(0, "sources", "no sources")
	u.expect(0, "remove "+id, "Removed")
	u.expect(1, "show "+id, "no agent has this id")

	u.expect(1, "search --data elsewhere", "needs a credential: set REGISTRY_TOKEN")
	rt.Check(t, running.end(syscall.SIGINT))
	u.expect(1, "search", "no registry answers at http://127.0.0.1")
}

func TestTheAdminTokenGoesOnlyToItsRegistry(t *testing.T) {
	u := newUser(t)
	running := u.serve("--offline", listening)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "" {
			t.Error("another server was sent the token")
		}
		fmt.Fprint(w, "<html>")
	}))
	defer other.Close()
	u.expect(1, "search --url "+other.URL, "did not answer as a registry does")
	u.expect(0, "search --url "+strings.Replace(running.url, "127.0.0.1", "localhost", 1))
}

func TestAPublishersTextCannotDriveTheTerminal(t *testing.T) {
	u := newUser(t)
	u.serve("--offline", listening)
	u.write("a.json", strings.Replace(rt.Card("NAME", "a.example", "NAME"), "NAME", `evil\u001b[2J\u009b\u202e\nforged`, 2))
	u.expect(0, "import a.json")
	id := agentID.FindString(u.expect(0, "search"))
	for _, line := range []string{"search evil", "search --json", "show " + id, "show --json " + id, "identity " + id, "check a.json"} {
		if printed := u.expect(0, line, `(?i)evil\\u001b`); strings.ContainsAny(printed, "\x1b\u009b\u202e") || strings.Contains(printed, "\nforged") {
			t.Errorf("registry %s prints %q", line, printed)
		}
	}
}

func TestCheck(t *testing.T) {
	u := newUser(t)
	site := httptest.NewServer(http.FileServer(http.Dir(u.path("site"))))
	defer site.Close()
	u.write("site"+rt.CardPath, rt.Card("Agent", "a.example", "adds"))
	u.write("allow.yaml", "network: {allow: [127.0.0.1]}")
	u.write("empty.jsonl", "\n")

	u.expect(0, "check --config allow.yaml "+site.URL, "Fetched +http://127.0.0.1", "Identity +none", "1 entry would be listed; 0 errors")
	u.expect(1, "check "+site.URL, "fetch_refused", "network.allow")
	if printed := u.expect(0, "check --json site"+rt.CardPath, `"entries": \[\s+{`, `"findings": \[\]`, `"revision": "sha256:`); strings.Contains(printed, "reputation") {
		t.Errorf("a check gives a reputation:\n%s", printed)
	}
	u.expect(1, "check --json allow.yaml", `"entries": \[\]`, "not_a_descriptor")
	u.expect(1, "check empty.jsonl", "empty.jsonl")
	u.expect(1, "check missing.json", "no such file")
}

func TestWrongUsage(t *testing.T) {
	u := newUser(t)
	for _, line := range []string{"", "frobnicate", "show", "search --limit many", "serve --access open", "serve --seed ftp://x", "submit a.example --key-id x"} {
		u.expect(exitUsage, line)
	}
	u.write("bad.yaml", "network:\n  proxi: x\n")
	u.expect(exitFailed, "serve --config bad.yaml", `bad.yaml: line 2: unknown field "proxi"`)
	u.serve("--offline", listening)
	u.expect(exitUsage, "search --protocol smtp", "smtp")
}
