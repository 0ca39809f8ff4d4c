package fetch_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

// hops serves /301/302/end as a 301 to /302/end, and so on. At the end it
// repeats the request's method and body.
func hops(w http.ResponseWriter, r *http.Request) {
	first, rest, _ := strings.Cut(r.URL.Path[1:], "/")
	if status, err := strconv.Atoi(first); err == nil {
		redirect(status, "/"+rest)(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s", r.Method, body)
}

func TestRedirects(t *testing.T) {
	const origin = "https://a.example"
	client := fetchtest.New(t, fetchtest.Hosts{"a.example": http.HandlerFunc(hops)})
	for _, c := range []struct{ path, permanent, arrives string }{
		{"/301/308/end", "/end", "GET "},
		{"/308/307/308/end", "/307/308/end", "POST body"},
		{"/302/301/end", "/302/301/end", "GET "},
		{"/303/end", "/303/end", "GET "},
	} {
		got := do(t, client, fetch.Request{Method: http.MethodPost, URL: origin + c.path, Body: []byte("body"), SameOrigin: true})
		if got.URL != origin+"/end" || got.PermanentURL != origin+c.permanent || string(got.Body) != c.arrives {
			t.Errorf("%s: got URL %s, PermanentURL %s, request %q", c.path, got.URL, got.PermanentURL, got.Body)
		}
	}
}

// retryablehttp's default policy repeats a request whose redirect was refused.
func TestRefusedRedirectsAreNotRetried(t *testing.T) {
	for _, c := range []struct {
		location, says string
		requests       int
	}{
		{"/?token=secret", "in a loop", 11},
		{"http://a.example/?token=secret", "plain HTTP", 1},
		{"https://b.example/?token=secret", "its own origin", 1},
		{"https://a.example:8443/", "its own origin", 1},
		{"https://user:secret@a.example/", "password", 1},
		{"ftp://a.example/", "https://", 1},
		{"https://a.example/%zz?token=secret", "not a URL", 1},
	} {
		var requests journal
		client := fetchtest.New(t, fetchtest.Hosts{"a.example": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.add(r.URL.Path)
			redirect(http.StatusFound, c.location)(w, r)
		})})
		fails(t, client, fetch.Request{URL: "https://a.example", SameOrigin: true}, fetch.Redirect, c.says)
		if got := len(requests.all()); got != c.requests {
			t.Errorf("%s: %d requests, want %d", c.location, got, c.requests)
		}
	}
}

// net/http would pass all of these credentials on to another port.
func TestCredentialsNeverFollowARedirect(t *testing.T) {
	for _, location := range []string{"/end", "https://a.example:8443/end", "https://b.example/end"} {
		mux := http.NewServeMux()
		mux.Handle("/", redirect(http.StatusTemporaryRedirect, location))
		mux.HandleFunc("/end", func(w http.ResponseWriter, r *http.Request) { _ = r.Header.Write(w) })
		client := fetchtest.New(t, fetchtest.Hosts{"a.example": mux, "b.example": mux})

		header := http.Header{"Authorization": {"secret"}, "x-api-key": {"secret"}, "Cookie": {"secret"}, "A2A-Version": {"1.0"}}
		arrived := string(do(t, client, fetch.Request{URL: "https://a.example/?token=secret", Header: header}).Body)
		if strings.Contains(arrived, "secret") || !strings.Contains(arrived, "A2a-Version: 1.0") {
			t.Errorf("%s received\n%s", location, arrived)
		}
		if len(header) != 4 {
			t.Errorf("the caller's header became %v", header)
		}
	}
}
