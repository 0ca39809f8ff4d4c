package crawler

import (
	"context"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify"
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
	return c.readFile(ctx, doc, &documents{visit: c.newVisit(), allowPrivate: true})
}

func (c *Crawler) readFile(ctx context.Context, file Document, keys verify.Documents) (*catalog.Observation, []catalog.Finding) {
	refuse := func(why catalog.Finding) (*catalog.Observation, []catalog.Finding) {
		return nil, []catalog.Finding{why.At(file.Source)}
	}
	if len(file.JSON) > MaxDocument {
		return refuse(Unreadable(errTooLarge))
	}
	doc, err := parseDocument(file.JSON)
	if err != nil {
		return refuse(Unreadable(err))
	}
	d, why := doc.read("")
	if d == nil {
		return refuse(why)
	}
	id := importID(d) // before verification reorders the endpoints
	obs := c.observe(ctx, d, "", keys)
	obs.Entry.ID = id
	return &obs, nil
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
