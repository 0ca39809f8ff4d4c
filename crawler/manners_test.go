package crawler_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
	"github.com/vouchdex/vouchdex/verify"
)

func TestRobots(t *testing.T) {
	for _, test := range []struct {
		about  string
		robots http.Handler
		want   []string
	}{
		{"closed to all", text("User-agent: *\nDisallow: /"), []string{"robots_disallowed", "unusable"}},
		{"closed to us", text("User-agent: *\nAllow: /\n\nUser-agent: vouchdex\nDisallow: /"), []string{"robots_disallowed", "unusable"}},
		{"open to us", text("User-agent: *\nDisallow: /\n\nUser-agent: Vouchdex\nDisallow:"), []string{"read"}},
		{"open at the card", text("User-agent: *\nDisallow: /\nAllow: " + cardPath), []string{"read"}},
		{"behind a sign-in", status(http.StatusUnauthorized), []string{"read"}},
		{"a redirect loop", http.RedirectHandler("/robots.txt", http.StatusFound), []string{"read"}},
		{"too long", text(strings.Repeat("# filler\n", 600_000)), []string{"read"}},
		{"an outage", status(http.StatusInternalServerError), []string{"unreachable", "unreachable"}},
	} {
		for _, start := range []string{"agent.example", "agent.example" + cardPath} {
			host := &recorder{Handler: site{"/robots.txt": test.robots, cardPath: text(card("Tides"))}}
			equal(t, test.about+" at "+start, summary(visit(t, host, start)), test.want)
			if test.want[0] != "read" {
				equal(t, test.about+": requests", host.seen(), []string{"GET /robots.txt"})
			}
		}
	}
}

func TestRobotsIsRememberedUnlessItRefuses(t *testing.T) {
	robots := holding(text("User-agent: *\nDisallow: /"))
	host := &recorder{Handler: site{"/robots.txt": robots, cardPath: text(card("Tides"))}}
	m := remembering(t, fetchtest.Hosts{"agent.example": host})
	m.refresh(origin + cardPath)
	robots.set(text(""))
	only(t, m.refresh(origin+cardPath))
	equal(t, "notes of a visit that learnt nothing", m.refresh(origin+cardPath).Notes, nil)
	equal(t, "requests", host.seen(), []string{"GET /robots.txt", "GET /robots.txt", "GET " + cardPath, "GET " + cardPath})
}

func TestWhatRobotsDoesNotGovern(t *testing.T) {
	signed, keys := signCard(card("Tides"))
	closed := site{"/robots.txt": text("User-agent: *\nDisallow: /\nAllow: " + cardPath), cardPath: text(signed), verify.KeySetPath: keys, "/a.json": text(card("A"))}
	m := remembering(t, fetchtest.Hosts{
		"agent.example": closed, "in.agent.example": closed, "notagent.example": closed,
		"open.example": site{"/a.json": http.RedirectHandler(origin+"/a.json", http.StatusFound)},
	})
	equal(t, "keys", verdict(only(t, m.visit(origin+cardPath)).Entry), "signed valid")
	equal(t, "by a redirect", summary(m.visit("open.example/a.json")), []string{"robots_disallowed", "unusable"})
	m.IgnoreRobots = []string{"Agent.Example"}
	only(t, m.visit("agent.example/a.json"))
	only(t, m.visit("in.agent.example/a.json"))
	equal(t, "a longer name", m.visit("notagent.example/a.json").Outcome, crawler.Unusable)
}

// versioned serves a document under an ETag, and counts the times it sends it.
func versioned(etag, doc string, sent *atomic.Int64) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", etag)
		if r.Header.Get("If-None-Match") == etag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		sent.Add(1)
		text(doc).ServeHTTP(w, r)
	}
}

