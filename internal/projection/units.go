package projection

import (
	"cmp"
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/index"
	"github.com/vouchdex/vouchdex/internal/store"
)

// The audiences of a unit. A caller's searches name those that they belong to.
const (
	// Everyone has the listings that are visible to all.
	Everyone = "all"
	// Operators have every listing.
	Operators = "operators"
)

// Team returns the audience of a team's members.
func Team(name string) string { return "team/" + name }

// Audiences returns those who may see a listing.
func Audiences(listing catalog.Listing) []string {
	if listing.Visibility == catalog.VisibleToAll {
		return []string{Operators, Everyone}
	}
	return []string{Operators, Team(listing.Team)}
}

// load returns the changes for as many of the leading ids as make a batch.
func load(tx *store.Tx, ids []catalog.ID) (changes []index.Change, taken int) {
	loaded := make(map[catalog.ID]bool, len(ids))
	for skills := 0; taken < len(ids) && skills < batchSkills; taken++ {
		id := ids[taken]
		if loaded[id] {
			continue
		}
		change := index.Change{ID: id, Units: unitsOf(tx, id)}
		for _, unit := range change.Units {
			skills += len(unit.Entry.Skills)
		}
		changes, loaded[id] = append(changes, change), true
	}
	return changes, taken
}

// unitsOf returns a unit for each revision that some listing shows.
func unitsOf(tx *store.Tx, id catalog.ID) []index.Unit {
	record, ok := tx.Record(id)
	if !ok || !record.Shown() {
		return nil
	}
	var units []index.Unit
	for _, listing := range tx.Listings(id) {
		revision := cmp.Or(listing.Approved, record.Revision)
		at := slices.IndexFunc(units, func(u index.Unit) bool { return u.Entry.Revision == revision })
		if at < 0 {
			entry, kept := tx.Entry(&record, revision)
			if !kept {
				continue
			}
			at, units = len(units), append(units, index.Unit{Entry: entry, Group: groupOf(entry)})
		}
		audiences := append(units[at].Audiences, Audiences(listing)...)
		slices.Sort(audiences)
		units[at].Audiences = slices.Compact(audiences)
	}
	return units
}
