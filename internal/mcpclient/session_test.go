package mcpclient_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
	"github.com/vouchdex/vouchdex/internal/mcpclient"
)

func TestQuirksLoseNoTools(t *testing.T) {
	const tools = `"result":{"tools":[{"name":"a"}]}`
	for name, m := range map[string]mock{
		"discover: no such method": {},
		"discover: 202":            {"server/discover": raw(202, "")},
		"discover: 400":            {"server/discover": raw(400, "Bad Request: no session")},
		"discover: 401":            {"server/discover": raw(401, "")},
		"discover: 404":            {"server/discover": raw(404, "<html>")},
		"discover: 500":            {"server/discover": raw(500, "")},
		"discover: null id":        {"server/discover": stream(`data: {"id":null,"error":{"code":-32600}}` + "\n\n")},
		"discover: empty result":   {"server/discover": result(`{}`)},
		"discover: older versions": {"server/discover": result(`{"supportedVersions":["2025-06-18"]}`)},
		"discover: hangs up":       {"server/discover": func(call) { panic(http.ErrAbortHandler) }},
		"an unknown version":       {"initialize": result(`{"protocolVersion":"2025-11-05","capabilities":{"tools":{}}}`)},
		"a line break in version":  {"initialize": result(`{"protocolVersion":"1\r\nX: y","capabilities":{"tools":{}}}`)},
		"undeclared tools":         {"initialize": result(`{"serverInfo":{"name":"x"}}`)},
		"a refused notification":   {"notifications/initialized": raw(500, "")},
		"no id in the answer":      {"tools/list": raw(200, "\uFEFF{"+tools+"}")},
		"an unfinished event":      {"tools/list": stream(`data: {"id":"2",` + tools + `}`)},
		"a chatty stream": {"tools/list": stream("\uFEFF: hello\r\n\r\nid: 1\r\ndata:\r\n\r\nevent: ping\r\ndata: now\r\n\r\n" +
			`data: {"id":2,"method":"ping"}` + "\r\n\r\n" + `data: {"id":77,"result":{}}` + "\r\n\r\n" +
			"event: message\r\ndata: {\"id\":2,\r\ndata: " + tools + "}\r\n\r\n")},
	} {
		t.Run(name, func(t *testing.T) { wantList(t, inspect(t, m).Tools, "", "a") })
	}
}

func TestAnOfferedVersionIsTaken(t *testing.T) {
	only := func(version string, accept answer) answer {
		return func(c call) {
			if c.param("protocolVersion").Text() == version || c.request.Header.Get("Mcp-Protocol-Version") == version {
				accept(c)
				return
			}
			raw(400, fmt.Sprintf(`{"id":1,"error":{"code":-32022,"data":{"supported":[%q]}}}`, version))(c)
		}
	}
	for version, m := range map[string]mock{
		"2027-03-01": {"server/discover": only("2027-03-01", result(`{"supportedVersions":["2027-03-01"]}`))},
		"2025-03-26": {"initialize": only("2025-03-26", result(`{"protocolVersion":"2025-03-26"}`))},
	} {
		m["tools/list"] = only(version, plainServer["tools/list"])
		got := inspect(t, m)
		wantList(t, got.Tools, "", "a")
		if got.ProtocolVersion != version {
			t.Errorf("agreed %q, want %q", got.ProtocolVersion, version)
		}
	}
}

func TestNotMCP(t *testing.T) {
	for _, c := range []struct {
		mock   mock
		status int
		says   string
	}{
		{mock{"*": raw(200, "<html>Welcome</html>")}, 200, "not JSON"},
		{mock{"*": raw(404, `{"detail":"Not Found"}`)}, 404, "not a JSON-RPC answer"},
		{mock{"*": result(`{"height":12}`)}, 200, "describes no server"},
		{mock{"*": raw(200, `{"error":{"code":-32601,"message":"no\u001b[2J"}}`)}, 200, `-32601, "no\x1b[2J"`},
		{mock{"*": raw(200, strings.Repeat("[", 1000))}, 200, "nested deeper"},
		{mock{"*": stream(": bye\n\n")}, 200, "ended without an answer"},
	} {
		_, err := inspectAs(t, c.mock, mcpclient.Endpoint{URL: endpointURL})
		if got, ok := errors.AsType[*mcpclient.NotMCPError](err); !ok || got.Status != c.status || !strings.Contains(got.Reason, c.says) {
			t.Errorf("got %v, want HTTP %d and %q", err, c.status, c.says)
		}
	}
}

