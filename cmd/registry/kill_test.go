package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/vouchdex/vouchdex/client"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	rt "github.com/vouchdex/vouchdex/internal/registrytest"
	"github.com/vouchdex/vouchdex/internal/sharedtest"
)

func TestARestartAfterAKillGivesTheSameAnswers(t *testing.T) {
	u := newUser(t)
	running := u.serve("--offline", listening)
	for round := range 3 {
		var cards strings.Builder
		for i := range 300 {
			fmt.Fprintln(&cards, rt.Card(fmt.Sprint("Agent ", i+100*round), "a.example", strings.Repeat("rain ", i%5+round)+"snow"))
		}
		u.write("cards.jsonl", cards.String())
		u.expect(0, "import cards.jsonl")
		const search = "search rain snow --json --limit 50 --facets all"
		u.expect(0, "remove "+agentID.FindString(u.expect(0, search)))
		before := u.expect(0, search)

		_ = running.end(syscall.SIGKILL)
		running = u.serve("--offline", listening)
		if after := u.expect(0, search); after != before {
			t.Fatalf("before the kill:\n%s\nafter it:\n%s", before, after)
		}
	}
}

func TestTheOfficialExportIsMirroredAcrossAKill(t *testing.T) {
	export := string(sharedtest.Read(t, "mcp", "official-2025-12-18.jsonl"))
	u := newUser(t)
	var pages atomic.Int32
	midway := make(chan struct{})
	upstream := &rt.Upstream{Before: func(_ http.ResponseWriter, request *http.Request) bool {
		if pages.Add(1) != 12 {
			return false
		}
		close(midway)
		<-request.Context().Done()
		return true
	}}
	latest := map[string]string{}
	for line := range strings.Lines(export) {
		upstream.Put(line, time.Now())
		record := rt.Must(jsondoc.Parse([]byte(line)))(t)
		if record.Get("_meta").Get("io.modelcontextprotocol.registry/official").Get("isLatest").True() {
			latest[record.Get("server").Get("name").Text()] = record.Get("server").Get("version").Text()
		}
	}
	// The records name real hosts. This proxy is all that the registry can reach, and it serves only the upstream.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Host != "upstream.example" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		upstream.ServeHTTP(w, request)
	}))
	defer proxy.Close()
	u.write("registry.yaml", "network: {proxy: '"+proxy.URL+"', proxy_filters: true}\nsources: [{name: official, mcp_registry: 'http://upstream.example'}]")
	const flags = "--access public --config registry.yaml"
	first := u.serve(flags, listening)
	<-midway
	_ = first.end(syscall.SIGKILL)

	second := u.serve(flags, listening)
	for !strings.Contains(u.expect(0, "sources --json"), `"state": "ok"`) {
		time.Sleep(200 * time.Millisecond)
	}
	if served, all := upstream.Served(), strings.Count(export, "\n"); served != all {
		t.Errorf("the upstream sent %d records, want each of %d once", served, all)
	}
	registry := rt.Must(client.New(second.url, client.Options{}))(t)
	for search, more := (client.Search{Limit: 100}), true; more; more = search.Cursor != "" {
		page := rt.Must(registry.Search(t.Context(), search))(t)
		for _, result := range page.Results {
			if result.Version != latest[result.Name] {
				t.Errorf("%s is at %s, want %q", result.Name, result.Version, latest[result.Name])
			}
			delete(latest, result.Name)
		}
		search.Cursor = page.NextCursor
	}
	if len(latest) > 0 {
		t.Errorf("%d servers were not mirrored", len(latest))
	}
}
