package fetch_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vouchdex/vouchdex/internal/fetch"
)

func text(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func redirect(status int, location string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", location)
		w.WriteHeader(status)
	}
}

func do(t *testing.T, client *fetch.Client, request fetch.Request) *fetch.Response {
	t.Helper()
	response, err := client.Do(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

// fails checks that a request fails with that kind, in words that include says.
func fails(t *testing.T, client *fetch.Client, request fetch.Request, kind fetch.Kind, says string) {
	t.Helper()
	_, err := client.Do(t.Context(), request)
	if fetch.KindOf(err) != kind || !strings.Contains(err.Error(), says) {
		t.Fatalf("%s: got %q error %v, want %q saying %q", request.URL, fetch.KindOf(err), err, kind, says)
	}
	if strings.Contains(err.Error(), "secret") {
		t.Errorf("the error repeats a secret: %v", err)
	}
}

func ranges(t *testing.T, texts ...string) []fetch.Range {
	t.Helper()
	parsed := make([]fetch.Range, len(texts))
	for i, text := range texts {
		if err := parsed[i].UnmarshalText([]byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return parsed
}

// A journal is a list that handlers and dialers can add to.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(line string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, line)
}

func (j *journal) all() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.lines)
}

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

func (f dialFunc) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return f(ctx, network, address)
}

type lookupFunc func(host string) []netip.Addr

func (f lookupFunc) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	return f(host), nil
}

// recordDials makes the options' dialer note each address that it is given.
func recordDials(options *fetch.Options) *journal {
	dials, dialer := new(journal), options.Dialer
	options.Dialer = dialFunc(func(ctx context.Context, network, address string) (net.Conn, error) {
		dials.add(address)
		return dialer.DialContext(ctx, network, address)
	})
	return dials
}
