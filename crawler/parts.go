package crawler

import (
	"context"
	"net/url"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
	"github.com/vouchdex/vouchdex/internal/protocol/acp"
)

// maxName is far above the 63 characters that ACP allows a name.
const maxName = 200

// takePart lists a descriptor that is part of a served document, under that
// document's URL with its name as the fragment.
func (v *visit) takePart(ctx context.Context, s served, name string, part jsondoc.Value) *find {
	fragment := "#" + url.PathEscape(name)
	d, why := document{raw: part.JSON(), value: part}.read(s.response.URL)
	switch {
	case name == "":
		why = notDescriptor.Saw("an entry has no identifier")
	case len(v.found) >= maxEntries:
		why, fragment = visitLimit.Saw("only the first %d agents were read", maxEntries), ""
	case d != nil:
		f := v.complete(ctx, d, s)
		v.list(f, s.from.url+fragment, s.response.PermanentURL+fragment)
		return f
	}
	v.findings.Append(why.At(s.from.url + fragment))
	return nil
}

// readAgentList lists the agents of an ACP server.
func (v *visit) readAgentList(ctx context.Context, s served, manifests []jsondoc.Value) attempt {
	if s.ambiguity != nil {
		return unusable(s, duplicateMember.Saw("%v", s.ambiguity))
	}
	v.keepCopy(s.from.url, s.response, s.value)
	if len(manifests) == acp.DefaultPage && !strings.Contains(s.from.url, "?") {
		whole, a := v.load(ctx, s.from.at(s.from.url+acp.WholeList))
		if a.outcome == Unreachable {
			return a // half a list would look like agents withdrawn
		}
		if more, _ := acp.List(whole.value); len(more) > len(manifests) && whole.ambiguity == nil && whole.response.URL == s.response.URL+acp.WholeList {
			manifests = more
		}
	}
	for _, manifest := range manifests {
		v.takePart(ctx, s, catalog.Clip(protocol.RedactURLs(protocol.Text(manifest.Get("name"))), maxName), manifest)
	}
	return succeeded
}
