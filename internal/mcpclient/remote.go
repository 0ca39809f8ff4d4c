package mcpclient

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
)

// A remote is an endpoint during one inspection or greeting.
type remote struct {
	client *fetch.Client
	Endpoint
	private bool
	// read counts the bytes of all answers, which must stay within limit.
	read, limit int
}

// open sends a request to the endpoint, and moves the endpoint to wherever it
// is redirected, because a session's header would not follow.
func (r *remote) open(ctx context.Context, method string, header http.Header, body []byte) (*fetch.Stream, error) {
	stream, err := r.client.Open(ctx, r.request(method, r.URL, header, body))
	if err != nil {
		return nil, err
	}
	if asked, _ := catalog.NormalizeURL(r.URL); asked != stream.URL {
		r.Header = nil
	}
	r.URL, r.AllowPrivate, r.private = stream.URL, stream.Private, stream.Private
	return stream, nil
}

func (r *remote) request(method, url string, header http.Header, body []byte) fetch.Request {
	all := http.Header{}
	maps.Copy(all, r.Header)
	maps.Copy(all, header)
	if body != nil {
		all.Set("Content-Type", "application/json")
		all.Set("Accept", "application/json, "+eventStream)
	}
	return fetch.Request{Method: method, URL: url, Header: all, Body: body, AllowPrivate: r.AllowPrivate, MaxBytes: maxBytes}
}

// metered counts what is read from an answer against the limit.
func (r *remote) metered(answer io.Reader) io.Reader { return meter{answer, r} }

type meter struct {
	answer io.Reader
	*remote
}

func (m meter) Read(p []byte) (int, error) {
	n, err := m.answer.Read(p)
	if m.read += n; m.read > m.limit {
		return 0, &fetch.Error{Kind: fetch.TooLarge, Reason: fmt.Sprintf("the server's answers are larger than the limit of %d bytes", m.limit)}
	}
	return n, err
}
