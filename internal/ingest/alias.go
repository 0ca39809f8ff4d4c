package ingest

import (
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/store"
)

// maxAliases is how many of an entry's other URLs it names. The rest still resolve.
const maxAliases = 20

// recordAt returns the record of a URL, or a new one.
func recordAt(tx *store.Tx, via store.Provenance, url string) store.Record {
	id := via.Scoped(catalog.URLID(url))
	record, ok := tx.Record(id)
	if !ok {
		record = store.Record{ID: id, URL: url}
	}
	return record
}

func sameSite(a, b string) bool {
	return catalog.RegistrableDomain(catalog.Host(a)) == catalog.RegistrableDomain(catalog.Host(b))
}

// sameSigner reports whether both sides of a move to another site confirm it: one
// key signed each with an endpoint of its own, which a copied card would lack.
func sameSigner(tx *store.Tx, from *store.Record, to *catalog.Entry) bool {
	ownEndpoint := func(e catalog.Endpoint) bool { return e.Signed && !e.Foreign }
	before, _ := tx.Body(from.ID, from.Revision)
	return slices.ContainsFunc(to.Identity.Keys(), func(key string) bool { return slices.Contains(before.Keys, key) }) &&
		slices.ContainsFunc(before.Endpoints, ownEndpoint) && slices.ContainsFunc(to.Endpoints, ownEndpoint)
}

// move makes from an alias of to, the place where it is now published. History
// follows only with the same owner, and only to a URL that is no entry of its own:
// anyone can redirect to anyone.
func move(tx *store.Tx, from, to *store.Record, sameOwner bool) {
	if from.AliasOf == "" && from.Revisions > 0 && sameOwner && (to.Revisions == 0 || to.AliasOf == from.ID) {
		tx.CopyHistory(from.ID, to.ID)
		heir := *from
		heir.ID, heir.URL = to.ID, to.URL
		heir.Aliases = slices.DeleteFunc(slices.Clone(from.Aliases), func(url string) bool { return url == to.URL })
		*to = heir
	}
	fold(tx, from, to)
}

// fold makes one record an alias of another, which takes over its listings.
// It stores the alias; the caller stores the other.
func fold(tx *store.Tx, alias, into *store.Record) {
	if alias.AliasOf == "" && alias.Revisions > 0 {
		for _, listing := range tx.Listings(alias.ID) {
			// A tombstone stands: a redirect must not undo a removal.
			if _, exists := tx.Listing(into.ID, listing.Team); !exists {
				tx.PutListing(into.ID, listing)
			}
			tx.DeleteListing(alias.ID, listing.Team)
		}
		tx.Announce(alias.ID)
		tx.Announce(into.ID)
	}
	alias.AliasOf = into.ID
	tx.PutRecord(*alias)
	if sameSite(alias.URL, into.URL) && len(into.Aliases) < maxAliases && !slices.Contains(into.Aliases, alias.URL) {
		into.Aliases = append(slices.Clone(into.Aliases), alias.URL)
	}
}

// leaveParent ends an alias whose URL now serves something of its own. If the
// entry that it stood for has been withdrawn, this URL carries that entry on.
func leaveParent(tx *store.Tx, record *store.Record) {
	parent, ok := tx.Resolve(record.AliasOf)
	if !ok {
		return
	}
	parent.Aliases = slices.DeleteFunc(parent.Aliases, func(url string) bool { return url == record.URL })
	if !parent.Published() && sameSite(parent.URL, record.URL) {
		move(tx, &parent, record, true)
		return
	}
	tx.PutRecord(parent)
}

func originID(via store.Provenance, url string) catalog.ID {
	return via.Scoped(catalog.URLID(catalog.Origin(url)))
}

// twinOf returns another entry of the reading's origin that has its revision.
func twinOf(tx *store.Tx, via store.Provenance, record *store.Record, r *reading) (store.Record, bool) {
	id := tx.Twin(originID(via, record.URL), r.Entry.Revision)
	if id == "" || id == record.ID {
		return store.Record{}, false
	}
	twin, ok := tx.Record(id)
	return twin, ok && twin.Published() && twin.Revision == r.Entry.Revision
}
