// Package ard reads the catalogs of AI Catalog and of Agentic Resource
// Discovery, two drafts that share a shape, and the pages that point to them.
//
// A catalog describes no agent itself. Its entries link to descriptors, or hold them.
package ard

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// Paths are where a host publishes its catalog.
var Paths = []string{"/.well-known/ard.json", "/.well-known/ai-catalog.json"}

// MaxDepth is how many catalogs may be nested below the first, as AI Catalog recommends.
const MaxDepth = 4

// MaxEntries is as many as the largest public index of them holds.
const MaxEntries = 10_000

// ErrVersion is the error of a catalog that AI Catalog says must not be read.
var ErrVersion = errors.New("the catalog's specVersion is of a later major version than 1")

// ErrTooDeep is the error of catalogs that are nested past [MaxDepth].
var ErrTooDeep = fmt.Errorf("catalogs are nested more than %d deep", MaxDepth)

// IsCatalog reports whether a document is a catalog. Feeds and logs have
// "entries" too, so an ARD catalog, which needs nothing else, is known by them.
func IsCatalog(doc jsondoc.Value) bool {
	entries := doc.Get("entries")
	return entries.Kind() == jsondoc.Array &&
		(doc.Get("specVersion").Exists() || entries.Len() == 0 && doc.Len() == 1 || slices.ContainsFunc(entries.Items(), IsEntry))
}

// Entries returns a catalog's entries, with those of the catalogs that it holds
// inline in their place. Depth counts the catalogs above it. An error comes
// with the entries that could be read.
func Entries(doc jsondoc.Value, depth int) ([]jsondoc.Value, error) {
	major, _, _ := strings.Cut(protocol.Text(doc.Get("specVersion")), ".")
	if n, _ := strconv.Atoi(major); n > 1 {
		return nil, ErrVersion
	}
	if depth > MaxDepth {
		return nil, ErrTooDeep
	}
	var (
		entries []jsondoc.Value
		failure error
	)
	for _, entry := range doc.Get("entries").Items() {
		if !IsCatalog(inlineData(entry)) {
			entries = append(entries, entry)
			continue
		}
		nested, err := Entries(inlineData(entry), depth+1)
		if entries = append(entries, nested...); err != nil {
			failure = err
		}
	}
	return entries, failure
}

// Read reads the first [MaxEntries] of a catalog that was served from base. Of
// those that will be listed under their names, it keeps the latest version.
func Read(values []jsondoc.Value, base string) []Entry {
	var entries []Entry
	named := map[string]int{}
	for _, value := range values[:min(len(values), MaxEntries)] {
		entry := ReadEntry(value, base)
		if i, taken := named[entry.Name]; taken && entries[i].Kind != entry.Kind {
			entry.Name += ";" + string(entry.Kind)
		}
		switch i, taken := named[entry.Name]; {
		case !entry.Contained() || entry.Name == "":
			entries = append(entries, entry)
		case !taken:
			named[entry.Name] = len(entries)
			entries = append(entries, entry)
		case semver.Compare("v"+entry.Version, "v"+entries[i].Version) > 0:
			entries[i] = entry
		}
	}
	return entries
}
