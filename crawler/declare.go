package crawler

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol/agui"
	"github.com/vouchdex/vouchdex/internal/protocol/ard"
)

// DeclaredFragment ends the URL of an AG-UI entry that only a submitter vouches
// for, and keeps its id apart from any that the host publishes. No document
// holds such an entry, so it is refreshed by declaring it again.
const DeclaredFragment = "#ag-ui"

// maxDeclaredDescription is a long paragraph.
const maxDeclaredDescription = 2000

// declare lists an AG-UI endpoint: in its host's words if its host's catalog
// has it, and otherwise in the submitter's, with no identity.
func (v *visit) declare(ctx context.Context, p place, name, description string) Outcome {
	if v.declaredByHost(ctx, p) {
		return Read
	}
	// A POST would run the agent. A GET shows that a server is there, though
	// one that routes only POST answers it with a 404.
	s, a := v.load(ctx, p)
	if s.response == nil || a.outcome == Unreachable || a.status == http.StatusGone {
		return v.report(a)
	}
	declaration := agui.Declaration(p.url, catalog.Clip(strings.TrimSpace(name), maxName), catalog.Clip(description, maxDeclaredDescription))
	d := &descriptor{Reading: agui.Reader.Read(declaration, "")}
	d.Findings.Add(declaredBySubmitter, "the name and description are a submitter's, and nothing shows that %s speaks AG-UI", p.url)
	f := &find{Observation: v.observe(ctx, d, "", nil)}
	f.Private, f.Credentialed = s.response.Private, s.response.credentialed
	markForeign(f.Entry.Endpoints, "")
	v.list(f, p.url+DeclaredFragment, p.url+DeclaredFragment)
	return Read
}

// declaredByHost lists the endpoint if a well-known catalog of its host has it.
func (v *visit) declaredByHost(ctx context.Context, endpoint place) bool {
	for _, path := range ard.Paths {
		s, a := v.load(ctx, endpoint.at(catalog.Origin(endpoint.url)+path))
		if a.outcome != Read || s.ambiguity != nil || !mayDescribe(s.response.URL, endpoint.url) {
			continue
		}
		values, _ := ard.Entries(s.value, 0) // its faults are reported when it is visited
		entries := ard.Read(values, s.response.URL)
		if i := slices.IndexFunc(entries, func(e ard.Entry) bool { return e.Kind == ard.AGUI && idOfLink(e.URL) == catalog.URLID(endpoint.url) }); i >= 0 {
			v.takeContained(ctx, s, entries[i])
			return len(v.found) > 0
		}
	}
	return false
}
