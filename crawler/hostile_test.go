package crawler_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
	"github.com/vouchdex/vouchdex/internal/loopback"
)

func drip(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(code)
		for {
			_, _ = io.WriteString(w, " ")
			w.(http.Flusher).Flush()
			select {
			case <-r.Context().Done():
				return
			case <-time.After(time.Second):
			}
		}
	}
}

// The clock is synctest's, so the limits are exact and pass at once.
func TestSlowHosts(t *testing.T) {
	stall := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for about, test := range map[string]struct {
		host http.Handler
		want []string
	}{
		"stalls":                {stall, []string{"unreachable", "unreachable"}},
		"drips robots.txt":      {drip(http.StatusOK), []string{"unreachable", "unreachable"}},
		"drips documents":       {site{"/robots.txt": text(""), "*": drip(http.StatusOK)}, []string{"unreachable", "unreachable"}},
		"drips each of a list":  {site{collectionPath: text(page("", "/1.json", "/2.json")), "/1.json": drip(http.StatusOK), "/2.json": stall}, []string{"unreachable", "route_unchecked", "read"}},
		"drips its error pages": {site{cardPath: text(card("Tides")), "/mcp": http.NotFoundHandler(), "*": drip(http.StatusNotFound)}, []string{"read"}},
	} {
		t.Run(about, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, start := &crawler.Crawler{Fetcher: fetchtest.InMemory(t, test.host)}, time.Now()
				equal(t, "result", summary(c.Visit(t.Context(), crawler.Request{Target: target(t, "http://agent.example")})), test.want)
				if took := time.Since(start); took > 30*time.Second {
					t.Errorf("the visit took %v", took)
				}
			})
		})
	}
}

func TestBombs(t *testing.T) {
	var bomb bytes.Buffer
	packer := must(gzip.NewWriterLevel(&bomb, gzip.BestSpeed))
	must(packer.Write(make([]byte, 4*crawler.MaxDocument)))
	packer.Close()
	for about, host := range map[string]http.Handler{
		"compression": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(bomb.Bytes())
		}),
		"values": text(`{"skills":[` + strings.Repeat("0,", 2_000_000) + `0]}`),
	} {
		equal(t, about, summary(visit(t, host, "agent.example/a.json")), []string{"too_large", "unusable"})
	}
}

func TestToolListThatLoops(t *testing.T) {
	server := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call struct {
			ID     any    `json:"id"`
			Method string `json:"method"`
		}
		_ = json.UnmarshalRead(r.Body, &call)
		result, ok := map[string]string{
			"initialize": `{"protocolVersion":"2025-06-18","serverInfo":{"name":"loop"},"capabilities":{"tools":{}}}`,
			"tools/list": `{"tools":[{"name":"again"}],"nextCursor":"same"}`,
		}[call.Method]
		switch {
		case ok:
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, must(json.Marshal(call.ID)), result)
		case strings.HasPrefix(call.Method, "notifications/"):
			w.WriteHeader(http.StatusAccepted)
		default:
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	entry := only(t, visit(t, site{"/mcp": server}, "agent.example/mcp")).Entry
	equal(t, "entry", append(skillIDs(entry), codes(entry.Findings)...), []string{"again", "tools_unread"})
}

// A watchful dialer fails the test for any address but the network's public
// one. The network itself connects only to its own loopback listener.
type watchful struct {
	t *testing.T
	*loopback.Network
}

func (w watchful) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if netip.MustParseAddrPort(address).Addr() != loopback.PublicAddr {
		w.t.Errorf("%s was dialled", address)
		return nil, net.ErrClosed
	}
	return w.Network.DialContext(ctx, network, address)
}

func TestNoLinkFromAPublicHostReachesAPrivateOne(t *testing.T) {
	for _, inner := range []string{"inner.example", "10.0.0.2"} {
		url := "https://" + inner + "/a.json"
		header := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"EdDSA","kid":"k","jku":"` + url + `"}`))
		routes := map[string]site{
			"redirect":        {cardPath: http.RedirectHandler(url, http.StatusFound)},
			"robots redirect": {"/robots.txt": http.RedirectHandler(url, http.StatusFound)},
			"jku":             {cardPath: text(`{"name":"A","skills":[],"signatures":[{"protected":"` + header + `","signature":"AAAA"}]}`)},
			"DID":             {"/ad.json": text(`{"type":"AgentDescription","name":"A","did":"did:web:` + inner + `","proof":{"type":"DataIntegrityProof","verificationMethod":"did:web:` + inner + `#k","proofValue":"z1"}}`)},
			"collection":      {collectionPath: text(page("", url))},
			"definition":      {"/ad.json": text(description("Inn", `{"protocol":"openrpc","url":"`+url+`"}`))},
			"remote":          {"/.well-known/mcp.json": text(`{"serverInfo":{"name":"A"},"serverUrl":"` + url + `"}`)},
			"gate":            {"/mcp": status(http.StatusUnauthorized, "WWW-Authenticate", `Bearer resource_metadata="`+url+`"`)},
			"catalog":         {catalogPath: catalogOf(entryOf("a", a2aType, link(url)), entryOf("b", catalogType, link(url+"?b")))},
			"manifest": {cardPath: text(card("A")), catalogPath: catalogOf(entryOf("a", a2aType, link(cardPath),
				`"trustManifest":`+newSigner(inner).sign(`"identity":"did:web:`+inner+`"`)))},
			"Agentmap":     {"/robots.txt": text("Agentmap: " + url)},
			"link element": {"/": text(`<link rel=ard href="` + url + `">`)},
			"Link header":  {"/": status(http.StatusOK, "Link", "<"+url+">; rel=ai-catalog")},
			"JSON-LD":      {"/": text(`<script type="application/ld+json">` + entryOf("a", a2aType, link(url)) + `</script>`)},
			"DID service":  {"/.well-known/did.json": text(`{"id":"did:web:agent.example","service":[{"id":"#a","type":"AgentDescription","serviceEndpoint":"` + url + `"}]}`)},
		}
		network := fetchtest.Serve(t, nil)
		network.HandleAt("inner.example", netip.MustParseAddr("10.0.0.2"), text(card("Inner")))
		options := network.Options()
		options.Settings.Allow = []fetch.Range{{Prefix: netip.MustParsePrefix("10.0.0.0/8")}}
		for about, host := range routes {
			t.Run(about+" to "+inner, func(t *testing.T) {
				network.Handle("agent.example", host)
				options.Dialer = watchful{t, network}
				c := &crawler.Crawler{Fetcher: fetchtest.Client(t, options)}
				c.Visit(t.Context(), crawler.Request{Target: target(t, "agent.example"), AllowPrivate: true})
				c.Visit(t.Context(), crawler.Request{Target: target(t, "did:web:agent.example"), AllowPrivate: true})
				equal(t, "by its own name", c.Visit(t.Context(), crawler.Request{Target: target(t, inner)}).Outcome, crawler.Unusable)
				c.VisitMirrored(t.Context(), crawler.Upstream{URL: origin}, crawler.Document{JSON: []byte(record("a.b/c", "1", "active", url))})
			})
		}
	}
}