func TestConditionalRequests(t *testing.T) {
	var sent atomic.Int64
	signed, keySet := signCard(card("Tides"))
	doc, keys := holding(versioned(`"1"`, signed, &sent)), holding(keySet)
	m := remembering(t, fetchtest.Hosts{"agent.example": site{cardPath: doc, verify.KeySetPath: keys}})
	read := func() catalog.Entry { return only(t, m.refresh(origin+cardPath)).Entry }

	first := revision(read())
	equal(t, "revision", revision(read()), first)
	keys.set(http.NotFoundHandler())
	equal(t, "keys are still checked", verdict(read()), "domain key-not-found")
	equal(t, "bodies sent", sent.Load(), 1)

	doc.set(versioned(`"1"`, card("Changed under one ETag"), &sent))
	m.wait(5)
	equal(t, "within the week", read().Name, "Tides")
	m.wait(5)
	equal(t, "after it", read().Name, "Changed under one ETag")
}

func TestValidatorsHoldOnlyForTheirURLAndSecond(t *testing.T) {
	var sent atomic.Int64
	front := holding(http.RedirectHandler("/1.json", http.StatusFound))
	m := remembering(t, fetchtest.Hosts{"agent.example": site{"/a.json": front, "/1.json": versioned(`"x"`, card("One"), &sent), "/2.json": versioned(`"x"`, card("Two"), &sent)}})
	name := func() string { return only(t, m.refresh(origin+"/a.json")).Entry.Name }
	name()
	front.set(http.RedirectHandler("/2.json", http.StatusFound))
	equal(t, "after a new redirect", name(), "Two")

	dated := func(at time.Time, name string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "a.json", at, strings.NewReader(card(name)))
		}
	}
	for modified, want := range map[time.Time]string{time.Now().Add(-time.Hour): "Before", time.Now().Add(time.Hour): "After"} {
		m.wait(10)
		front.set(dated(modified, "Before"))
		name()
		front.set(dated(modified, "After"))
		equal(t, "by date", name(), want)
	}
}

func TestCredentialsStayWithTheirOriginAndOutOfNotes(t *testing.T) {
	var sent, leaked atomic.Int64
	private := site{
		"/list.json": versioned(`"1"`, string(catalogOf(
			entryOf("own", a2aType, link("/own.json"), words), entryOf("guest", a2aType, link("https://in.agent.example/guest.json")),
			entryOf("moved", a2aType, link("/moved.json")), entryOf("live", "application/mcp-server+json", `"data":`+standardCard))), &sent),
		"/own.json": versioned(`"1"`, card("Own"), &sent), "/mcp": mcpHandler(),
		"/moved.json": http.RedirectHandler("https://other.example/moved.json", http.StatusFound),
	}
	guest := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		leaked.Add(int64(len(r.Header.Get("X-Key"))))
		text(card("Guest")).ServeHTTP(w, r)
	})
	m := remembering(t, fetchtest.Hosts{"in.agent.example": guest, "other.example": guest, "agent.example": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		private.ServeHTTP(w, r)
	})})
	result := m.do(crawler.Request{Target: target(t, origin+"/list.json"), Credential: &crawler.Credential{Origin: origin, Header: http.Header{"X-Key": {"hunter2"}}}})
	equal(t, "entries", each(result.Observations, func(o catalog.Observation) string {
		return fmt.Sprint(o.Entry.Name, " ", len(o.Entry.Skills), o.Credentialed)
	}),
		[]string{"Own 1 true", "Guest 1 false", "Guest 1 true", "example.agent/atlas 2 true"})
	equal(t, "leaked", leaked.Load(), 0)
	for _, note := range result.Notes {
		if !strings.HasPrefix(note.Key, "robots ") {
			t.Errorf("%s was noted", note.Key)
		}
	}
}

func TestABodyWithACredentialIsNotRemembered(t *testing.T) {
	var sent atomic.Int64
	secret := `{"name":"Tides","skills":[],"authentication":{"credentials":"hunter2"}}`
	for _, doc := range []string{
		secret, string(catalogOf(entryOf("t", a2aType, `"data":`+secret))), page("", `/ad.json?a=1\u0026token=hunter2`),
		`{"serverInfo":{"name":"A"},"auth":{"type":"bearer","token":"hunter2"}}`,
	} {
		result := visit(t, site{"/a.json": versioned(`"1"`, doc, &sent)}, "agent.example/a.json")
		equal(t, doc, each(result.Notes, func(n crawler.Note) string { return n.Key }), []string{"robots " + origin})
		if slices.ContainsFunc(result.Observations, func(o catalog.Observation) bool { return bytes.Contains(o.Source, []byte("hunter2")) }) {
			t.Errorf("the source of %s keeps its credential", doc)
		}
	}
}

