package crawler_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
	"github.com/vouchdex/vouchdex/verify"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func signCard(doc string) (signed string, keys text) {
	key := must(verify.GenerateKey("EdDSA"))
	return string(must(verify.SignCard([]byte(doc), key, "https://agent.example"+verify.KeySetPath))), text(verify.KeySet(key))
}

func verdict(entry catalog.Entry) string {
	return string(entry.Identity.Level) + " " + string(entry.Identity.Signature)
}

func TestSignedCards(t *testing.T) {
	signed, keys := signCard(card("Tides"))
	withSecret, secretKeys := signCard(strings.Replace(card("Tides"), "/a2a", "/a2a?key=hunter2", 1))
	for _, test := range []struct {
		about, card string
		keys        http.Handler
		verdict     string
		unreachable bool
	}{
		{"honest", signed, keys, "signed valid", false},
		{"verified before its credential is removed", withSecret, secretKeys, "signed valid", false},
		{"edited", strings.Replace(signed, "Tides", "Rides", 1), keys, "none invalid", false},
		{"no key set", signed, status(http.StatusNotFound), "domain key-not-found", false},
		{"keys by a redirect to another origin", signed, http.RedirectHandler("https://other.example/", http.StatusFound), "domain key-not-found", false},
		{"key server down", signed, status(http.StatusServiceUnavailable), "domain key-not-found", true},
	} {
		c := newCrawler(t, fetchtest.Hosts{"agent.example": site{cardPath: text(test.card), verify.KeySetPath: test.keys}, "other.example": keys})
		obs := only(t, c.Visit(t.Context(), crawler.Request{Target: target(t, "agent.example"+cardPath)}))
		equal(t, test.about, verdict(obs.Entry), test.verdict)
		equal(t, test.about+": endpoint signed", obs.Entry.Endpoints[0].Signed, test.verdict == "signed valid")
		equal(t, test.about+": keys unreachable", obs.KeysUnreachable, test.unreachable)
	}
}

func TestProofDoesNotCoverLinkedEndpoints(t *testing.T) {
	key, doc := must(verify.GenerateKey("EdDSA")), []byte(description("Inn", `{"protocol":"openrpc","url":"/rpc.json"}`))
	options := verify.DescriptionOptions{URL: "https://agent.example/ad.json", DID: "did:wba:agent.example", Now: time.Now()}
	entry := only(t, visit(t, site{
		"/ad.json":              text(must(verify.SignDescription(doc, key, options))),
		"/.well-known/did.json": text(must(must(options.Publication(doc, key)).DIDDocument(key, options.Now))),
		"/rpc.json":             text(`{"methods":[{"name":"book"}],"servers":[{"url":"/rpc"}]}`),
	}, "agent.example")).Entry
	equal(t, "verdict", verdict(entry), "signed valid")
	equal(t, "endpoints", entry.Endpoints, []catalog.Endpoint{
		{URL: "https://agent.example/rpc.json", Binding: "openrpc", Signed: true},
		{URL: "https://agent.example/rpc", Binding: "jsonrpc"},
	})
}

func TestOnlyCheckFileFetchesKeys(t *testing.T) {
	signed, keys := signCard(card("Tides"))
	host := &recorder{Handler: keys}
	c := newCrawler(t, fetchtest.Hosts{"agent.example": host})

	obs, _ := c.Import(crawler.Document{JSON: []byte(signed)})
	equal(t, "imported", verdict(obs.Entry), "none key-not-found")
	equal(t, "requests", host.seen(), nil)

	obs, _ = c.CheckFile(t.Context(), crawler.Document{JSON: []byte(signed)})
	equal(t, "checked", verdict(obs.Entry), "none untrusted-key")
	obs, _ = c.CheckFile(t.Context(), crawler.Document{JSON: []byte(strings.Replace(signed, "Tides", "Rides", 1))})
	equal(t, "checked after an edit", verdict(obs.Entry), "none invalid")
}
