package ingest

import (
	"strconv"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/store"
)

// admit decides whether a reading is stored, and counts a new entry against a
// stranger's caps. It gives a reason when one of those is reached.
func (v *Visit) admit(tx *store.Tx, record *store.Record, r *reading) (wanted bool, why *catalog.Finding) {
	claim := v.job.Claim
	switch {
	case record.Revisions > 0 || record.AliasOf != "":
		return true, nil
	case claim.Visibility == "":
		// A recrawl adds nothing to the catalog, but follows an entry that moves.
		return r.MovedFrom != "", nil
	case claim.Stranger == "":
		return true, nil
	}

	domain := catalog.RegistrableDomain(catalog.Host(r.Entry.URL))
	byDomain, byClient := "entries of "+domain, "entries from "+claim.Stranger
	today, counting := tx.Mark(byClient)
	added, _ := strconv.ParseUint(string(today.Value), 10, 64) // 0 without a mark
	switch {
	case tx.Count(byDomain) >= v.rules.EntriesPerDomain:
		return false, new(entryCap.Saw("strangers have listed %d entries under %s, which is the limit", v.rules.EntriesPerDomain, domain).At(r.Entry.URL))
	case added >= v.rules.EntriesPerClient:
		return false, new(entryCap.Saw("this address has listed %d entries in a day, which is the limit", v.rules.EntriesPerClient).At(r.Entry.URL))
	case !counting:
		today.Until = tx.Now().Add(24 * time.Hour)
	}
	tx.Increment(byDomain)
	tx.PutMark(byClient, store.Mark{Value: strconv.AppendUint(nil, added+1, 10), Until: today.Until})
	return true, nil
}
