package fetch_test

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

func TestDo(t *testing.T) {
	client := fetchtest.New(t, fetchtest.Hosts{"a.example": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(http.StatusTeapot)
		fmt.Fprintln(w, r.Method, r.TLS != nil, r.Header.Get("X-Key"), string(body), strings.Fields(r.UserAgent())[0])
	})})

	got := do(t, client, fetch.Request{Method: http.MethodPost, URL: "HTTPS://A.example:443/x/../y?q=1#f", Header: http.Header{"x-key": {"k"}}, Body: []byte("hi")})
	const url = "https://a.example/y?q=1"
	if got.Status != http.StatusTeapot || string(got.Body) != "POST true k hi Vouchdex\n" || got.URL != url || got.PermanentURL != url || got.Private {
		t.Errorf("got %+v with body %q", got, got.Body)
	}
	if got := do(t, client, fetch.Request{URL: "http://a.example"}); string(got.Body) != "GET false   Vouchdex\n" {
		t.Errorf("plain HTTP to a public host gave %q", got.Body)
	}
}

func TestOfflineMakesNoLookupOrConnection(t *testing.T) {
	options := fetchtest.Serve(t, nil).Options()
	calls := recordDials(&options)
	options.Resolver = lookupFunc(func(host string) []netip.Addr { calls.add(host); return nil })
	options.Offline, options.Settings.Allow = true, ranges(t, "10.0.0.0/8")
	fails(t, fetchtest.Client(t, options), fetch.Request{URL: "https://a.example", AllowPrivate: true}, fetch.Offline, "--offline")
	if got := calls.all(); len(got) > 0 {
		t.Errorf("contacted %v", got)
	}
}

// rawAnswer writes bytes in place of an HTTP answer.
func rawAnswer(answer func(*http.Request) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, answer(r))
	}
}

func TestFailuresAreExplained(t *testing.T) {
	network := fetchtest.Serve(t, fetchtest.Hosts{
		"a.example":    text("ok"),
		"echo.example": rawAnswer(func(r *http.Request) string { return "GET " + r.RequestURI + "\r\n\r\n" }),
		"cut.example":  rawAnswer(func(*http.Request) string { return "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc" }),
		"gzip.example": rawAnswer(func(*http.Request) string { return "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\nnot compressed" }),
		"head.example": rawAnswer(func(*http.Request) string { return "HTTP/1.1 200 OK\r\nX: " + strings.Repeat("x", 1<<20) }),
	})
	network.Refuse("dead.example")
	client := fetchtest.Client(t, network.Options())
	for _, c := range []struct {
		url  string
		kind fetch.Kind
		says string
	}{
		{"file:///tmp/x", fetch.Invalid, "https://"},
		{"https://user:secret@a.example/", fetch.Invalid, "password"},
		{"https://nowhere.example/x", fetch.DNS, "cannot fetch https://nowhere.example/x: DNS has no address"},
		{"https://dead.example/", fetch.Connection, "refused"},
		{"https://a.example:80/", fetch.TLS, "speaks plain HTTP"},
		{"https://[3ffe::1]/", fetch.TLS, "handshake"},
		{"http://echo.example/", fetch.Connection, "not valid HTTP"},
		{"http://cut.example/", fetch.Connection, "before its answer was complete"},
		{"http://gzip.example/", fetch.Connection, "gzip"},
		{"http://head.example/", fetch.TooLarge, "headers"},
	} {
		t.Run(c.url, func(t *testing.T) { fails(t, client, fetch.Request{URL: c.url + "?token=secret"}, c.kind, c.says) })
	}
	fails(t, client, fetch.Request{URL: "https://a.example", Header: http.Header{"X": {"secret\r\nY: 1"}}}, fetch.Invalid, "line break")
}

func TestSizeLimitCountsDecompressedBytes(t *testing.T) {
	client := fetchtest.New(t, fetchtest.Hosts{
		"five.example": text("12345"),
		"404.example":  http.NotFoundHandler(),
		"bomb.example": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			zipper, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
			defer zipper.Close()
			_, _ = zipper.Write(make([]byte, fetch.DefaultMaxBytes+1))
		}),
	})
	if got := do(t, client, fetch.Request{URL: "https://five.example", MaxBytes: 5}); string(got.Body) != "12345" {
		t.Errorf("a body at the limit gave %q", got.Body)
	}
	fails(t, client, fetch.Request{URL: "https://five.example", MaxBytes: 4}, fetch.TooLarge, "limit of 4 bytes")
	fails(t, client, fetch.Request{URL: "https://bomb.example"}, fetch.TooLarge, "limit of 4194304 bytes")
	if got := do(t, client, fetch.Request{URL: "https://404.example", MaxBytes: 3}); got.Status != http.StatusNotFound || string(got.Body) != "404" {
		t.Errorf("an oversize error page gave %d %q", got.Status, got.Body)
	}
}

// retryablehttp has no time limit of its own.
func TestSlowHostsTimeOut(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"stall": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"drip": func(w http.ResponseWriter, r *http.Request) {
			for {
				_, _ = io.WriteString(w, " ")
				w.(http.Flusher).Flush()
				select {
				case <-r.Context().Done():
					return
				case <-time.After(time.Second):
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fails(t, fetchtest.InMemory(t, handler), fetch.Request{URL: "http://slow.example"}, fetch.Timeout, "too long")
			})
		})
	}
}

func TestOpenReadsAsTheAnswerArrives(t *testing.T) {
	client := fetchtest.New(t, fetchtest.Hosts{"a.example": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "first")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stream, err := client.Open(ctx, fetch.Request{URL: "https://a.example"})
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	lines := bufio.NewReader(stream)
	if line, err := lines.ReadString('\n'); line != "first\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	cancel()
	if _, err := lines.ReadString('\n'); fetch.KindOf(err) != fetch.Canceled || !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancel, got %v", err)
	}
}
