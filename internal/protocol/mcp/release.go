package mcp

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// registryRecord returns what the official registry adds to a server.json. It
// is at the top level whether or not the server is wrapped.
func registryRecord(doc jsondoc.Value) jsondoc.Value {
	return doc.Get("_meta").Get("io.modelcontextprotocol.registry/official")
}

// readRelease ignores isLatest, which goes stale in an export.
func readRelease(r *protocol.Reading) *catalog.Release {
	server, record := unwrap(r.Document), registryRecord(r.Document)
	detail := server.Get("version_detail")
	release := &catalog.Release{
		Version: cmp.Or(protocol.Text(server.Get("version")), protocol.Text(detail.Get("version"))),
		Status:  strings.ToLower(cmp.Or(record.Get("status").Text(), server.Get("status").Text())),
	}
	published := cmp.Or(record.First("publishedAt", "published_at").Text(), detail.Get("release_date").Text())
	if at, err := time.Parse(time.RFC3339, published); err == nil {
		release.PublishedAt = at.UTC()
	}
	if release.Version == "" {
		r.Findings.Add(noVersion, "the server has no version")
	}
	if release.Status == "deprecated" {
		r.Findings.Add(deprecated, "version %s is deprecated: %s", release.Version, cmp.Or(record.Get("statusMessage").Text(), "no reason was given"))
	}
	return release
}

// CompareReleases orders the releases of one server, so that the greatest is
// its latest. A deleted release ranks below every other. Then semantic
// versions go by precedence and beat other labels, and the time of publishing
// decides the rest. The labels break any remaining tie, so the latest never
// depends on the order of an import.
func CompareReleases(a, b catalog.Release) int {
	if aDeleted, bDeleted := a.Status == "deleted", b.Status == "deleted"; aDeleted != bDeleted {
		if aDeleted {
			return -1
		}
		return 1
	}
	return cmp.Or(
		semver.Compare(semantic(a.Version), semantic(b.Version)),
		a.PublishedAt.Compare(b.PublishedAt),
		slices.CompareFunc(numbers(a.Version), numbers(b.Version), compareDigits),
		cmp.Compare(a.Version, b.Version),
	)
}

// semantic returns a version as package semver takes it, or "" for one without
// three parts, which that package would fill out.
func semantic(version string) string {
	if strings.Count(version, ".") < 2 {
		return ""
	}
	return "v" + strings.TrimPrefix(version, "v")
}

func numbers(version string) []string {
	return strings.FieldsFunc(version, func(r rune) bool { return r < '0' || r > '9' })
}

func compareDigits(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
