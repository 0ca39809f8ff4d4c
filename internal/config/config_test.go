package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/vouchdex/vouchdex/internal/config"
)

func load(t *testing.T, text string) (config.Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "registry.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Load(path)
}

func TestReadsAFileHoweverItWasSaved(t *testing.T) {
	const clean = "network:\n  ca_file: ca.pem # ours\n  allow: [10.0.0.0/8]\n\ncrawl:\n  min_interval: 5m\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), "---\n" + clean + "\n\n", utf16} {
		got, err := load(t, text)
		if err != nil || got.Crawl.MinInterval != 5*time.Minute || got.Crawl.MaxInterval != 24*time.Hour || got.Network.Allow[0].String() != "10.0.0.0/8" ||
			!filepath.IsAbs(got.Network.CAFile) || filepath.Base(got.Network.CAFile) != "ca.pem" {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}

func TestEverythingMayBeLeftOut(t *testing.T) {
	for _, text := range []string{"", "# nothing yet\n", "---\n", "crawl:\nnetwork:\n"} {
		if got, err := load(t, text); err != nil || got.Crawl.Hosts != config.Default().Crawl.Hosts || got.Crawl.Schedule.Schedule == nil {
			t.Errorf("%q gives %+v, %v; want the defaults", text, got, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"network:\n  proxy: http://me:hunter2@proxy.example\n  alow: []\n": `line 3: unknown field "alow"`,
		"crawl: {hosts: 1}\ncrawl: {hosts: 2}\n":                           "line 2",
		"crawl: {hosts: many}":                                             "line 1",
		"crawl: {min_interval: 48h}":                                       "no more than max_interval",
		"crawl: {schedule: TZ=UTC}":                                        "no times",
		"network: {allow: [intranet]}":                                     "intranet",
		"submitters: [{did: 'did:web:a.example', role: boss}]":             `"boss" is not a role`,
		"submitters: [{did: 'did:web:a.example'}]":                         "needs a role",
		"sources: [{catalog: a.example}]":                                  "number 1: it needs a name",
		"sources: [{name: a, catalog: a.example, folder: x}]":              "exactly one of",
		"sources: [{name: a, folder: x}, {name: A, folder: y}]":            "the same name",
		"sources: [{name: a, domains: [a.example], credential: {env: X}}]": "needs an origin",
		"sources: [{name: a, catalog: 'https://me:hunter2@a.example'}]":    "user name or password",
		"pins: [{domain: a.example}]":                                      "pin",
		"crawl: {hosts: 1}\n---\npins: []\n":                               "more than one document",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "registry.yaml") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v, want the file and %q, and no password", text, err, want)
		}
	}
}
