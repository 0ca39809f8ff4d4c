package crawler

import (
	"context"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol/ard"
)

// Import reads a document from a file, with no I/O. It returns an observation,
// which holds its own findings and may share doc.JSON, or else nil and the
// finding that says why the document cannot be listed.
func (c *Crawler) Import(doc Document) (*catalog.Observation, []catalog.Finding) {
	return c.readFile(context.Background(), doc, nil)
}

// CheckFile is [Crawler.Import], except that it fetches the keys that the
// document names, so that a publisher can test a signed file before serving it.
// The user chose the file, so network.allow applies.
func (c *Crawler) CheckFile(ctx context.Context, doc Document) (*catalog.Observation, []catalog.Finding) {
	ctx, cancel := context.WithTimeout(ctx, maxVisitTime)
	defer cancel()
	return c.readFile(ctx, doc, &documents{visit: c.newVisit("", nil), allowPrivate: true})
}

func (c *Crawler) readFile(ctx context.Context, file Document, keys *documents) (*catalog.Observation, []catalog.Finding) {
	refuse := func(why catalog.Finding) (*catalog.Observation, []catalog.Finding) {
		return nil, []catalog.Finding{why.At(file.Source)}
	}
	doc, err := parseFile(file)
	if err != nil {
		return refuse(Unreadable(err))
	}
	var claims *ard.Claims
	if ard.IsEntry(doc.value) {
		entry := ard.ReadEntry(doc.value, "")
		if entry.Kind == ard.Other {
			return refuse(notRead(entry))
		} else if !entry.Contained() {
			return refuse(entryNotFetched.Saw("%s is at %s, and reading a file follows no link", entry.Name, entry.URL))
		}
		doc.value, claims = containedDocument(entry), &entry.Claims
		doc.raw = doc.value.JSON()
	}
	d, why := doc.read("")
	if d == nil {
		return refuse(why)
	}
	id := importID(d) // before verification reorders the endpoints
	obs := c.observe(ctx, d, "", keys)
	obs.Entry.ID = id
	if claims != nil {
		extend(&obs.Entry, *claims)
	}
	return &obs, nil
}

func parseFile(file Document) (document, error) {
	if len(file.JSON) > MaxDocument {
		return document{}, errTooLarge
	}
	return parseDocument(file.JSON)
}

// importID keys a descriptor by its own name for itself, or else by its first
// endpoint and its name. Agents that share an endpoint differ by tenant.
func importID(d *descriptor) catalog.ID {
	if d.Key != "" {
		return catalog.ImportID(d.Protocol, strings.TrimRight(d.Key, "/"))
	}
	var first catalog.Endpoint
	if len(d.Profile.Endpoints) > 0 {
		first = d.Profile.Endpoints[0]
	}
	if normalized, err := catalog.NormalizeURL(first.URL); err == nil {
		first.URL = normalized
	}
	return catalog.ImportID(d.Protocol, strings.TrimRight(first.URL, "/"), first.Tenant, d.Profile.Name)
}
