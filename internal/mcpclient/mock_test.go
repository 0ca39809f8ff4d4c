package mcpclient_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/mcpclient"
)

const endpointURL = "https://mcp.example/mcp"

// A call is one request to a mock.
type call struct {
	http.ResponseWriter
	request *http.Request
	message jsondoc.Value
}

func (c call) param(name string) jsondoc.Value { return c.message.Get("params").Get(name) }

type answer func(call)

func result(body string) answer {
	return func(c call) {
		fmt.Fprintf(c, `{"jsonrpc":"2.0","id":%s,"result":%s}`, c.message.Get("id").JSON(), body)
	}
}

func raw(status int, body string, header ...string) answer {
	return func(c call) {
		for pair := range slices.Chunk(header, 2) {
			c.Header().Add(pair[0], pair[1])
		}
		c.WriteHeader(status)
		_, _ = io.WriteString(c, body)
	}
}

func stream(body string) answer { return raw(http.StatusOK, body, "Content-Type", "text/event-stream") }

var noSuchMethod = raw(http.StatusOK, `{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"no such method"}}`)

// A mock answers by JSON-RPC method, or by HTTP method where there is none.
// What it leaves out is answered as by a plain server of 2025 with one tool.
type mock map[string]answer

var plainServer = mock{
	"initialize":                result(`{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"mock"}}`),
	"notifications/initialized": raw(http.StatusAccepted, ""),
	"tools/list":                result(`{"tools":[{"name":"a"}]}`),
	http.MethodGet:              raw(http.StatusNotFound, ""),
}

func (m mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	message, _ := jsondoc.Parse(body)
	method := r.Method
	if message.Exists() {
		method = message.Get("method").Text()
	}
	for _, a := range []answer{m[method], m["*"], plainServer[method], noSuchMethod} {
		if a != nil {
			a(call{w, r, message})
			return
		}
	}
}

func inspectAs(t *testing.T, handler http.Handler, endpoint mcpclient.Endpoint) (mcpclient.Server, error) {
	return mcpclient.Inspect(t.Context(), fetchtest.New(t, fetchtest.Hosts{"mcp.example": handler}), endpoint)
}

func inspect(t *testing.T, handler http.Handler) mcpclient.Server {
	t.Helper()
	server, err := inspectAs(t, handler, mcpclient.Endpoint{URL: endpointURL})
	if err != nil {
		t.Fatal(err)
	}
	return server
}

// wantList checks a list's names, and that it is complete or says why not.
func wantList(t *testing.T, list mcpclient.List, incomplete string, names ...string) {
	t.Helper()
	var got []string
	for _, item := range list.Items {
		got = append(got, item.Get("name").Literal())
	}
	if !slices.Equal(got, names) || !strings.Contains(list.Incomplete, incomplete) || incomplete == "" && list.Incomplete != "" {
		t.Errorf("got %q, incomplete %q; want %q, incomplete %q", got, list.Incomplete, names, incomplete)
	}
}
