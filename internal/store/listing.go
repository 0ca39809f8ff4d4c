package store

import (
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
)

// Listing returns a team's listing of an entry, which may be a tombstone.
func (tx *Tx) Listing(id catalog.ID, team string) (catalog.Listing, bool) {
	return get[catalog.Listing](tx, entriesBucket, entryKey(id, listingRow, team))
}

// Listings returns an entry's listings, without tombstones, in order of team.
func (tx *Tx) Listings(id catalog.ID) []catalog.Listing {
	return slices.DeleteFunc(tx.ListingsEver(id), catalog.Listing.Removed)
}

// ListingsEver is [Tx.Listings] with the tombstones.
func (tx *Tx) ListingsEver(id catalog.ID) []catalog.Listing {
	return slices.Collect(rows[catalog.Listing](tx, entriesBucket, entryKey(id, listingRow, "")))
}

// PutListing stores a listing. [Tx.Announce] tells the index of it.
func (tx *Tx) PutListing(id catalog.ID, listing catalog.Listing) {
	put(tx, entriesBucket, entryKey(id, listingRow, listing.Team), listing)
}

// DeleteListing drops a listing that has passed to another entry, or whose file has gone. It leaves no tombstone.
func (tx *Tx) DeleteListing(id catalog.ID, team string) {
	tx.kv.Delete(entriesBucket, entryKey(id, listingRow, team))
}
