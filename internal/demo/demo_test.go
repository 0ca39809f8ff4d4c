package demo_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/demo"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

func start(t *testing.T) (*demo.Agents, *fetch.Client) {
	t.Helper()
	agents, err := demo.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { agents.Close() })
	return agents, fetchtest.Client(t, agents.Network())
}

func TestEachSampleShowsWhatItIsMeantTo(t *testing.T) {
	// By name: the protocol, identity level, signature and number of skills, and
	// whether there is anything to tell the publisher.
	want := map[string]string{
		"Currency Converter":  "a2a signed valid 3",
		"Flight Finder":       "a2a signed valid 3",
		"Payroll Assistant":   "a2a signed valid 2",
		"Document Translator": "a2a signed partial 3 findings",
		"Invoice Reader":      "a2a none invalid 2 findings",
		"Contract Reviewer":   "a2a domain untrusted-key 2 findings",
		"Recipe Planner":      "a2a domain unsigned 2",
		"Parcel Tracker":      "a2a domain unsigned 2",
		"Taxi Dispatcher":     "a2a domain unsigned 2",
		"Dictionary":          "a2a domain unsigned 2",
		"Code Reviewer":       "a2a domain unsigned 2",

		"Hotel Front Desk":     "anp signed valid 3",
		"Rail Journey Planner": "anp signed valid 2",
		"Concert Box Office":   "anp none invalid 2 findings",
		"Florist":              "anp domain unsigned 2",
		"Bakery":               "anp domain unsigned 2",
		"茶馆助手":                 "anp domain unsigned 3",

		"example.weather/weather":     "mcp domain unsigned 3",
		"maps":                        "mcp domain unsigned 3",
		"example.warehouse/warehouse": "mcp domain unsigned 3",
		"example.calendar/calendar":   "mcp domain unsigned 0 findings",
		"example.notes/notes":         "mcp domain unsigned 2 findings",
	}
	agents, client := start(t)
	got := map[string]string{}
	for _, text := range agents.Targets() {
		target, err := crawler.ParseTarget(text)
		if err != nil {
			t.Fatal(err)
		}
		result := (&crawler.Crawler{Fetcher: client}).Visit(t.Context(), crawler.Request{Target: target})
		if result.Outcome != crawler.Read || len(result.Findings) > 0 {
			t.Errorf("%s: %s, %v", text, result.Outcome, result.Findings)
		}
		for _, observation := range result.Observations {
			entry := observation.Entry
			summary := fmt.Sprint(entry.Protocol, " ", entry.Identity.Level, " ", entry.Identity.Signature, " ", len(entry.Skills))
			if len(entry.Findings) > 0 {
				summary += " findings"
			}
			got[entry.Name] += summary
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEndpoints(t *testing.T) {
	_, client := start(t)
	for _, c := range []struct{ url, method, want string }{
		{"https://currency.example/a2a", "GetTask", "-32001"},
		{"https://impostor.example/a2a", "GetTask", "-32001"},
		{"https://dictionary.example/a2a", "tasks/get", "-32001"},
		{"https://hotel.example/rpc", "rpc.discover", "-32601"},
		{"https://payroll.example/a2a", "GetTask", "401"},
		{"https://parcels.example/a2a", "GetTask", "404"},
		{"https://api.taxis.example/a2a", "GetTask", "refused the connection"},
		{"https://not-a-sample.example/a2a", "GetTask", "DNS has no address"},
	} {
		response, err := client.Do(t.Context(), fetch.Request{
			Method: http.MethodPost,
			URL:    c.url,
			Header: http.Header{"Content-Type": {"application/json"}, "A2A-Version": {"1.0"}},
			Body:   fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":%q,"params":{"id":"absent"}}`, c.method),
		})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%d %s", response.Status, response.Body)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s gave %s, want %s", c.url, got, c.want)
		}
	}
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		agents, err := demo.Start()
		if err != nil {
			b.Fatal(err)
		}
		agents.Close()
	}
}
