package crawler_test

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

func TestBareDomainTriesEveryRoute(t *testing.T) {
	result := visit(t, site{
		cardPath:       text(card("Tides")),
		oldCardPath:    text(card("Old tides")),
		collectionPath: text(page("", "/inn/ad.json", "/ad.json")),
		"/inn/ad.json": text(description("Inn", chatInterface)),
		"/ad.json":     text(description("Hostel", chatInterface)),
		"/mcp":         mcpHandler(),
	}, "agent.example")
	const at = "https://agent.example"
	equal(t, "entries", urls(result), []string{at + cardPath, at + oldCardPath, at + "/inn/ad.json", at + "/ad.json", at + "/mcp"})
	equal(t, "findings", result.Findings, nil)
	for _, obs := range result.Observations {
		equal(t, "id", obs.Entry.ID, catalog.URLID(obs.Entry.URL))
		equal(t, "identity", string(obs.Entry.Identity.Level)+" "+obs.Entry.Identity.Domain, "domain agent.example")
	}
}

func TestAbsentRoutesMakeNoNoise(t *testing.T) {
	for about, rest := range map[string]http.Handler{
		"404":                 http.NotFoundHandler(),
		"a single-page app":   text("<!doctype html><title>Home</title>"),
		"an API's one answer": text(`{"status":"ok"}`),
		"a sign-in wall":      status(http.StatusUnauthorized, "WWW-Authenticate", "Bearer"),
		"a redirect home":     site{"/": text("<html></html>"), "*": http.RedirectHandler("/", http.StatusFound)},
		"a static host":       status(http.StatusNotImplemented),
		"a firewall":          status(http.StatusForbidden),
	} {
		t.Run(about, func(t *testing.T) {
			obs := only(t, visit(t, site{oldCardPath: text(card("Tides")), "*": rest}, "agent.example"))
			equal(t, "URL", obs.Entry.URL, "https://agent.example"+oldCardPath)

			empty := visit(t, site{"*": rest}, "agent.example")
			equal(t, "an empty host", append(codes(empty.Findings), string(empty.Outcome)), []string{"nothing_found", "not-found"})
		})
	}
}

func TestAFailingRouteIsNoErrorOfTheAgentThatWasFound(t *testing.T) {
	result := visit(t, site{cardPath: text(card("Tides")), "/mcp": status(http.StatusInternalServerError)}, "agent.example")
	equal(t, "outcome and findings", append(codes(result.Findings), string(result.Outcome)), []string{"route_unchecked", "read"})
}

func TestOneAgentUnderBothFileNamesIsListedOnce(t *testing.T) {
	older := `{"name":"Tides","url":"https://agent.example/a2a","skills":[]}`
	obs := only(t, visit(t, site{cardPath: text(card("Tides")), oldCardPath: text(older)}, "agent.example"))
	equal(t, "URL", obs.Entry.URL, "https://agent.example"+cardPath)
}

func TestBrokenCardAtAGuessedRouteIsReported(t *testing.T) {
	result := visit(t, site{cardPath: text(card("Tides")[:50]), oldCardPath: text(`{"name":"Deals","a2a":{"supported":false}}`)}, "agent.example")
	equal(t, "findings", codes(result.Findings), []string{"unreadable", "not_a_descriptor"})
	equal(t, "source", result.Findings[0].Source, "https://agent.example"+cardPath)
	equal(t, "outcome", result.Outcome, crawler.Unusable)
}

func TestCardBelowABasePath(t *testing.T) {
	host := site{"/v2/a2a/7" + cardPath: text(card("Tides")), "*": status(http.StatusUnauthorized)}
	for _, text := range []string{"agent.example/v2/a2a/7", "agent.example/v2/a2a/7/", "agent.example/v2/a2a/7" + cardPath} {
		equal(t, text, only(t, visit(t, host, text)).Entry.URL, "https://agent.example/v2/a2a/7"+cardPath)
	}
}

func TestCardIsAskedForAsVersionOne(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text(card("v"+r.Header.Get("A2A-Version"))).ServeHTTP(w, r)
	})
	equal(t, "name", only(t, visit(t, site{cardPath: echo}, "agent.example")).Entry.Name, "v1.0")
}

func TestOutcomes(t *testing.T) {
	for _, test := range []struct {
		answer  http.Handler
		outcome crawler.Outcome
		code    string
	}{
		{status(http.StatusNotFound), crawler.NotFound, "not_found"},
		{status(http.StatusGone), crawler.Gone, "gone"},
		{status(http.StatusServiceUnavailable), crawler.Unreachable, "unreachable"},
		{status(http.StatusUnauthorized), crawler.Unusable, "http_status"},
		{text("<html>Back soon</html>"), crawler.Unusable, "not_a_descriptor"},
		{text(strings.Repeat("[", 500)), crawler.Unusable, "too_deep"},
		{text(strings.Repeat(" ", crawler.MaxDocument+1)), crawler.Unusable, "too_large"},
		{http.RedirectHandler("/card.json", http.StatusFound), crawler.Unusable, "bad_redirect"},
	} {
		result := visit(t, site{"/card.json": test.answer}, "agent.example/card.json")
		equal(t, test.code, append(codes(result.Findings), string(result.Outcome)), []string{test.code, string(test.outcome)})
		equal(t, "source", result.Findings[0].Source, "https://agent.example/card.json")
	}
	result := visit(t, site{}, "unknown.example")
	equal(t, "no such host", append(codes(result.Findings), string(result.Outcome)), []string{"unreachable", "unreachable"})
}

