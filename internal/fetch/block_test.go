package fetch_test

import (
	"net/http"
	"testing"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

func TestBlocks(t *testing.T) {
	settings := fetch.Settings{Block: []fetch.Domain{"spam.example", "xn--bcher-kva.example"}}
	for host, want := range map[string]bool{
		"spam.example": true, "a.b.SPAM.example.": true, "www.BÜCHER.example": true, "ｓｐａｍ。example": true,
		"notspam.example": false, "spam.example.org": false, "example": false, "": false,
	} {
		if got := settings.Blocks(host); got != want {
			t.Errorf("Blocks(%q) is %v", host, got)
		}
	}
}

func TestNoHopReachesABlockedDomain(t *testing.T) {
	options := fetchtest.Serve(t, fetchtest.Hosts{
		"a.example":        redirect(http.StatusFound, "https://WWW.spam.example/"),
		"www.spam.example": http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the blocked host was contacted") }),
	}).Options()
	options.Settings.Block = []fetch.Domain{"spam.example"}
	client := fetchtest.Client(t, options)
	fails(t, client, fetch.Request{URL: "https://www.spam.example"}, fetch.Blocked, "network.block")
	fails(t, client, fetch.Request{URL: "https://a.example"}, fetch.Blocked, "network.block")
}

func TestTheProxyIsNotAskedForWhatCannotBeFetched(t *testing.T) {
	options, requests := behindProxy(t, "user:secret@")
	options.Settings.ProxyFilters, options.Settings.Block = true, []fetch.Domain{"spam.example"}
	client := fetchtest.Client(t, options)
	fails(t, client, fetch.Request{URL: "https://spam.example", AllowPrivate: true}, fetch.Blocked, "network.block")
	fails(t, client, fetch.Request{URL: "http://a.example", HTTP2: true}, fetch.Proxy, "HTTP/2 without TLS")
	if got := requests.all(); len(got) > 0 {
		t.Errorf("the proxy got %q", got)
	}
}
