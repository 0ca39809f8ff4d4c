package fetch_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

func TestRetries(t *testing.T) {
	const week = 7 * 24 * time.Hour
	for _, c := range []struct {
		name, method string
		status       int
		retryAfter   string
		requests     int32
		handedBack   time.Duration
	}{
		{"the last answer is kept", "GET", 503, "", 3, 0},
		{"a short pause is taken", "GET", 429, "1", 3, time.Second},
		{"a long pause is handed back", "GET", 503, "86400", 1, 24 * time.Hour},
		{"a date is a pause too", "GET", 429, "Sat, 01 Jan 2000 01:00:00 GMT", 1, time.Hour}, // synctest starts at midnight
		{"an absurd pause is capped", "GET", 429, "99999999999999999999", 1, week},
		{"a 429 with no pause is respected", "GET", 429, "-5", 1, 0},
		{"a POST is sent once on 500", "POST", 500, "", 1, 0},
		{"a POST is sent once on 503", "POST", 503, "", 1, 0},
		{"a 404 is final", "GET", 404, "", 1, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var requests atomic.Int32
				client := fetchtest.InMemory(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
					requests.Add(1)
					w.Header().Set("Retry-After", c.retryAfter)
					http.Error(w, "sorry", c.status)
				}))
				got := do(t, client, fetch.Request{Method: c.method, URL: "http://a.example"})
				if got.Status != c.status || string(got.Body) != "sorry\n" || got.RetryAfter != c.handedBack || requests.Load() != c.requests {
					t.Errorf("got %d %q and RetryAfter %v, after %d requests", got.Status, got.Body, got.RetryAfter, requests.Load())
				}
			})
		})
	}
}

func TestADroppedConnectionIsRetriedOnlyForGET(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests atomic.Int32
		client := fetchtest.InMemory(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			if requests.Add(1) <= 2 {
				panic(http.ErrAbortHandler)
			}
		}))
		fails(t, client, fetch.Request{Method: http.MethodPost, URL: "http://a.example"}, fetch.Connection, "closed the connection")
		if got := do(t, client, fetch.Request{URL: "http://a.example"}); !got.OK() || requests.Load() != 3 {
			t.Errorf("got %d after %d requests", got.Status, requests.Load())
		}
	})
}

// retryablehttp closes every idle connection after a failure, if it can.
func TestOneHostsFailureKeepsOtherConnections(t *testing.T) {
	options := fetchtest.Serve(t, fetchtest.Hosts{"a.example": text("ok")}).Options()
	dials := recordDials(&options)
	client := fetchtest.Client(t, options)
	do(t, client, fetch.Request{URL: "https://a.example"})
	fails(t, client, fetch.Request{URL: "https://nowhere.example"}, fetch.DNS, "")
	do(t, client, fetch.Request{URL: "https://a.example"})
	if got := dials.all(); len(got) != 1 {
		t.Errorf("dialled %v, want one connection", got)
	}
}
