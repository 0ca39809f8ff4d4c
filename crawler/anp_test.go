package crawler_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"testing"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

func TestCollectionIsFollowed(t *testing.T) {
	inn := text(description("Inn", chatInterface))
	c := newCrawler(t, fetchtest.Hosts{
		"agent.example": site{
			collectionPath:             text(`{"@context":[],"@type":"CollectionPage","items":[{"url":"../a.json"},{"@id":"/missing.json"}],"next":"?page=2"}`),
			collectionPath + "?page=2": text(page(collectionPath, "/a.json", "https://other.example/b.json")),
			"/a.json":                  inn,
		},
		"other.example": inn,
	})
	result := c.Visit(t.Context(), crawler.Request{Target: target(t, "agent.example"+collectionPath)})
	equal(t, "entries", urls(result), []string{"https://agent.example/a.json", "https://other.example/b.json"})
	equal(t, "domain of the second", result.Observations[1].Entry.Identity.Domain, "other.example")
	equal(t, "the missing item and the loop", codes(result.Findings), []string{"not_found", "bad_link"})
	equal(t, "outcome", result.Outcome, crawler.Read)
}

func TestCollectionLimits(t *testing.T) {
	endless := func(itemsPerPage int) site {
		pages := func(w http.ResponseWriter, r *http.Request) {
			n, _ := strconv.Atoi(r.URL.RawQuery)
			items := make([]string, itemsPerPage)
			for i := range items {
				items[i] = fmt.Sprintf("/%d-%d.json", n, i)
			}
			text(page(fmt.Sprint("?", n+1), items...)).ServeHTTP(w, r)
		}
		return site{collectionPath: http.HandlerFunc(pages), "*": text(description("Inn", chatInterface))}
	}
	for itemsPerPage, want := range map[int]int{1: 50, 300: 500} {
		result := visit(t, endless(itemsPerPage), "agent.example"+collectionPath)
		equal(t, "entries", len(result.Observations), want)
		equal(t, "findings", slices.Compact(codes(result.Findings)), []string{"visit_limit"})
	}
	elsewhere := visit(t, text(page("https://other.example/2")), "agent.example"+collectionPath)
	equal(t, "a next page on another origin", codes(elsewhere.Findings), []string{"bad_link", "collection_empty"})
}

func TestSkillsComeFromLinkedDefinitions(t *testing.T) {
	entry := only(t, visit(t, site{
		"/ad.json":  text(description("Inn", `{"protocol":"OpenRPC","url":"rpc.json"},{"protocol":"YAML","url":"/api.yaml"},`+chatInterface)),
		"/rpc.json": text(`{"methods":[{"name":"book"}],"servers":[{"url":"/rpc"}]}`),
		"/api.yaml": text("paths:\n  /rooms:\n    get: {summary: Lists rooms}\n"),
	}, "agent.example")).Entry
	equal(t, "skills", skillIDs(entry), []string{"NaturalLanguageInterface", "book", "GET /rooms"})
	equal(t, "last endpoint", entry.Endpoints[3], catalog.Endpoint{URL: "https://agent.example/rpc", Binding: "jsonrpc"})
}

func TestUnreadDefinitionLeavesAStandIn(t *testing.T) {
	for _, test := range []struct {
		answer http.Handler
		code   string
		unread bool
	}{
		{status(http.StatusUnauthorized), "definition_unread", true},
		{status(http.StatusServiceUnavailable), "definition_unread", true},
		{text("<html>Back soon</html>"), "definition_unread", true},
		{status(http.StatusNotFound), "definition_unread", false},
		{text("a: [b"), "definition_invalid", false},
	} {
		obs := only(t, visit(t, site{
			"/ad.json":  text(description("Inn", `{"name":"Booking","protocol":"openrpc","url":"/rpc.json"}`)),
			"/rpc.json": test.answer,
		}, "agent.example/ad.json"))
		equal(t, "skills and findings", append(skillIDs(obs.Entry), codes(obs.Entry.Findings)...), []string{"Booking", test.code})
		equal(t, "unread", obs.SkillsUnread, test.unread)
	}
}

func TestDIDsAndHandlesLeadToDescriptions(t *testing.T) {
	const did = "did:wba:agent.example:inn"
	host := site{
		"/.well-known/handle/inn": text(`{"handle":"inn.agent.example","did":"` + did + `","status":"active","binding_generation":"1"}`),
		"/inn/did.json": text(`{"id":"` + did + `","service":[
			{"id":"#ad","type":"AgentDescription","serviceEndpoint":"https://agent.example/inn/ad.json"},
			{"id":"#handle","type":"ANPHandleService","serviceEndpoint":"https://agent.example/.well-known/handle/inn"}]}`),
		"/inn/ad.json":    text(description("Inn", chatInterface)),
		"/plain/did.json": text(`{"id":"did:web:agent.example:plain"}`),
		"/wrong/did.json": text(`{"id":"did:web:agent.example:other"}`),
	}
	for _, text := range []string{did, "wba://inn.agent.example", "inn.agent.example"} {
		equal(t, text, only(t, visit(t, host, text)).Entry.URL, "https://agent.example/inn/ad.json")
	}
	for text, want := range map[string][]string{
		"did:web:agent.example:plain": {"did_without_description", "unusable"},
		"did:web:agent.example:wrong": {"identifier_unresolved", "unusable"},
		"did:web:agent.example:none":  {"identifier_unresolved", "not-found"},
		"did:web:unknown.example":     {"identifier_unresolved", "unreachable"},
	} {
		result := visit(t, host, text)
		equal(t, text, append(codes(result.Findings), string(result.Outcome)), want)
	}
}

func TestDescriptionWhoseDIDDocumentIsAnothersIsListedUnproved(t *testing.T) {
	entry := only(t, visit(t, site{
		"/ad.json":              text(`{"@type":"ad:AgentDescription","name":"Inn","description":"Rooms.","did":"did:wba:agent.example"}`),
		"/.well-known/did.json": text(`{"id":"did:wba:agent.example:s"}`),
	}, "agent.example")).Entry
	equal(t, "claimed and proved DID", []string{entry.DID, entry.Identity.DID}, []string{"did:wba:agent.example", ""})
	if len(entry.Findings) != 2 || entry.Findings[0].Code != "no_endpoint" {
		t.Errorf("findings are %+v, want no_endpoint and one about the DID", entry.Findings)
	}
}