func TestOtherFailures(t *testing.T) {
	var requests atomic.Int32
	busy := mock{"*": func(c call) { requests.Add(1); raw(429, "", "Retry-After", "600")(c) }}
	_, err := inspectAs(t, busy, mcpclient.Endpoint{URL: endpointURL})
	if got, ok := errors.AsType[*mcpclient.UnavailableError](err); !ok || got.RetryAfter != 10*time.Minute || requests.Load() != 1 {
		t.Errorf("a 429 gave %v after %d requests", err, requests.Load())
	}
	if _, err := inspectAs(t, busy, mcpclient.Endpoint{URL: "https://mcp.example/{tenant}"}); !errors.Is(err, mcpclient.ErrTemplated) {
		t.Errorf("a template gave %v", err)
	}
	if _, err := inspectAs(t, busy, mcpclient.Endpoint{URL: "https://nowhere.example/"}); fetch.KindOf(err) != fetch.DNS {
		t.Errorf("an unknown host gave %v", err)
	}
}

func TestCredentialsStayWithTheEndpoint(t *testing.T) {
	elsewhere := mock{"*": func(c call) {
		if key := c.request.Header.Get("X-Api-Key"); key != "" || c.request.URL.Path == "/messages" {
			t.Errorf("another origin got %s with key %q", c.request.URL, key)
		}
		plainServer["initialize"](c)
	}}
	for _, m := range []mock{
		{"*": raw(307, "", "Location", "https://other.example/mcp")},
		{"*": raw(405, ""), "GET": stream("event: endpoint\ndata: https://other.example/messages\n\n")},
	} {
		client := fetchtest.New(t, fetchtest.Hosts{"mcp.example": m, "other.example": elsewhere})
		_, _ = mcpclient.Inspect(t.Context(), client, mcpclient.Endpoint{URL: endpointURL, Header: http.Header{"X-Api-Key": {"k"}}})
	}
}

func stall(c call) { <-c.request.Context().Done() }

func drip(c call) {
	c.Header().Set("Content-Type", "text/event-stream")
	for {
		fmt.Fprint(c, ": still here\n\n")
		c.ResponseWriter.(http.Flusher).Flush()
		select {
		case <-c.request.Context().Done():
			return
		case <-time.After(time.Second):
		}
	}
}

func TestSlowServers(t *testing.T) {
	inspectSlow := func(t *testing.T, m mock, sse bool) (server mcpclient.Server, err error) {
		synctest.Test(t, func(t *testing.T) {
			server, err = mcpclient.Inspect(t.Context(), fetchtest.InMemory(t, m), mcpclient.Endpoint{URL: "http://mcp.example/", SSE: sse})
		})
		return server, err
	}
	for name, slow := range map[string]answer{"stall": stall, "drip": drip} {
		t.Run(name, func(t *testing.T) {
			if _, err := inspectSlow(t, mock{"*": slow}, false); fetch.KindOf(err) != fetch.Timeout {
				t.Errorf("a server that never answers gave %v", err)
			}
			got, _ := inspectSlow(t, mock{"server/discover": slow, "GET": slow}, true)
			wantList(t, got.Tools, "", "a")

			var deleted atomic.Bool
			got, _ = inspectSlow(t, mock{
				"initialize": func(c call) { c.Header().Set("Mcp-Session-Id", "s1"); plainServer["initialize"](c) },
				"tools/list": slow,
				"DELETE":     func(c call) { deleted.Store(c.request.Header.Get("Mcp-Session-Id") == "s1") },
			}, false)
			wantList(t, got.Tools, "too long")
			if !deleted.Load() {
				t.Error("the session was left open")
			}
		})
	}
}

func FuzzInspect(f *testing.F) {
	f.Add(`{"id":1,"result":{"supportedVersions":["2026-07-28"],"tools":[1],"nextCursor":""}}`, false)
	f.Add("event: endpoint\ndata: /m\n\ndata: {\"result\":{\"serverInfo\":{}}}\n\n", true)
	f.Fuzz(func(t *testing.T, body string, framed bool) {
		m := mock{"*": raw(200, body)}
		if framed {
			m["*"] = stream(body)
		}
		server, err := mcpclient.Inspect(t.Context(), fetchtest.InMemory(t, m), mcpclient.Endpoint{URL: "http://mcp.example/"})
		if err == nil && server.Transport == "" {
			t.Error("neither an error nor a server")
		}
	})
}
