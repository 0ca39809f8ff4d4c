package ingest

import (
	"hash/fnv"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/store"
)

// lastingAbsence is how long a 404 must last to delist an entry: longer than a
// bad deployment on a Friday goes unnoticed.
const lastingAbsence = 96 * time.Hour

// Intervals bound the time between two visits to an entry. Within them it
// halves when the entry has changed, and grows by half when it has not.
type Intervals struct {
	Min, Max time.Duration
}

func (in Intervals) afterReading(tx *store.Tx, record *store.Record, r *reading, previous catalog.Digest) {
	interval := time.Duration(record.Crawl.IntervalSeconds) * time.Second
	if record.Revision == previous && !r.KeysUnreachable {
		interval += interval / 2
	} else {
		interval /= 2
	}
	crawl := &record.Crawl
	crawl.Private, crawl.SkillsRead = r.Private, crawl.SkillsRead || !r.SkillsUnread
	crawl.MissingSince, crawl.Failure = time.Time{}, nil
	if r.KeysUnreachable && record.Identity.Signature.Trusted() {
		crawl.Failure = []catalog.Finding{verdictKept.Saw("the key server could not be reached; the signature was last verified at %s", record.Identity.CheckedAt.Format(time.RFC3339))}
	}
	in.schedule(tx, record, interval, 0)
}

func (in Intervals) afterFailure(tx *store.Tx, record *store.Record, result crawler.Result) {
	interval := 2 * time.Duration(record.Crawl.IntervalSeconds) * time.Second
	if record.Crawl.Failure == nil {
		interval = 0 // most outages are short
	}
	cause := "it gave no descriptor"
	if len(result.Findings) > 0 {
		cause = result.Findings[0].Message
	}
	record.Crawl.Failure = []catalog.Finding{stale.Saw("the latest visit failed, so this is the last good revision: %s", cause)}
	in.schedule(tx, record, interval, result.RetryAfter)
}

func (in Intervals) schedule(tx *store.Tx, record *store.Record, interval, notSooner time.Duration) {
	interval = min(max(interval, in.Min), in.Max)
	record.Crawl.IntervalSeconds = int64(interval / time.Second)
	// Up to a tenth early, so that entries listed together drift apart.
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(record.ID)) // a hash never fails
	early := interval / 1000 * time.Duration(hash.Sum32()%100)
	tx.Schedule(record, tx.Now().Add(max(interval-early, min(notSooner, in.Max))))
}

// recrawlOf returns the job that reads an entry again at one of its URLs.
func recrawlOf(record *store.Record, url string) store.Job {
	return store.Job{
		Lane: store.RecrawlLane, Host: catalog.Host(url), ID: string(catalog.URLID(url)),
		Target: url, Protocol: record.Protocol, AllowPrivate: record.Crawl.Private,
	}
}

// Recrawl queues a visit to an entry, if it is a crawled one that is still in
// the catalog. The visit schedules the next.
func Recrawl(tx *store.Tx, id catalog.ID) {
	if record, ok := tx.Record(id); ok && record.URL != "" && record.Published() && len(tx.Listings(id)) > 0 {
		tx.Enqueue(recrawlOf(&record, record.URL))
	}
}
