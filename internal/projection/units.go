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

// A batch is what some changes of the log mean for the index.
type batch struct {
	entries   []index.Change
	standings map[catalog.ID]*index.Standing
	// taken is how many of the changes it covers.
	taken int
}

// load returns the batch of as many of the leading changes as fit into one.
func load(tx *store.Tx, changes []store.Change) batch {
	b := batch{standings: map[catalog.ID]*index.Standing{}}
	loaded := map[catalog.ID]bool{}
	for skills := 0; b.taken < len(changes) && skills < batchSkills; b.taken++ {
		for _, id := range changes[b.taken].IDs {
			switch kind := changes[b.taken].Kind; {
			case kind == store.StandingsChanged && b.standings[id] == nil:
				b.addStanding(id, tx.Standing(id))
			case kind == store.EntryChanged && !loaded[id]:
				change := index.Change{ID: id, Units: UnitsOf(tx, id)}
				for _, unit := range change.Units {
					skills += len(unit.Entry.Skills)
				}
				b.entries, loaded[id] = append(b.entries, change), true
			}
		}
	}
	return b
}

func (b *batch) addStanding(id catalog.ID, standing store.Standing) {
	b.standings[id] = &index.Standing{Reputation: standing.Reputation, Skills: standing.Skills}
}

func (b *batch) loadAllStandings(tx *store.Tx) {
	b.standings = map[catalog.ID]*index.Standing{}
	for id, standing := range tx.Standings() {
		b.addStanding(id, standing)
	}
}

// UnitsOf returns a unit for each revision that some listing shows.
func UnitsOf(tx *store.Tx, id catalog.ID) []index.Unit {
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
			at, units = len(units), append(units, index.Unit{Entry: entry, Group: groupOf(entry), Site: siteOf(entry)})
		}
		audiences := slices.Concat(units[at].Audiences, Audiences(listing))
		slices.Sort(audiences)
		units[at].Audiences = slices.Compact(audiences)
	}
	return units
}
