// Package ingest turns what the crawler observed into records and revisions.
// Crawls, submissions and imports all take the one path through [observe].
package ingest

import (
	"bytes"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/store"
)

// Rules are the operator's settings, as far as they bear on what is stored.
type Rules struct {
	// MinInterval and MaxInterval bound the time between two visits to an
	// entry. Within them it halves when the entry has changed, and grows by
	// half when it has not.
	MinInterval, MaxInterval time.Duration
	// EntriesPerDomain and EntriesPerClient cap what strangers can add: to one
	// registrable domain in all, and from one network in a day.
	EntriesPerDomain, EntriesPerClient uint64
	// PinsSince is when the pins last changed. No earlier verdict is kept.
	PinsSince time.Time
}

// A reading is an observation with its body encoded. That work is done before
// the transaction, which holds up every other writer.
type reading struct {
	catalog.Observation
	body   []byte
	source catalog.Digest
}

func newReading(obs catalog.Observation) (reading, error) {
	body, err := obs.Entry.Body().Encode()
	obs.Entry.Revision = catalog.DigestOf(body)
	return reading{Observation: obs, body: body, source: catalog.DigestOf(obs.Source)}, err
}

// An effect is what an observation did to the catalog. A greater one includes
// the lesser.
type effect uint8

const (
	// ignored: the entry is not in the catalog, before or after.
	ignored effect = iota
	unchanged
	updated
	added
)

// observe brings a record, which may be new, up to date with a reading, and
// lists it as claimed. The caller stores the record unless nothing changed.
func observe(tx *store.Tx, record *store.Record, r *reading, claim store.Claim) effect {
	wasListed := record.Revisions > 0 && record.Published() && len(tx.Listings(record.ID)) > 0
	listedNow := list(tx, record.ID, claim)
	before := *record

	entry := &r.Entry
	record.Protocol, record.URL, record.Version, record.Release = entry.Protocol, entry.URL, entry.Version, r.Release
	record.Identity, record.Findings = entry.Identity, entry.Findings
	record.AliasOf, record.WithdrawnAt = "", time.Time{}
	if record.Revisions == 0 {
		record.FirstSeen = tx.Now()
	}
	if record.Revision != entry.Revision {
		tx.AddRevision(record, entry.Revision, r.body)
	}
	if !r.KeysUnreachable {
		noteKeys(tx, record)
	}
	if record.Source != r.source {
		record.Source = r.source
		tx.PutSource(record.ID, r.Source)
	}

	switch {
	case !wasListed && !listedNow && len(tx.Listings(record.ID)) == 0:
		return ignored
	case !wasListed:
		tx.Announce(record.ID)
		return added
	case listedNow || !looksTheSame(before, *record):
		tx.Announce(record.ID)
		return updated
	default:
		return unchanged
	}
}

// looksTheSame compares two records apart from what every reading changes.
func looksTheSame(a, b store.Record) bool {
	b.Identity.CheckedAt, b.Source, b.Crawl = a.Identity.CheckedAt, a.Source, a.Crawl
	// As JSON, so that an empty list equals a missing one, as it will once stored.
	first, _ := json.Marshal(&a)
	second, err := json.Marshal(&b)
	return err == nil && bytes.Equal(first, second)
}

// list gives an entry the listing that a claim asks for, and reports whether
// that changed anything.
func list(tx *store.Tx, id catalog.ID, claim store.Claim) bool {
	if claim.Visibility == "" {
		return false
	}
	listing, exists := tx.Listing(id, claim.Team)
	switch {
	case exists && claim.Standing && listing.Removed():
		return false
	case exists && !listing.Removed() && (claim.KeepVisibility || listing.Visibility == claim.Visibility):
		return false
	case !exists || listing.Removed():
		listing = catalog.Listing{Team: claim.Team, Since: tx.Now()}
	}
	listing.Visibility = claim.Visibility
	tx.PutListing(id, listing)
	return true
}

// withdraw takes an entry out of the catalog because its publisher has.
func withdraw(tx *store.Tx, record *store.Record) {
	if record.WithdrawnAt.IsZero() {
		record.WithdrawnAt = tx.Now()
		if record.Crawl.FailingSince.IsZero() {
			record.Crawl.FailingSince = tx.Now()
		}
		tx.Announce(record.ID)
	}
}
