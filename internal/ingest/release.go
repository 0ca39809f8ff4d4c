package ingest

import (
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/protocol/mcp"
	"github.com/vouchdex/vouchdex/internal/store"
)

const deleted = "deleted"

// A reader reads a stored server.json again, as it was first read.
type reader func(crawler.Document) (*catalog.Observation, []catalog.Finding)

// latestRelease stores one version of an MCP server, and returns the reading
// that the entry should now show: nil when that stays as it is, or when no
// version is left. An older version never replaces a newer one.
func latestRelease(tx *store.Tx, read reader, record *store.Record, r *reading) (*reading, error) {
	tx.PutRelease(record.ID, store.Release{Release: *r.Release, Source: r.Source})
	current := record.Release
	if !record.Published() {
		current = nil
	}
	isCurrent := current != nil && current.Version == r.Release.Version
	switch {
	case r.Release.Status != deleted && (current == nil || isCurrent || mcp.CompareReleases(*r.Release, *current) > 0):
		return r, nil
	case !isCurrent:
		return nil, nil
	}

	left := slices.DeleteFunc(tx.Releases(record.ID), func(r store.Release) bool { return r.Status == deleted })
	if len(left) > 0 {
		latest := slices.MaxFunc(left, func(a, b store.Release) int { return mcp.CompareReleases(a.Release, b.Release) })
		if obs, _ := read(crawler.Document{JSON: latest.Source}); obs != nil {
			obs.Entry.ID, obs.Release = record.ID, &latest.Release
			earlier, err := newReading(*obs)
			return &earlier, err
		}
	}
	withdraw(tx, record)
	tx.PutRecord(*record)
	return nil, nil
}
