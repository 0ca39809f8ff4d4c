package crawler

import (
	"cmp"
	"context"
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol/ard"
)

// maxEntries limits what one visit takes from catalogs and lists that hold
// their agents inline, and the entries that it reports as passed over.
const maxEntries = 2000

// catalogs is what a visit has learnt from the catalogs that it read.
type catalogs struct {
	// read holds, by the id of each catalog's URL, what it says of the artifacts
	// on its own site, by the ids of theirs.
	read map[catalog.ID]map[catalog.ID]listing
	// order holds the keys of read, earliest first.
	order []catalog.ID
	// trail holds those that led to the one being read.
	trail []catalog.ID
	// taken holds the entries that were listed or passed over, as a host serves
	// the same catalog at several paths.
	taken map[entryKey]bool
}

type entryKey struct {
	origin, name, kind string
}

func newCatalogs() catalogs {
	return catalogs{read: map[catalog.ID]map[catalog.ID]listing{}, taken: map[entryKey]bool{}}
}

// A reach says how far a visit goes from a document that lists agents.
type reach bool

const (
	// itsOwn takes only the agents that the document itself describes.
	itsOwn reach = false
	// linked also follows its links to others.
	linked reach = true
)

// readCatalog lists the agents of a catalog.
func (v *visit) readCatalog(ctx context.Context, s served, r reach) attempt {
	if s.ambiguity != nil {
		return unusable(s, duplicateMember.Saw("%v", s.ambiguity))
	}
	values, err := ard.Entries(s.value, len(v.catalogs.trail))
	if err != nil && len(values) == 0 {
		return unusable(s, Unreadable(err))
	} else if err != nil {
		v.findings.Append(Unreadable(err).At(s.from.url))
	}
	if len(values) > ard.MaxEntries {
		v.findings.Append(visitLimit.Saw("only the first %d entries were read", ard.MaxEntries).At(s.from.url))
	}
	v.keepCopy(s.from.url, s.response, s.value)
	if s.value.Get("signature").Exists() {
		keys := &documents{visit: v, allowPrivate: s.links().allowPrivate}
		v.reportAt(s.from.url, keys.verifier(ctx).Catalog(ctx, s.raw, s.response.URL, v.now()).Findings)
	}
	v.takeEntries(ctx, s, ard.Read(values, s.response.URL), r)
	return succeeded
}

// readPage lists the agents of the catalogs that an answer links to, and those
// in its JSON-LD. It reports whether it found either.
func (v *visit) readPage(ctx context.Context, s served, r reach) bool {
	if s.response == nil {
		return false
	}
	page := pageOf(s)
	if len(page.Entries) > 0 {
		v.takeEntries(ctx, s, ard.Read(page.Entries, s.response.URL), r)
	}
	return r == linked && v.readCatalogs(ctx, page.Catalogs, s.links()) || len(page.Entries) > 0
}

func pageOf(s served) ard.Page {
	var markup []byte
	if isWebPage(s.response.Body) {
		markup = s.response.Body
	}
	return ard.ReadPage(s.response.Header, markup, s.response.URL)
}

// readCatalogs follows links to catalogs, and reports whether any gave something.
func (v *visit) readCatalogs(ctx context.Context, links []string, from place) bool {
	before := len(v.catalogs.order) + len(v.found)
	for _, link := range links {
		v.followLink(ctx, link, from, v.readDocument)
	}
	return len(v.catalogs.order)+len(v.found) > before
}

func (v *visit) takeEntries(ctx context.Context, s served, entries []ard.Entry, r reach) {
	id := catalog.URLID(s.response.URL)
	v.followed[catalog.URLID(s.from.url)], v.followed[id] = true, true
	if slices.Contains(v.catalogs.trail, id) {
		v.findings.Append(catalogCycle.Saw("the catalog is nested in itself").At(s.from.url))
	}
	if !v.recordListings(s, entries) {
		return
	}
	v.catalogs.trail = append(v.catalogs.trail, id)
	for _, entry := range entries {
		switch {
		case entry.Kind == ard.Other:
			v.passOver(s, entry)
		case entry.Contained():
			v.takeContained(ctx, s, entry)
		case r == itsOwn:
		case entry.Kind == ard.Catalog && slices.Contains(v.catalogs.trail, idOfLink(entry.URL)):
			v.findings.Append(catalogCycle.Saw("%s leads back to %s", entry.Name, entry.URL).At(s.from.url))
		default:
			v.followLink(ctx, entry.URL, s.links(), v.readDocument)
			v.checkGuest(ctx, s, entry)
		}
	}
	v.catalogs.trail = v.catalogs.trail[:len(v.catalogs.trail)-1]
}

func idOfLink(link string) catalog.ID {
	address, _ := catalog.NormalizeURL(link) // no entry has the id of an empty URL
	return catalog.URLID(address)
}

func notRead(entry ard.Entry) catalog.Finding {
	return entryTypeUnread.Saw("%s has the type %q, which describes no agent that the registry reads", entry.Name, entry.Type)
}

// firstSight reports whether no catalog of this origin has had the entry before.
func (c catalogs) firstSight(s served, entry ard.Entry) bool {
	key := entryKey{catalog.Origin(s.response.URL), entry.Name, cmp.Or(string(entry.Kind), entry.Type)}
	seen := c.taken[key]
	c.taken[key] = true
	return !seen
}

func (v *visit) passOver(s served, entry ard.Entry) {
	if v.catalogs.firstSight(s, entry) && len(v.passedOver) < maxEntries {
		v.passedOver = append(v.passedOver, notRead(entry).At(s.from.url))
	}
}

// takeContained lists an agent that has no descriptor outside its catalog.
func (v *visit) takeContained(ctx context.Context, s served, entry ard.Entry) {
	if !v.catalogs.firstSight(s, entry) {
		return
	}
	if f := v.takePart(ctx, s, entry.Name, containedDocument(entry)); f != nil {
		v.apply(ctx, f, &listing{Catalog: s.response.URL, Claims: entry.Claims})
	}
}

func containedDocument(entry ard.Entry) jsondoc.Value {
	if entry.Kind == ard.AGUI {
		return entry.Value
	}
	return entry.Data
}
