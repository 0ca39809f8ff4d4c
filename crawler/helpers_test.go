package crawler_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

const (
	cardPath       = "/.well-known/agent-card.json"
	oldCardPath    = "/.well-known/agent.json"
	collectionPath = "/.well-known/agent-descriptions"
)

func card(name string) string {
	return `{"name":"` + name + `","description":"Tells the tides.","version":"1.0.0","capabilities":{},` +
		`"supportedInterfaces":[{"url":"https://agent.example/a2a","protocolBinding":"JSONRPC","protocolVersion":"1.0"}],` +
		`"defaultInputModes":["text/plain"],"defaultOutputModes":["text/plain"],` +
		`"skills":[{"id":"tides","name":"Tides","description":"High and low water.","tags":["sea"]}]}`
}

func description(name, interfaces string) string {
	return `{"protocolType":"ANP","type":"AgentDescription","name":"` + name + `","description":"Books rooms.","interfaces":[` + interfaces + `]}`
}

const chatInterface = `{"type":"NaturalLanguageInterface","protocol":"HTTP","url":"/chat","description":"Talk to it."}`

func page(next string, items ...string) string {
	for i, item := range items {
		items[i] = `{"@id":"` + item + `"}`
	}
	return `{"@type":"CollectionPage","items":[` + strings.Join(items, ",") + `],"next":"` + next + `"}`
}

// A site answers each path with its handler, and any other with that of "*".
type site map[string]http.Handler

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for _, key := range []string{r.URL.RequestURI(), r.URL.Path, "*"} {
		if handler := s[key]; handler != nil {
			handler.ServeHTTP(w, r)
			return
		}
	}
	http.NotFound(w, r)
}

type text string

func (t text) ServeHTTP(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, string(t)) }

func status(code int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(code)
	}
}

// A recorder notes the requests that its handler gets.
type recorder struct {
	http.Handler
	mu       sync.Mutex
	requests []string
}

func (rec *recorder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	rec.mu.Lock()
	rec.requests = append(rec.requests, r.Method+" "+r.URL.Path)
	rec.mu.Unlock()
	rec.Handler.ServeHTTP(w, r)
}

func (rec *recorder) seen() []string {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return rec.requests
}

func newCrawler(t *testing.T, hosts fetchtest.Hosts) *crawler.Crawler {
	return &crawler.Crawler{Fetcher: fetchtest.New(t, hosts)}
}

// A memory keeps a crawler's notes by its clock, as a registry does.
type memory struct {
	*crawler.Crawler
	t     *testing.T
	now   time.Time
	notes map[string]crawler.Note
	until map[string]time.Time
}

func remembering(t *testing.T, hosts fetchtest.Hosts) *memory {
	m := &memory{Crawler: newCrawler(t, hosts), t: t, now: time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC),
		notes: map[string]crawler.Note{}, until: map[string]time.Time{}}
	m.Now = func() time.Time { return m.now }
	m.Recall = func(_ context.Context, key string) []byte {
		if m.now.After(m.until[key]) {
			return nil
		}
		return m.notes[key].Value
	}
	return m
}

func (m *memory) do(request crawler.Request) crawler.Result {
	result := m.Visit(m.t.Context(), request)
	for _, note := range result.Notes {
		m.notes[note.Key], m.until[note.Key] = note, m.now.Add(note.Keep)
	}
	return result
}

func (m *memory) visit(text string) crawler.Result {
	return m.do(crawler.Request{Target: target(m.t, text)})
}

func (m *memory) refresh(text string) crawler.Result {
	return m.do(crawler.Request{Target: target(m.t, text), Refresh: true})
}

func (m *memory) wait(days int) { m.now = m.now.AddDate(0, 0, days) }

// A slot is a handler that a test replaces between visits.
type slot struct{ atomic.Pointer[http.Handler] }

func holding(handler http.Handler) *slot {
	s := new(slot)
	s.set(handler)
	return s
}

func (s *slot) set(handler http.Handler) { s.Store(&handler) }

func (s *slot) ServeHTTP(w http.ResponseWriter, r *http.Request) { (*s.Load()).ServeHTTP(w, r) }

func revision(entry catalog.Entry) catalog.Digest {
	return catalog.DigestOf(must(entry.Body().Encode()))
}

// summary is a result's findings and then its outcome.
func summary(result crawler.Result) []string {
	return append(codes(result.Findings), string(result.Outcome))
}

func target(t *testing.T, text string) crawler.Target {
	t.Helper()
	parsed, err := crawler.ParseTarget(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// visit serves one host as agent.example, and visits a target.
func visit(t *testing.T, host http.Handler, text string) crawler.Result {
	t.Helper()
	return newCrawler(t, fetchtest.Hosts{"agent.example": host}).Visit(t.Context(), crawler.Request{Target: target(t, text)})
}

func only(t *testing.T, result crawler.Result) catalog.Observation {
	t.Helper()
	if result.Outcome != crawler.Read || len(result.Observations) != 1 || len(result.Findings) != 0 {
		t.Fatalf("got %s with %v and %+v, want one entry and no findings", result.Outcome, urls(result), result.Findings)
	}
	return result.Observations[0]
}

func each[T any](items []T, get func(T) string) []string {
	var out []string
	for _, item := range items {
		out = append(out, get(item))
	}
	return out
}

func urls(result crawler.Result) []string {
	return each(result.Observations, func(o catalog.Observation) string { return o.Entry.URL })
}

func codes(findings []catalog.Finding) []string {
	return each(findings, func(f catalog.Finding) string { return f.Code })
}

func skillIDs(entry catalog.Entry) []string {
	return each(entry.Skills, func(s catalog.Skill) string { return s.ID })
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
