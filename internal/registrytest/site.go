package registrytest

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/vouchdex/vouchdex/catalog"
)

// CardPath is where a host publishes its A2A card.
const CardPath = "/.well-known/agent-card.json"

// A Site is a host whose pages a test can change while it is being crawled.
type Site struct {
	mu    sync.Mutex
	pages map[string]http.Handler
	hits  map[string]int
}

// Site puts a host with no pages on the registry's internet.
func (r *Registry) Site(host string) *Site {
	site := &Site{pages: map[string]http.Handler{}, hits: map[string]int{}}
	r.Internet.Handle(host, site)
	return site
}

func (s *Site) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	s.mu.Lock()
	page, ok := s.pages[request.URL.Path]
	s.hits[request.URL.Path]++
	s.mu.Unlock()
	if !ok {
		page = http.NotFoundHandler()
	}
	page.ServeHTTP(w, request)
}

// Handle sets the handler of a path.
func (s *Site) Handle(path string, page http.Handler) *Site {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = page
	return s
}

// Serve publishes JSON at a path.
func (s *Site) Serve(path, content string) *Site {
	return s.Handle(path, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, content)
	}))
}

// Fail makes a path answer with a status.
func (s *Site) Fail(path string, status int) *Site {
	return s.Handle(path, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
}

// Hits returns how often a path was asked for.
func (s *Site) Hits(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hits[path]
}

// Card returns an A2A 1.0 card, on one line, with an endpoint on a host and a
// skill for each description.
func Card(name, host string, skills ...string) string {
	for i, description := range skills {
		skills[i] = fmt.Sprintf(`{"id":"s%d","name":"Skill %[1]d","description":%q,"tags":["test"]}`, i, description)
	}
	return fmt.Sprintf(`{"name":%q,"description":"An agent.","version":"1.0.0","capabilities":{"streaming":true},`+
		`"supportedInterfaces":[{"url":"https://%s/a2a","protocolBinding":"JSONRPC","protocolVersion":"1.0"}],`+
		`"defaultInputModes":["text/plain"],"defaultOutputModes":["text/plain"],"skills":[%s]}`, name, host, strings.Join(skills, ","))
}

// Codes returns the codes of findings, with spaces between.
func Codes(findings []catalog.Finding) string {
	var codes []string
	for _, finding := range findings {
		codes = append(codes, finding.Code)
	}
	return strings.Join(codes, " ")
}

// WantProblem fails a test unless err is a refusal with a code.
func WantProblem(t testing.TB, err error, code string) {
	t.Helper()
	if problem, ok := errors.AsType[*catalog.Problem](err); !ok || problem.Code != code {
		t.Errorf("got the error %v, want the problem %s", err, code)
	}
}