func TestA429EndsTheVisitToThatHost(t *testing.T) {
	busy := &recorder{Handler: site{"/robots.txt": text(""), "*": status(http.StatusTooManyRequests, "Retry-After", "600")}}
	m := remembering(t, fetchtest.Hosts{"busy.example": busy, "agent.example": site{
		"/list.json": text(page("", "https://busy.example/1.json", "https://busy.example/2.json", "/ad.json")), "/ad.json": text(description("Inn", chatInterface)),
	}})
	result := m.visit(origin + "/list.json")
	equal(t, "entries", urls(result), []string{origin + "/ad.json"})
	equal(t, "another host's pause", result.RetryAfter, 0)
	equal(t, "left", each(result.Unvisited, func(l crawler.Link) string { return l.Target.String() }), []string{"https://busy.example/2.json"})
	equal(t, "requests", len(busy.seen()), 2)

	result = m.visit("busy.example")
	equal(t, "pause", result.RetryAfter, 10*time.Minute)
	equal(t, "requests, with those already in flight", len(busy.seen()), 2+1+3)
}

func TestBudgetsForOtherHosts(t *testing.T) {
	guest := &recorder{Handler: site{"/robots.txt": text(""), "*": text(card("Tides"))}}
	hosts := fetchtest.Hosts{"guest.example": guest}
	var onOneHost, onManyHosts []string
	for i := range 130 {
		onOneHost = append(onOneHost, fmt.Sprintf("https://guest.example/%d.json", i))
		onManyHosts = append(onManyHosts, fmt.Sprintf("https://h%d.example/a.json", i))
		hosts[fmt.Sprintf("h%d.example", i)] = guest.Handler
	}
	hosts["agent.example"] = site{"/one.json": text(page("", onOneHost...)), "/many.json": text(page("", onManyHosts...))}
	m := remembering(t, hosts)
	for path, want := range map[string]int{"/one.json": 119, "/many.json": 50} {
		result := m.visit(origin + path)
		equal(t, path, []int{len(result.Observations), len(result.Unvisited)}, []int{want, 130 - want})
		equal(t, path, summary(result), []string{"visit_limit", "read"})
	}
	equal(t, "requests to one guest", len(guest.seen()), 120)
}

func TestABareDomainIsAskedForNothingTwice(t *testing.T) {
	host := &recorder{Handler: site{cardPath: text(card("Tides")), catalogPath: catalogOf(entryOf("t", a2aType, link(cardPath))),
		"/": text(`<link rel=ard href="` + catalogPath + `">`), "/robots.txt": text("Agentmap: " + catalogPath)}}
	only(t, visit(t, host, "agent.example"))
	gets := slices.DeleteFunc(slices.Sorted(slices.Values(host.seen())), func(r string) bool { return strings.HasSuffix(r, " /mcp") })
	equal(t, "requests", []int{len(gets), len(slices.Compact(gets))}, []int{13, 13})
}

// BenchmarkBareDomain counts the server's work too, and a TLS handshake each time.
func BenchmarkBareDomain(b *testing.B) {
	network := fetchtest.Serve(b, fetchtest.Hosts{"agent.example": site{cardPath: text(card("Tides"))}})
	c := &crawler.Crawler{Fetcher: fetchtest.Client(b, network.Options())}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		start := must(crawler.ParseTarget(fmt.Sprint("agent.example:", 20000+i%20000)))
		if result := c.Visit(b.Context(), crawler.Request{Target: start}); result.Outcome != crawler.Read {
			b.Fatal(result.Findings)
		}
	}
}
