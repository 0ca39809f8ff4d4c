package main

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify"
)

// A publisherFolder is a working folder with a card, a description and a key.
type publisherFolder struct{ *testing.T }

func newPublisherFolder(t *testing.T) publisherFolder {
	dir := t.TempDir()
	for _, name := range []string{"card.json", "description.json"} {
		content := publisherFolder{t}.read(filepath.Join("..", "..", "verify", "testdata", name))
		if err := os.WriteFile(filepath.Join(dir, name), append([]byte("\uFEFF"), content...), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	p := publisherFolder{t}
	p.succeed("keygen")
	return p
}

func (p publisherFolder) read(path string) []byte {
	p.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		p.Fatal(err)
	}
	return content
}

// run returns a command's exit status and all that it printed.
func (p publisherFolder) run(command string) (int, string) {
	printed, err := os.Create(filepath.Join(p.TempDir(), "printed"))
	if err != nil {
		p.Fatal(err)
	}
	defer printed.Close()
	defer func(stdout, stderr *os.File) { os.Stdout, os.Stderr = stdout, stderr }(os.Stdout, os.Stderr)
	os.Stdout, os.Stderr = printed, printed
	return run(strings.Fields(command)), string(p.read(printed.Name()))
}

func (p publisherFolder) succeed(command string) string {
	p.Helper()
	status, printed := p.run(command)
	if status != 0 {
		p.Fatalf("%s: status %d\n%s", command, status, printed)
	}
	return printed
}

func (p publisherFolder) sign(arguments string) signing {
	p.Helper()
	var result signing
	if err := json.Unmarshal([]byte(p.succeed("sign --json "+arguments)), &result); err != nil {
		p.Fatal(err)
	}
	return result
}

// Get serves the files of a signing at the URLs that it gave for them.
func (s signing) Get(_ context.Context, url string) ([]byte, error) {
	for _, file := range s.Files {
		if file.URL == url {
			return os.ReadFile(file.Path)
		}
	}
	return nil, verify.ErrNotFound
}

func (p publisherFolder) identity(s signing) catalog.Identity {
	prove := verify.Verifier{Documents: s}.Card
	if s.Protocol == catalog.ANP {
		prove = verify.Verifier{Documents: s}.Description
	}
	var entry catalog.Entry
	prove(p.Context(), p.read(s.Files[0].Path), s.Files[0].URL, time.Now()).Apply(&entry, catalog.Profile{})
	return entry.Identity
}

func TestKeygenKeepsItsKeySecretAndIntact(t *testing.T) {
	p := newPublisherFolder(t)
	first := p.read("signing-key.jwk")
	if info, _ := os.Stat("signing-key.jwk"); info.Mode().Perm() != 0o600 {
		t.Errorf("the key has mode %v", info.Mode())
	}
	if status, printed := p.run("keygen"); status != exitFailed || !strings.Contains(printed, "never overwritten") || !bytes.Equal(p.read("signing-key.jwk"), first) {
		t.Errorf("a second keygen gave %d: %s", status, printed)
	}
	if status, _ := p.run("keygen --alg HS256 --out shared.jwk"); status != exitUsage {
		t.Errorf("HS256 gave status %d", status)
	}
	printed := p.succeed("keygen --alg ES256 --out next.jwk --json")
	var secret map[string]string
	if err := json.Unmarshal(p.read("next.jwk"), &secret); err != nil || !strings.Contains(printed, secret["kid"]) || strings.Contains(printed, secret["d"]) {
		t.Errorf("got %v and printed %s", err, printed)
	}
}

func TestSignACardThenRotateItsKey(t *testing.T) {
	p := newPublisherFolder(t)
	first := p.sign("card.json")
	if id := p.identity(first); id.Signature != catalog.SignatureValid || first.Files[0].URL != "https://agent.example/.well-known/agent-card.json" {
		t.Errorf("got %+v for %+v", id, first)
	}
	p.succeed("keygen --alg ES256 --out next.jwk")
	second := p.sign("--key next.jwk " + first.Files[0].Path)
	if keys := p.identity(second).Keys(); len(keys) != 2 || bytes.Contains(p.read(second.Files[1].Path), []byte(`"d"`)) {
		t.Errorf("got the keys %v in %s", keys, p.read(second.Files[1].Path))
	}
}

func TestSignADescriptionTwice(t *testing.T) {
	p := newPublisherFolder(t)
	first := p.sign("description.json --url https://agent.example/hotel/ad.json")
	if id := p.identity(first); id.Signature != catalog.SignatureValid || id.DID != "did:wba:agent.example:hotel:e1_"+first.Thumbprint {
		t.Errorf("got %+v for %+v", id, first)
	}
	if second := p.sign(first.Files[0].Path); second.DIDDigest != first.DIDDigest || p.identity(second).Signature != catalog.SignatureValid {
		t.Errorf("got %+v after %+v", second, first)
	}
}

func TestSignRefusals(t *testing.T) {
	p := newPublisherFolder(t)
	p.succeed("keygen --out other.jwk")
	p.succeed("sign description.json --url https://agent.example/ad.json --key other.jwk")
	for arguments, cause := range map[string]string{
		"card.json --key absent.jwk":                                      "registry keygen",
		"card.json --key card.json":                                       "not an Ed25519, ECDSA or RSA private key",
		"card.json --url http://agent.example/card.json":                  "only over HTTPS",
		"card.json --url https://agent.example/%2e%2e/card.json":          "would leave the folder",
		"card.json --url https://agent.example/signing-key.jwk --out .":   "is the private key",
		"card.json --did did:web:agent.example":                           "for ANP descriptions",
		"signing-key.jwk":                                                 "neither an A2A card nor",
		"description.json":                                                "--url",
		"description.json --url https://agent.example/ad.json":            "does not list this key",
		"description.json --url https://a.example/ --did did:wba:a.b:e1_": "bound to another key",
	} {
		if status, printed := p.run("sign " + arguments); status != exitFailed || !strings.Contains(printed, cause) {
			t.Errorf("sign %s: got status %d and %q, want %q", arguments, status, printed, cause)
		}
	}
}
