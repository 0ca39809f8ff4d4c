package ingest

import (
	"slices"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/store"
)

// resaleAbsence is how long an entry must be away for a new key to suggest that
// its domain has a new owner, who has not earned the old one's successes.
const resaleAbsence = 30 * 24 * time.Hour

// noteKeys adds to the key history if the keys that sign an entry have changed.
func noteKeys(tx *store.Tx, record *store.Record) {
	var last catalog.KeyChange
	if record.LastKeyChange != nil {
		last = *record.LastKeyChange
	}
	keys := record.Identity.Keys()
	if slices.Equal(keys, last.Keys) {
		return
	}
	// Going unsigned for a while must not make a stranger's key look like a first one.
	previous := last.Keys
	if last.Kind == catalog.KeysWithdrawn {
		previous = last.Previous
	}
	kind := kindOfChange(last.Kind, previous, keys)
	if away := record.Crawl.FailingSince; kind == catalog.KeysReplaced && !away.IsZero() && tx.Now().Sub(away) >= resaleAbsence {
		record.SuccessesFrom = tx.Now()
	}
	tx.AddKeyChange(record, catalog.KeyChange{
		Kind: kind, Keys: keys, Previous: previous,
		Signature: record.Identity.Signature, Revision: record.Revision, ObservedAt: tx.Now(),
	})
}

func kindOfChange(last catalog.KeyChangeKind, previous, keys []string) catalog.KeyChangeKind {
	shared := slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(previous, key) })
	switch {
	case len(previous) == 0:
		return catalog.KeysFirstSeen
	case len(keys) == 0:
		return catalog.KeysWithdrawn
	case !shared:
		return catalog.KeysReplaced
	case last == catalog.KeysWithdrawn:
		return catalog.KeysRestored
	default:
		return catalog.KeysRotated
	}
}
