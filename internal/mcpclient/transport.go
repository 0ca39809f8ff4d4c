package mcpclient

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

const (
	// goodbyeTimeout is all that ending a session may add to an inspection.
	goodbyeTimeout = 3 * time.Second
	// firstEventTimeout starts at the headers, when any cold start is over.
	firstEventTimeout = 4 * time.Second
)

// A transport carries messages to one server.
type transport interface {
	// send returns a request's result, and nothing for a notification.
	send(ctx context.Context, m message, header http.Header) (jsondoc.Value, error)
	close(ctx context.Context, header http.Header)
}

// streamable posts each message, and finds its answer in the response.
type streamable struct {
	*remote
	sessionID string
}

func (s *streamable) send(ctx context.Context, m message, header http.Header) (jsondoc.Value, error) {
	stream, err := s.open(ctx, http.MethodPost, s.withSession(header), m.encode())
	if err != nil {
		return jsondoc.Value{}, err
	}
	defer stream.Close()
	if m.Method == methodInitialize {
		s.sessionID = stream.Header.Get("Mcp-Session-Id")
	}
	if err := refusal(stream.Response); err != nil || m.ID == 0 {
		return jsondoc.Value{}, err
	}
	body := s.metered(stream)
	if isEventStream(stream.Header) {
		return events{bufio.NewReader(body), stream.Status}.await(m)
	}
	data, err := io.ReadAll(body)
	if err != nil {
		return jsondoc.Value{}, err
	}
	reply, err := parseReply(data, stream.Status)
	if err != nil {
		return jsondoc.Value{}, err
	}
	return resultOf(reply, stream.Status)
}

// close frees the server's session, even when the inspection ran out of time.
func (s *streamable) close(ctx context.Context, header http.Header) {
	if s.sessionID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), goodbyeTimeout)
	defer cancel()
	_, _ = s.client.Do(ctx, s.request(http.MethodDelete, s.URL, s.withSession(header), nil)) // a server may decline
}

func (s *streamable) withSession(header http.Header) http.Header {
	if s.sessionID != "" {
		header.Set("Mcp-Session-Id", s.sessionID)
	}
	return header
}

// oldSSE is the transport of 2024-11-05: one long stream carries every answer,
// and its first event says where to post.
type oldSSE struct {
	*remote
	hangUp  context.CancelFunc
	events  events
	postURL string
}

// errSilent is also how a newer server looks to this transport: it may accept
// the GET, and then have nothing to say.
var errSilent = &fetch.Error{Kind: fetch.Timeout, Reason: "the event stream named no endpoint in time"}

func openSSE(ctx context.Context, r *remote) (*oldSSE, error) {
	s := &oldSSE{remote: r}
	ctx, s.hangUp = context.WithCancel(ctx)
	patience := time.AfterFunc(guessTimeout, s.hangUp)
	stream, err := r.open(ctx, http.MethodGet, http.Header{"Accept": {eventStream}}, nil)
	if err == nil {
		if patience.Stop() {
			patience.Reset(firstEventTimeout)
		}
		context.AfterFunc(ctx, func() { stream.Close() })
		s.events = events{bufio.NewReader(r.metered(stream)), stream.Status}
		s.postURL, err = s.readPostURL(stream.Response)
	}
	if !patience.Stop() {
		err = errSilent
	}
	if err != nil {
		s.hangUp()
		return nil, err
	}
	return s, nil
}

func (s *oldSSE) readPostURL(response fetch.Response) (string, error) {
	if err := refusal(response); err != nil {
		return "", err
	}
	if !response.OK() || !isEventStream(response.Header) {
		return "", &NotMCPError{Status: response.Status, Reason: "the answer is not an event stream"}
	}
	name, data, err := s.events.next()
	if err != nil {
		return "", err
	}
	base, _ := url.Parse(s.URL) // it is normalised
	target, err := base.Parse(string(data))
	if name != "endpoint" || err != nil || catalog.Origin(target.String()) != catalog.Origin(s.URL) {
		return "", &NotMCPError{Status: response.Status, Reason: "the stream's first event does not name an endpoint on its own origin"}
	}
	return target.String(), nil
}

func (s *oldSSE) send(ctx context.Context, m message, header http.Header) (jsondoc.Value, error) {
	request := s.request(http.MethodPost, s.postURL, header, m.encode())
	request.SameOrigin = true
	receipt, err := s.client.Open(ctx, request)
	if err != nil {
		return jsondoc.Value{}, err
	}
	defer receipt.Close()
	if err := refusal(receipt.Response); err != nil || m.ID == 0 {
		return jsondoc.Value{}, err
	}
	if !receipt.OK() {
		return jsondoc.Value{}, &NotMCPError{Status: receipt.Status, Reason: "the endpoint that the stream named refuses messages"}
	}
	return s.events.await(m)
}

func (s *oldSSE) close(context.Context, http.Header) { s.hangUp() }
