package registrytest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// An Upstream serves records as the official MCP registry does: by name and
// version, in pages, and only those updated since a time if asked.
type Upstream struct {
	// Before, if set, runs before each page and may answer instead.
	Before func(http.ResponseWriter, *http.Request) (answered bool)

	mu      sync.Mutex
	records []upstreamRecord
	served  int
}

type upstreamRecord struct {
	key, json string
	updated   time.Time
}

// Put adds a {server, _meta} record, or replaces that version of the server.
func (u *Upstream) Put(record string, updated time.Time) {
	doc, _ := jsondoc.Parse([]byte(record)) // a record that is no server is served all the same
	server := doc.Get("server")
	added := upstreamRecord{server.Get("name").Text() + ":" + server.Get("version").Text(), record, updated}
	u.mu.Lock()
	defer u.mu.Unlock()
	if at, found := u.position(added.key); found {
		u.records[at] = added
	} else {
		u.records = slices.Insert(u.records, at, added)
	}
}

func (u *Upstream) position(key string) (int, bool) {
	return slices.BinarySearchFunc(u.records, key, func(r upstreamRecord, key string) int { return cmp.Compare(r.key, key) })
}

// Served returns how many records have been sent.
func (u *Upstream) Served() int {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.served
}

func (u *Upstream) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.URL.Path != "/v0.1/servers" {
		http.NotFound(w, request)
		return
	}
	if u.Before != nil && u.Before(w, request) {
		return
	}
	query := request.URL.Query()
	since, _ := time.Parse(time.RFC3339, query.Get("updated_since")) // from the start, without one
	limit, _ := strconv.Atoi(cmp.Or(query.Get("limit"), "30"))
	u.mu.Lock()
	defer u.mu.Unlock()
	start, resumed := u.position(query.Get("cursor"))
	if resumed {
		start++
	}
	var page []string
	var next string
	for _, record := range u.records[start:] {
		if record.updated.After(since) {
			page = append(page, record.json)
		}
		if len(page) == limit {
			next = record.key
			break
		}
	}
	u.served += len(page)
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"servers":[%s],"metadata":{"count":%d,"nextCursor":%s}}`, strings.Join(page, ","), len(page), jsondoc.NewString(next).JSON())
}
