package crawler

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol/ard"
	"github.com/vouchdex/vouchdex/internal/screen"
)

const (
	// listingAge is how long a catalog's words stand before a visit to the
	// artifact alone reads the catalog again.
	listingAge = day
	// endorsementGrace is how long a good manifest stands while its signer's
	// DID document cannot be reached.
	endorsementGrace = 2 * day
)

// A listing is what a catalog says of an artifact on its own site. It is kept
// as a note, so that an entry has one revision by whichever route it is read.
type listing struct {
	// Catalog is the URL that served the catalog, and Link the id of the URL
	// that it gives for the artifact.
	Catalog string     `json:"catalog,omitempty"`
	Link    catalog.ID `json:"link,omitempty"`
	ard.Claims
	// Read is the day on which the catalog was last read.
	Read     time.Time   `json:"read,omitzero"`
	Endorsed endorsement `json:"endorsed,omitzero"`

	credentialed bool
}

// An endorsement is the last good check of a listing's manifests.
type endorsement struct {
	Artifact catalog.Digest     `json:"artifact"`
	Evidence []catalog.Evidence `json:"evidence"`
	Day      time.Time          `json:"day"`
}

func (v *visit) today() time.Time { return v.now().UTC().Truncate(day) }

// mayDescribe reports whether a catalog may add to the entry of an artifact:
// it is on the same site, and no easier to forge.
func mayDescribe(catalogURL, artifactURL string) bool {
	return sameSite(catalog.Host(catalogURL), catalog.Host(artifactURL)) &&
		(strings.HasPrefix(catalogURL, "https:") || strings.HasPrefix(artifactURL, "http:"))
}

// recordListings keeps what a catalog says of its own site's artifacts. It
// reports false if the visit has read this catalog before.
func (v *visit) recordListings(s served, entries []ard.Entry) bool {
	id := catalog.URLID(s.response.URL)
	if v.catalogs.read[id] != nil {
		return false
	}
	listings := map[catalog.ID]listing{}
	for _, entry := range slices.Backward(entries) { // so that the first wins
		adds := len(entry.Tags)+len(entry.Examples)+len(entry.Manifests) > 0
		if adds && !entry.Contained() && entry.Kind != ard.Other && mayDescribe(s.response.URL, entry.URL) {
			link := idOfLink(entry.URL)
			listings[link] = listing{Catalog: s.response.URL, Link: link, Claims: entry.Claims, Read: v.today(), credentialed: s.response.credentialed}
		}
	}
	v.catalogs.read[id], v.catalogs.order = listings, append(v.catalogs.order, id)
	return true
}

// addListing completes a find with what its own site's catalog says of it, in
// this visit or an earlier one.
func (v *visit) addListing(ctx context.Context, f *find) {
	if f.artifact == nil {
		return
	}
	var known listing
	v.notes.recall(ctx, listingNotes, string(f.Entry.ID), &known)
	current, ok := v.currentListing(ctx, f, known)
	if !ok || !mayDescribe(current.Catalog, f.servedFrom) {
		v.notes.erase(listingNotes, string(f.Entry.ID))
		return
	}
	current.Endorsed = known.Endorsed
	v.apply(ctx, f, &current)
	f.Credentialed = f.Credentialed || current.credentialed
	if !f.Credentialed {
		v.notes.write(listingNotes, string(f.Entry.ID), current)
	}
}

// currentListing prefers the catalog that described a find before, so that two
// which differ do not take turns.
func (v *visit) currentListing(ctx context.Context, f *find, known listing) (listing, bool) {
	if known.Catalog != "" {
		id := catalog.URLID(known.Catalog)
		if v.catalogs.read[id] == nil && v.now().Sub(known.Read) > listingAge {
			v.rereadCatalog(ctx, place{known.Catalog, f.allowPrivate})
		}
		if v.catalogs.read[id] == nil {
			return known, true
		}
		if current, ok := v.catalogs.read[id][known.Link]; ok {
			return current, true
		}
	}
	for _, id := range v.catalogs.order {
		for _, link := range f.ids {
			if current, ok := v.catalogs.read[id][link]; ok {
				return current, true
			}
		}
	}
	return listing{}, false
}

// rereadCatalog learns what a catalog says now, and lists nothing. One that is
// gone or has moved says nothing any more; after an outage its words stand.
func (v *visit) rereadCatalog(ctx context.Context, p place) {
	id := catalog.URLID(p.url)
	if v.followed[id] {
		return
	}
	v.followed[id] = true
	s, a := v.load(ctx, p)
	switch {
	case ard.IsCatalog(s.value) && s.ambiguity == nil:
		values, _ := ard.Entries(s.value, 0) // its faults are reported when it is visited
		v.keepCopy(p.url, s.response, s.value)
		v.recordListings(s, ard.Read(values, s.response.URL))
	case s.response != nil && s.response.OK() && len(pageOf(s).Entries) > 0:
		v.recordListings(s, ard.Read(pageOf(s).Entries, s.response.URL))
	case a.outcome != NotFound && a.outcome != Gone && (a.outcome == Unreachable || !isHome(p.url)):
		return
	}
	if v.catalogs.read[id] == nil {
		v.catalogs.read[id] = map[catalog.ID]listing{}
	}
}

func isHome(url string) bool { return url == catalog.Origin(url)+"/" }

// apply adds a listing's words and evidence to a find.
func (v *visit) apply(ctx context.Context, f *find, l *listing) {
	extend(&f.Entry, l.Claims)
	if len(l.Manifests) == 0 {
		l.Endorsed = endorsement{}
		return
	}
	evidence, findings, unreachable := v.checkManifests(ctx, f, l.Catalog, l.Manifests)
	digest := catalog.DigestOf(f.artifact)
	if unreachable && l.Endorsed.Artifact == digest && v.today().Sub(l.Endorsed.Day) <= endorsementGrace {
		evidence = l.Endorsed.Evidence
	} else {
		l.Endorsed = endorsement{Artifact: digest, Evidence: evidence, Day: v.today()}
	}
	f.Entry.Identity.Evidence = append(f.Entry.Identity.Evidence, evidence...)
	for _, finding := range findings {
		f.Entry.Findings = append(f.Entry.Findings, finding.At(l.Catalog))
	}
}

// extend adds a catalog's words to an entry, and screens them as its own were.
func extend(entry *catalog.Entry, claims ard.Claims) {
	claims.Extend(&entry.Profile)
	words := catalog.Profile{Tags: claims.Tags, Examples: claims.Examples}
	for _, finding := range screen.Profile(&words, "") {
		if !slices.Contains(entry.Findings, finding) {
			entry.Findings = append(entry.Findings, finding)
		}
	}
}
