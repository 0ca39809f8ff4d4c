package crawler

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

const (
	// maxCopy holds any real descriptor, and a catalog of a thousand entries.
	maxCopy = 1 << 20
	// maxValidator is several times a hash in hexadecimal.
	maxValidator = 256
)

// A storedCopy is a document and the validators that it was served with.
type storedCopy struct {
	// URL is the one that answered. Validators mean nothing at another.
	URL          string `json:"url"`
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
	Body         []byte `json:"body"`
}

// ask makes a request conditional.
func (c storedCopy) ask(header http.Header) {
	if c.ETag != "" {
		header.Set("If-None-Match", c.ETag)
	} else if c.LastModified != "" {
		header.Set("If-Modified-Since", c.LastModified)
	}
}

// reuse turns a 304 into the answer that it stands for.
func (v *visit) reuse(ctx context.Context, c *call) {
	if c.reply.URL == c.known.URL {
		c.reply.Status, c.reply.Body, c.reply.unchanged = http.StatusOK, c.known.Body, true
		return
	}
	c.request.Header, c.err = documentHeader(), v.spend(c.host, 1)
	v.send(ctx, c)
}

// keepCopy remembers a document that proved useful, if the next request for it
// can be conditional. Doc is the body as parsed, or as one string.
func (v *visit) keepCopy(url string, r *reply, doc jsondoc.Value) {
	if r.unchanged || r.credentialed {
		return
	}
	known := storedCopy{URL: r.URL, ETag: r.Header.Get("ETag"), LastModified: settledDate(r.Header), Body: r.Body}
	if size := len(known.ETag) + len(known.LastModified); size == 0 || size > maxValidator || len(r.Body) > maxCopy || holdsCredential(doc) {
		v.notes.erase(copyNotes, url)
		return
	}
	v.notes.write(copyNotes, url, known)
}

// settledDate returns Last-Modified unless it is the very second of the answer,
// in which the document may have changed again.
func settledDate(header http.Header) string {
	modified, err := http.ParseTime(header.Get("Last-Modified"))
	answered, _ := http.ParseTime(header.Get("Date"))
	if err != nil || answered.Sub(modified) <= time.Second {
		return ""
	}
	return header.Get("Last-Modified")
}

// holdsCredential asks every format, since a catalog may hold any of them.
func holdsCredential(doc jsondoc.Value) bool {
	_, found := protocol.Redact(doc, func(name string, v jsondoc.Value) (jsondoc.Value, bool) {
		return v, slices.ContainsFunc(formats, func(f format) bool {
			if f.Scrub == nil {
				return false
			}
			_, changed := f.Scrub(name, v)
			return changed
		})
	})
	return found
}
