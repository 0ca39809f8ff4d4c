package crawler

import (
	"bufio"
	"context"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

const (
	// documentTimeout leaves room for a cold start, and none for a slow drip.
	documentTimeout = 30 * time.Second
	// maxWebPage is as far as a page is searched for links and JSON-LD.
	maxWebPage = 512 << 10
	// An error page is read to its end, which keeps an HTTP/1 connection open,
	// if that is quicker than a new handshake.
	maxErrorPage     = 64 << 10
	errorPageTimeout = 500 * time.Millisecond
	// sniffLength is enough to see past a byte order mark and some blank lines.
	sniffLength = 64

	eventStream = "text/event-stream"
)

// exchange makes one GET, and touches no state of a visit. It returns the body
// of a success, unless that is an event stream, which an MCP endpoint would hold
// open. If cut is not zero, a longer body is cut there rather than refused.
func (c *Crawler) exchange(ctx context.Context, request fetch.Request, cut int64) (fetch.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, documentTimeout)
	defer cancel()
	stream, err := c.Fetcher.Open(ctx, request)
	if err != nil {
		return fetch.Response{}, err
	}
	defer stream.Close()
	response := stream.Response
	response.URL = protocol.RedactURLs(response.URL) // a redirect may lead to a pre-signed URL
	switch {
	case hasMediaType(&response, eventStream):
	case response.OK():
		response.Body, err = readBody(stream, cut)
	default:
		defer time.AfterFunc(errorPageTimeout, cancel).Stop()
		_, _ = io.CopyN(io.Discard, stream, maxErrorPage) // the status says enough
	}
	return response, err
}

func readBody(stream io.Reader, cut int64) ([]byte, error) {
	body := bufio.NewReaderSize(stream, sniffLength)
	start, err := body.Peek(sniffLength)
	switch {
	case err != nil && err != io.EOF:
		return nil, err
	case cut != 0:
		return io.ReadAll(io.LimitReader(body, cut))
	case isWebPage(start):
		return io.ReadAll(io.LimitReader(body, maxWebPage))
	default:
		return io.ReadAll(body)
	}
}

func hasMediaType(response *fetch.Response, want string) bool {
	declared := response.Header.Get("Content-Type")
	if !strings.Contains(strings.ToLower(declared), want) {
		return false
	}
	mediaType, _, _ := mime.ParseMediaType(declared)
	return mediaType == want
}

// documentHeader asks for an A2A card as it was signed. Without the version, a
// 1.0 server may convert its card to 0.3 and keep the signature.
func documentHeader() http.Header {
	return http.Header{
		"Accept":      {"application/json, application/ld+json, */*;q=0.5"},
		"A2a-Version": {"1.0"},
	}
}
