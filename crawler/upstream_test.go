package crawler_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
	"github.com/vouchdex/vouchdex/internal/sharedtest"
)

const upstreamURL = "https://registry.example/api"

func record(name, version, status, remote string) string {
	return fmt.Sprintf(`{"server":{"name":%q,"description":"Maps.","version":%q,"remotes":[{"type":"streamable-http","url":%q}]},
		"_meta":{"io.modelcontextprotocol.registry/official":{"status":%q}}}`, name, version, remote, status)
}

func TestUpstreamPages(t *testing.T) {
	const first = "/api/v0.1/servers?include_deleted=true&limit=100"
	pages := site{
		first: text(`{"servers":[` + record("a.b/c", "1", "active", "") + `,{"x":1,"x":2}],"metadata":{"nextCursor":"a.b/c:1+x"}}`),
		"/api/v0.1/servers?cursor=a.b%2Fc%3A1%2Bx&include_deleted=true&limit=100&updated_since=2027-01-02T03%3A00%3A00Z": text(`{"servers":null,"metadata":{"nextCursor":null}}`),
	}
	c := newCrawler(t, fetchtest.Hosts{"registry.example": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer t" {
			pages.ServeHTTP(w, r)
		}
	})})
	for _, suffix := range []string{"", "/", "/v0.1", "/v0.1/servers/", "/servers"} {
		u := crawler.Upstream{URL: upstreamURL + suffix, Credential: &crawler.Credential{Origin: "https://Registry.example:443", Header: http.Header{"Authorization": {"Bearer t"}}}}
		docs, next, err := c.UpstreamPage(t.Context(), u, "", time.Time{})
		if err != nil || len(docs) != 2 {
			t.Fatalf("%s gave %d records, %v", u.URL, len(docs), err)
		}
		obs, _ := c.Mirror(u, docs[0])
		equal(t, "entry", fmt.Sprint(obs.Entry.ID, " ", obs.Entry.URL, " ", obs.Credentialed), string(catalog.UpstreamID(upstreamURL, "a.b/c"))+" "+upstreamURL+"/v0.1/servers/a.b%2Fc/versions/latest true")
		_, why := c.Mirror(u, docs[1])
		equal(t, "an odd record", codes(why), []string{"not_a_descriptor"})

		docs, next, err = c.UpstreamPage(t.Context(), u, next, time.Date(2027, 1, 2, 4, 0, 0, 0, time.FixedZone("", 3600)))
		equal(t, "last page", fmt.Sprintf("%d %q %v", len(docs), next, err), `0 "" <nil>`)
	}
}

func TestUpstreamFailures(t *testing.T) {
	for cause, test := range map[string]struct {
		answer http.Handler
		pause  time.Duration
	}{
		"429":          {status(http.StatusTooManyRequests, "Retry-After", "90"), 90 * time.Second},
		"not a page":   {text(`{"status":"maintenance"}`), 0},
		"names itself": {text(`{"servers":[],"metadata":{"next_cursor":"c"}}`), 0},
	} {
		_, _, err := newCrawler(t, fetchtest.Hosts{"registry.example": test.answer}).UpstreamPage(t.Context(), crawler.Upstream{URL: upstreamURL}, "c", time.Time{})
		if err == nil || !strings.Contains(err.Error(), cause) || crawler.RetryAfter(err) != test.pause {
			t.Errorf("%s gave %v and a pause of %v", cause, err, crawler.RetryAfter(err))
		}
	}
}

func TestMirroredRecords(t *testing.T) {
	c, u := newCrawler(t, fetchtest.Hosts{"agent.example": site{"/mcp": mcpHandler()}}), crawler.Upstream{URL: upstreamURL}
	for _, test := range []struct {
		name, status, endpoint, remote string
		foreign                        bool
		tools                          []string
	}{
		{"example.agent/atlas", "active", origin + "/mcp", origin + "/mcp", false, []string{"elevation", "locate"}},
		{"io.github.x/atlas", "deprecated", origin + "/mcp", origin + "/mcp", true, []string{"elevation", "locate"}},
		{"io.github.x/pages", "active", "https://y.github.io/{id}", "", true, nil},
		{"example.agent/atlas", "deleted", origin + "/mcp", "", false, nil},
		{"example.agent/down", "active", origin + "/none", origin + "/none", false, nil},
	} {
		doc := crawler.Document{JSON: []byte(record(test.name, "1.0.0", test.status, test.endpoint))}
		mirrored, _ := c.Mirror(u, doc)
		visited := only(t, c.VisitMirrored(t.Context(), u, doc))
		for _, obs := range []catalog.Observation{*mirrored, visited} {
			equal(t, test.name, []any{obs.Entry.Identity.Level, obs.Entry.Identity.Domain, obs.Remote, obs.Entry.Endpoints[0].Foreign, obs.Release.Status, obs.Entry.ID},
				[]any{catalog.LevelAttested, "", test.remote, test.foreign, test.status, mirrored.Entry.ID})
		}
		equal(t, test.name+": tools", skillIDs(visited.Entry), test.tools)
		equal(t, test.name+": unread", []bool{mirrored.SkillsUnread, visited.SkillsUnread}, []bool{test.remote != "", test.remote != "" && test.tools == nil})
	}
}

func TestTheRealExportIsMirrored(t *testing.T) {
	for line := range strings.Lines(string(sharedtest.Read(t, "mcp", "official-2025-12-18.jsonl"))) {
		if obs, why := new(crawler.Crawler).Mirror(crawler.Upstream{URL: upstreamURL}, crawler.Document{JSON: []byte(line)}); obs == nil {
			t.Errorf("%+v", why)
		}
	}
}
