package store

import (
	"time"

	"github.com/vouchdex/vouchdex/catalog"
)

// A SourceProgress is what is remembered of a configured source between syncs.
type SourceProgress struct {
	Status catalog.SourceStatus `json:"status"`
	// Settings is a digest of the settings that the rest applies to.
	Settings catalog.Digest `json:"settings"`
	// Failures counts the syncs that have failed in a row.
	Failures int `json:"failures,omitzero"`

	// Since is the time up to which an upstream's changes are all stored.
	Since time.Time `json:"since,omitzero"`
	// Cursor is the next page of an unfinished sync, which began at Began.
	Cursor string    `json:"cursor,omitempty"`
	Began  time.Time `json:"began,omitzero"`
}

// SourceProgress returns the progress of a source, which is zero for a new one.
func (tx *Tx) SourceProgress(name string) SourceProgress {
	progress, _ := get[SourceProgress](tx, sourcesBucket, []byte(name))
	return progress
}

// PutSourceProgress stores the progress of a source.
func (tx *Tx) PutSourceProgress(name string, progress SourceProgress) {
	put(tx, sourcesBucket, []byte(name), progress)
}

// SourceEntries returns the entries that a folder held when it was last read.
func (tx *Tx) SourceEntries(name string) []catalog.ID {
	ids, _ := get[[]catalog.ID](tx, sourcesBucket, []byte(name+"/entries"))
	return ids
}

// PutSourceEntries replaces what [Tx.SourceEntries] returns.
func (tx *Tx) PutSourceEntries(name string, ids []catalog.ID) {
	put(tx, sourcesBucket, []byte(name+"/entries"), ids)
}
