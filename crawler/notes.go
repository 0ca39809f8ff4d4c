package crawler

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// A Note is something that the crawler wants remembered between visits. It
// replaces any other with its key. A note holds no credential, and nothing that
// was read with one.
type Note struct {
	Key   string
	Value []byte
	// Keep is how long [Crawler.Recall] should give it. It must then be
	// forgotten: that is how a cache is made to start afresh.
	Keep time.Duration
}

// A topic is one kind of note.
type topic struct {
	prefix string
	keep   time.Duration
}

const day = 24 * time.Hour

var (
	// RFC 9309 allows a day.
	robotsNotes = topic{"robots ", day}
	// Some servers make an ETag from a version that nobody raises. A 304 does
	// not renew the note, so a document is read in full once a week.
	copyNotes = topic{"copy ", 7 * day}
	// A server's new resources are admitted when this one lapses.
	resourceNotes = topic{"resources ", 7 * day}
	// These two are renewed as they are used, and outlast any gap between visits.
	listingNotes = topic{"listing ", 180 * day}
	didNotes     = topic{"did ", 730 * day}
)

// A notebook is one visit's view of the notes.
type notebook struct {
	source func(ctx context.Context, key string) []byte
	// stored is what the source gave, and written is what will replace it.
	stored  map[string][]byte
	written map[string]Note
}

func (c *Crawler) newNotebook() *notebook {
	return &notebook{source: c.Recall, stored: map[string][]byte{}, written: map[string]Note{}}
}

// recall reads a note of an earlier visit, and reports whether there is one.
func (n *notebook) recall(ctx context.Context, t topic, name string, into any) bool {
	if n.source == nil {
		return false
	}
	key := t.prefix + name
	value, ok := n.stored[key]
	if !ok {
		if value = n.source(ctx, key); value == nil {
			return false
		}
		n.stored[key] = value
	}
	return json.Unmarshal(value, into) == nil
}

// write makes a note, unless this visit recalled the very same.
func (n *notebook) write(t topic, name string, content any) {
	key := t.prefix + name
	if value, err := json.Marshal(content); err == nil && !bytes.Equal(value, n.stored[key]) {
		n.written[key] = Note{Key: key, Value: value, Keep: t.keep}
	}
}

// erase blanks a note, if this visit recalled one.
func (n *notebook) erase(t topic, name string) {
	if n.stored[t.prefix+name] != nil {
		n.write(topic{t.prefix, time.Minute}, name, struct{}{})
	}
}

func (n *notebook) list() []Note {
	return slices.SortedFunc(maps.Values(n.written), func(a, b Note) int { return strings.Compare(a.Key, b.Key) })
}
