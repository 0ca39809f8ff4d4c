package ingest

import (
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/store"
)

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
	tx.AddKeyChange(record, catalog.KeyChange{
		Kind: kindOfChange(last.Kind, previous, keys), Keys: keys, Previous: previous,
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
