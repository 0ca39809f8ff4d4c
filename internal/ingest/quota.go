package ingest

import (
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/store"
)

// admit decides whether a reading is stored, and counts a new entry against a
// stranger's caps. It gives a reason when one of those is reached.
func (v *Visit) admit(tx *store.Tx, record *store.Record, r *reading) (wanted bool, why *catalog.Finding) {
	claim := v.job.Claim
	switch {
	case record.Revisions > 0 && claim.Stranger != "" && strings.HasSuffix(record.URL, crawler.DeclaredFragment) && record.Revision != r.Entry.Revision:
		return false, new(alreadyDeclared.Saw("someone has already declared this endpoint, in other words").At(r.Entry.URL))
	case record.Revisions > 0 && record.AliasOf == "" || record.IsTwin():
		return true, nil
	case claim.Visibility == "":
		// A recrawl adds nothing to the catalog, but follows an entry that moves.
		return r.MovedFrom != "" || orphaned(tx, record), nil
	case claim.Stranger == "":
		return true, nil
	}

	domain := catalog.RegistrableDomain(catalog.Host(r.Entry.URL))
	byDomain := "entries of " + domain
	if tx.Count(byDomain) >= v.rules.EntriesPerDomain {
		return false, new(entryCap.Saw("strangers have listed %d entries under %s, which is the limit", v.rules.EntriesPerDomain, domain).At(r.Entry.URL))
	}
	if !tx.Spend("entries from "+claim.Stranger, v.rules.EntriesPerClient, 24*time.Hour) {
		return false, new(entryCap.Saw("this address has listed %d entries in a day, which is the limit", v.rules.EntriesPerClient).At(r.Entry.URL))
	}
	tx.Increment(byDomain)
	return true, nil
}

const (
	// maxDepth is how many times the links that a visit had no room for are
	// handed on to another. It ends a chain of catalogs that never does.
	maxDepth = 3
	// linksPerClient bounds, in a day, the visits that one stranger's documents lead to.
	linksPerClient = 5000
)

// queueLinks hands the links that a visit had no room for to the queue, which
// paces them by host.
func (v *Visit) queueLinks(tx *store.Tx) {
	claim := v.job.Claim
	if claim.Visibility == "" || v.job.Depth == maxDepth {
		return
	}
	for _, link := range v.result.Unvisited {
		if claim.Stranger != "" && !tx.Spend("links from "+claim.Stranger, linksPerClient, 24*time.Hour) {
			return
		}
		tx.Enqueue(store.Job{
			Lane: store.RecrawlLane, Host: link.Target.Host(), Target: link.Target.String(), Depth: v.job.Depth + 1,
			ID:           claim.Team + " " + string(v.job.Scoped(catalog.URLID(link.Target.String()))),
			AllowPrivate: link.AllowPrivate, Provenance: v.job.Provenance, Claim: claim,
		})
	}
}
