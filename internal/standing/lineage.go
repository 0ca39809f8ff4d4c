package standing

import (
	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/store"
)

const (
	// maxLineage bounds the work of a score. Each step back weighs less.
	maxLineage = 4
	// manyTenants is how many agents with reports make a domain a platform,
	// whose agents say nothing about each other.
	manyTenants = 9
)

// lineageOf returns an agent, then its predecessor, then that one's.
func lineageOf(tx *store.Tx, record *store.Record) []store.Record {
	lineage := []store.Record{*record}
	for len(lineage) < maxLineage {
		earlier, ok := predecessor(tx, &lineage[len(lineage)-1])
		if !ok {
			break
		}
		lineage = append(lineage, earlier)
	}
	return lineage
}

// predecessor returns the worst of the older agents with reports that share a
// trait with this one and have gone. So a new URL sheds nothing.
func predecessor(tx *store.Tx, record *store.Record) (worst store.Record, found bool) {
	lowest := 2.0
	for _, trait := range traits(tx, record) {
		holders := tx.Holders(trait)
		if len(holders) >= manyTenants {
			continue
		}
		for _, id := range holders {
			if id == record.ID {
				continue
			}
			// An agent that moved to another site without its history has left it here.
			other, ok := tx.Record(id)
			standing := tx.Standing(id)
			gone := !other.Published() || len(tx.Listings(id)) == 0 || standing.Availability.State.Fails()
			if ok && gone && other.FirstSeen.Before(record.FirstSeen) && standing.Outcomes.Score < lowest {
				worst, lowest, found = other, standing.Outcomes.Score, true
			}
		}
	}
	return worst, found
}

// traits are what was proved to tie an agent to its operator. Merely naming an
// endpoint proves nothing, and a key counts only with an endpoint on its own
// site, since anyone can serve a copy of a signed card.
func traits(tx *store.Tx, record *store.Record) []string {
	if record.Identity.Domain == "" {
		return nil
	}
	site := catalog.RegistrableDomain(record.Identity.Domain)
	found := []string{"site " + site}
	if endpoint := WatchOf(tx, record).Target.Endpoint; endpoint.URL != "" {
		found = append(found, "endpoint "+record.Identity.Domain+" "+endpoint.URL+" "+endpoint.Tenant)
		for _, key := range record.Identity.Keys() {
			if endpoint.Signed && !endpoint.Foreign {
				found = append(found, "key "+key)
			}
		}
	}
	return found
}

// noteTraits lets an agent with reports be found as a predecessor.
func noteTraits(tx *store.Tx, record *store.Record) {
	if tx.CountLiveReports(record.ID, 1) > 0 {
		for _, trait := range traits(tx, record) {
			tx.AddHolder(trait, record.ID, manyTenants)
		}
	}
}
