package store

import (
	"time"

	"github.com/vouchdex/vouchdex/catalog"
)

func dueKey(at time.Time, id catalog.ID) []byte { return append(appendTime(nil, at), id...) }

// Schedule sets when an entry is next due for a visit. The caller stores the
// record.
func (tx *Tx) Schedule(record *Record, at time.Time) {
	tx.kv.Delete(dueBucket, dueKey(record.Crawl.NextAt, record.ID))
	tx.kv.Put(dueBucket, dueKey(at, record.ID), present)
	record.Crawl.NextAt = at
}

// TakeDue removes up to limit entries that are due from the schedule, and
// returns them, longest due first.
func (tx *Tx) TakeDue(limit int) []catalog.ID {
	var ids []catalog.ID
	tx.deleteLeading(dueBucket, limit, func(key, _ []byte) bool {
		due := !readTime(key).After(tx.Now())
		if due {
			ids = append(ids, catalog.ID(key[timeSize:]))
		}
		return due
	})
	return ids
}
