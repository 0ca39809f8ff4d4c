// Package protocol holds what the readers of descriptors share.
//
// A reader turns a parsed document into a [Reading] and does no I/O. It takes
// what is there and reports the rest, so that a deviation costs a publisher a
// finding rather than the listing.
package protocol

import (
	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// A Reader understands one protocol's descriptors.
type Reader struct {
	Protocol catalog.Protocol
	// Recognize reports whether a document is such a descriptor, by its
	// members alone: file names and version labels are often wrong.
	Recognize func(doc jsondoc.Value) bool
	// Scrub, if set, removes the credentials that this format has places for.
	Scrub Edit
	// Fill reads r.Document into r.
	Fill func(r *Reading)
}

// Read reads a recognised document. Relative URLs are resolved against base,
// which is empty for a file.
//
// Credentials go first, so that nothing derived from the document holds one.
func (reader Reader) Read(doc jsondoc.Value, base string) *Reading {
	r := &Reading{Protocol: reader.Protocol, Base: base}
	r.Document, r.Redacted = Redact(doc, reader.Scrub)
	if r.Redacted {
		r.Findings.Add(credentialRemoved, "the document holds what looks like a credential, which was left out of the listing")
	}
	reader.Fill(r)
	return r
}

// A Link is an address at which more of an agent's skills can be read.
type Link struct {
	Kind LinkKind
	URL  string
	// StandIn is the id of the skill that stands in for those behind the link.
	StandIn string
}

// LinkKind says what is behind a [Link].
type LinkKind int

// The kinds of link.
const (
	// DefinitionLink names an ANP interface definition.
	DefinitionLink LinkKind = iota
	// ToolsLink names a live MCP endpoint.
	ToolsLink
)
