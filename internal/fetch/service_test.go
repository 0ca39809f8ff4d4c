package fetch_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/vouchdex/vouchdex/internal/fetch"
)

func TestAServiceOpensItsOwnOriginAndNoOther(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another origin was contacted") }))
	defer other.Close()
	mux := http.NewServeMux()
	mux.Handle("/within", http.RedirectHandler("/secret", http.StatusFound))
	mux.Handle("/away", http.RedirectHandler(other.URL, http.StatusFound))
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("/secret", func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Seen", r.Header.Get("Authorization")) })
	own := httptest.NewServer(mux)
	defer own.Close()

	// A service on loopback does not use the proxy.
	var settings fetch.Settings
	if err := settings.Proxy.UnmarshalText([]byte(other.URL)); err != nil {
		t.Fatal(err)
	}
	client, err := fetch.New(fetch.Options{Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	service := client.Service(own.URL + "/v1")
	stream, err := service.Open(t.Context(), fetch.Request{URL: own.URL + "/within", Header: http.Header{"Authorization": {"key"}}})
	if err != nil {
		t.Fatal(err)
	}
	if stream.Close(); stream.Header.Get("Seen") != "key" {
		t.Error("the key did not follow a redirect within the origin")
	}
	for url, want := range map[string]fetch.Kind{own.URL + "/away": fetch.Blocked, other.URL: fetch.Blocked, own.URL + "/loop": fetch.Redirect} {
		if _, err := service.Open(t.Context(), fetch.Request{URL: url}); fetch.KindOf(err) != want {
			t.Errorf("%s: got %v, want %s", url, err, want)
		}
	}
	if _, err := client.Do(t.Context(), fetch.Request{URL: own.URL, AllowPrivate: true}); fetch.KindOf(err) != fetch.Blocked {
		t.Errorf("the client itself now reaches the service: %v", err)
	}
}