func TestBusyHostIsLeftAlone(t *testing.T) {
	host := &recorder{Handler: status(http.StatusTooManyRequests, "Retry-After", "600")}
	result := visit(t, host, "agent.example")
	equal(t, "outcome", result.Outcome, crawler.Unreachable)
	equal(t, "pause", result.RetryAfter, 10*time.Minute)
	equal(t, "requests", host.seen(), []string{"GET /robots.txt"})
}

func TestOnlyAPermanentRedirectMovesAnEntry(t *testing.T) {
	c := newCrawler(t, fetchtest.Hosts{
		"old.example": site{
			"/moved.json": http.RedirectHandler("https://new.example/card.json", http.StatusPermanentRedirect),
			"/away.json":  http.RedirectHandler("https://new.example/card.json", http.StatusFound),
		},
		"new.example": text(card("Tides")),
	})
	for text, want := range map[string][]string{
		"old.example/moved.json": {"https://new.example/card.json", "https://old.example/moved.json", "new.example"},
		"old.example/away.json":  {"https://old.example/away.json", "", "new.example"},
	} {
		obs := only(t, c.Visit(t.Context(), crawler.Request{Target: target(t, text)}))
		equal(t, text, []string{obs.Entry.URL, obs.MovedFrom, obs.Entry.Identity.Domain}, want)
	}
}

func TestForeignEndpoints(t *testing.T) {
	doc := `{"name":"Tides","skills":[],"url":"https://API.agent.example/a2a","additionalInterfaces":[
		{"url":"grpc.agent.example:443","transport":"GRPC"}, {"url":"https://agent.example.other.example/"}, {"url":"https://{host}/a2a"}]}`
	var foreign []bool
	for _, endpoint := range only(t, visit(t, site{cardPath: text(doc)}, "agent.example")).Entry.Endpoints {
		foreign = append(foreign, endpoint.Foreign)
	}
	equal(t, "foreign", foreign, []bool{false, false, true, true})
}

func TestRefreshReadsOnlyItsURL(t *testing.T) {
	host := &recorder{Handler: site{"/": text(card("Tides")), "/inn": status(http.StatusUnauthorized), "*": text(card("Other"))}}
	c := newCrawler(t, fetchtest.Hosts{"agent.example": host})
	obs := only(t, c.Visit(t.Context(), crawler.Request{Target: target(t, "https://agent.example/"), Refresh: true}))
	equal(t, "name", obs.Entry.Name, "Tides")

	walled := c.Visit(t.Context(), crawler.Request{Target: target(t, "agent.example/inn"), Refresh: true, Protocol: catalog.ANP})
	equal(t, "a description behind a sign-in", walled.Outcome, crawler.Unusable)
	equal(t, "requests", host.seen(), []string{"GET /robots.txt", "GET /", "GET /robots.txt", "GET /inn"})
}

// The network's dialer sends every address to its own loopback listener.
func TestOnlyPrivateHostsLinkToPrivateHosts(t *testing.T) {
	links := site{
		collectionPath: text(page("", "https://inner.example/ad.json")),
		"/linked.json": text(description("Inn", `{"protocol":"openrpc","url":"https://inner.example/rpc.json"}`)),
		"/server.json": text(`{"name":"a.b/c","remotes":[{"url":"https://inner.example/mcp"}]}`),
	}
	inner := &recorder{Handler: site{"/ad.json": text(description("Inner", chatInterface))}}
	network := fetchtest.Serve(t, fetchtest.Hosts{"public.example": links})
	network.HandleAt("private.example", netip.MustParseAddr("10.0.0.1"), links)
	network.HandleAt("inner.example", netip.MustParseAddr("10.0.0.2"), inner)
	options := network.Options()
	options.Settings.Allow = []fetch.Range{{Prefix: netip.MustParsePrefix("10.0.0.0/8")}}
	c := &crawler.Crawler{Fetcher: fetchtest.Client(t, options)}

	for _, path := range []string{collectionPath, "/linked.json", "/server.json"} {
		c.Visit(t.Context(), crawler.Request{Target: target(t, "public.example"+path), AllowPrivate: true})
	}
	anonymous := c.Visit(t.Context(), crawler.Request{Target: target(t, "inner.example")})
	equal(t, "anonymous visit", append(codes(anonymous.Findings), string(anonymous.Outcome)), []string{"fetch_refused", "unusable"})
	equal(t, "requests to the inner host", inner.seen(), nil)

	obs := only(t, c.Visit(t.Context(), crawler.Request{Target: target(t, "private.example"), AllowPrivate: true}))
	equal(t, "private", obs.Private, true)
}
