package crawler_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
	"github.com/vouchdex/vouchdex/internal/sharedtest"
)

const (
	standardCard = `{"name":"example.agent/atlas","version":"1.0.0","description":"Maps.","remotes":[{"type":"streamable-http","url":"https://agent.example/mcp"}]}`
	olderCard    = `{"serverInfo":{"name":"Atlas"},"transport":{"type":"http","endpoint":"/mcp"},"tools":[{"name":"declared"}]}`
)

func TestACardAndItsEndpointAreOneEntry(t *testing.T) {
	for _, path := range []string{"/.well-known/mcp/server-card.json", "/.well-known/mcp.json", "/.well-known/mcp", "/.well-known/mcp-server", "/mcp/server-card"} {
		for _, doc := range []text{standardCard, olderCard} {
			entry := only(t, visit(t, site{path: doc, "/mcp": mcpHandler()}, "agent.example")).Entry
			equal(t, path, append(skillIDs(entry), entry.URL), []string{"elevation", "locate", origin + path})
		}
	}
	everywhere := site{
		catalogPath:             catalogOf(entryOf("atlas", "application/mcp-server+json", link("/mcp/server-card"))),
		"/mcp/server-card":      text(standardCard),
		"/.well-known/mcp.json": text(olderCard), "/.well-known/mcp": text(olderCard), "/mcp": mcpHandler(),
	}
	equal(t, "name", only(t, visit(t, everywhere, "agent.example")).Entry.Name, "example.agent/atlas")
}

func TestACardsToolsStandWhileItsServerIsGatedOrDown(t *testing.T) {
	for _, endpoint := range []http.Handler{status(http.StatusUnauthorized, "WWW-Authenticate", "Bearer"), status(http.StatusInternalServerError)} {
		obs := only(t, visit(t, site{"/.well-known/mcp.json": text(olderCard), "/mcp": endpoint}, "agent.example"))
		equal(t, "tools", skillIDs(obs.Entry), []string{"declared"})
		equal(t, "unread", obs.SkillsUnread, true)
	}
}

func TestResourcesThatComeAndGoStayOutOfTheRevision(t *testing.T) {
	var visits, rows atomic.Int64
	read := func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		panic("the crawler read a resource")
	}
	server := mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		server := atlas(r)
		server.AddPrompt(&mcp.Prompt{Name: "plan"}, nil)
		server.AddResource(&mcp.Resource{Name: "legend", URI: "ui://legend"}, read)
		for i := range 1 + rows.Load() {
			server.AddResource(&mcp.Resource{Name: "row", URI: fmt.Sprint("row://", visits.Load(), "/", i)}, read)
		}
		return server
	}, &mcp.StreamableHTTPOptions{DisableLocalhostProtection: true})
	m := remembering(t, fetchtest.Hosts{"agent.example": site{"/mcp": server}})
	offered := func() []string {
		visits.Add(1)
		return each(only(t, m.refresh(origin+"/mcp")).Entry.Resources, func(r catalog.Resource) string { return r.Name })
	}
	equal(t, "at first", offered(), []string{"plan", "legend", "row"})
	equal(t, "then", [][]string{offered(), offered()}, [][]string{{"plan", "legend"}, {"plan", "legend"}})
	rows.Store(150)
	equal(t, "a long list", offered(), []string{"plan"})
}

func TestEveryCapabilityIsProduced(t *testing.T) {
	for doc, want := range map[string][]string{
		`{"name":"A","skills":[],"capabilities":{"streaming":true,"pushNotifications":true,"extensions":[{"uri":"https://a2ui.org/a2a-extension/a2ui/v0.9"},
			{"uri":"https://github.com/google-agentic-commerce/ap2/tree/v0.1"},{"uri":"https://github.com/google-a2a/a2a-x402/v0.1"}]}}`: {"a2ui", "ap2", "push-notifications", "streaming", "x402"},
		description("B", `{"type":"MetaProtocolInterface","url":"/m","humanAuthorization":true}`):                                                        {"human-authorization", "meta-protocol"},
		`{"serverInfo":{"name":"C"},"capabilities":{"prompts":false,"extensions":{"io.modelcontextprotocol/ui":{},"io.modelcontextprotocol/tasks":{}}}}`: {"mcp-apps", "tasks"},
	} {
		equal(t, doc, only(t, visit(t, site{"/a.json": text(doc)}, "agent.example/a.json")).Entry.Capabilities, want)
	}
}

func importAll(t *testing.T, name, content string) (entries []catalog.Entry, findings []catalog.Finding) {
	t.Helper()
	for doc, err := range crawler.Split(name, strings.NewReader(content)) {
		if err != nil {
			t.Fatalf("%s: %v", doc.Source, err)
		}
		obs, why := new(crawler.Crawler).Import(doc)
		if findings = append(findings, why...); obs != nil {
			entries = append(entries, obs.Entry)
		}
	}
	return entries, findings
}

func TestImportOfCatalogsAndLists(t *testing.T) {
	entries, findings := importAll(t, "list.json", string(catalogOf(
		entryOf("tides", a2aType, `"data":`+card("Tides"), words),
		entryOf("more", catalogType, `"data":`+string(catalogOf(entryOf("atlas", "application/mcp-server-card+json", `"data":`+olderCard)))),
		entryOf("chat", aguiType, link(origin+"/run"), `"displayName":"Chat"`),
		entryOf("linked", a2aType, link(origin+cardPath)),
		entryOf("api", "application/openapi+json", link(origin+"/api.yaml")),
	)))
	equal(t, "entries", each(entries, func(e catalog.Entry) string { return string(e.Protocol) + " " + e.Name }), []string{"a2a Tides", "mcp Atlas", "ag-ui Chat"})
	equal(t, "examples", entries[0].Examples, []string{"when can I sail"})
	equal(t, "findings", each(findings, func(f catalog.Finding) string { return f.Code + " " + f.Source }), []string{"entry_not_fetched list.json#4", "entry_type_unread list.json#5"})

	entries, _ = importAll(t, "agents.json", string(agentList(2)))
	equal(t, "ACP", each(entries, func(e catalog.Entry) string { return e.Name }), []string{"echo0", "echo1"})
}

func TestRealCardsAndCatalogs(t *testing.T) {
	load := func(folder string, check func(name string, entries []catalog.Entry, findings []catalog.Finding)) {
		for _, path := range must(filepath.Glob(filepath.Join(sharedtest.Path(t, "mcp", folder), "*.json"))) {
			entries, findings := importAll(t, filepath.Base(path), string(must(os.ReadFile(path))))
			t.Log(filepath.Base(path), each(entries, func(e catalog.Entry) string { return fmt.Sprint(e.Name, e.Endpoints, len(e.Skills)) }), codes(findings))
			check(filepath.Base(path), entries, findings)
		}
	}
	load("cards", func(name string, entries []catalog.Entry, _ []catalog.Finding) {
		if len(entries) != 1 || entries[0].Protocol != catalog.MCP {
			t.Errorf("%s is not read as one MCP server", name)
		}
	})
	load("catalogs", func(name string, entries []catalog.Entry, findings []catalog.Finding) {
		if len(entries)+len(findings) == 0 || slices.ContainsFunc(findings, func(f catalog.Finding) bool { return !crawler.IsOtherFormat(f) }) {
			t.Errorf("%s gave %+v", name, findings)
		}
	})
}
