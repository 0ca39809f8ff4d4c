package crawler

import (
	"cmp"
	"context"
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/mcpclient"
)

// maxSteadyResources tells a server's few documents and widgets from the rows
// and files of its data, which say little about it and change all the time.
const maxSteadyResources = 100

// steadyResources returns those of a server's resources that may enter its
// revision: none of a long or broken list, and of a short one those that were
// there at every visit. What comes and goes then changes the revision once,
// and again only when the note lapses.
func (v *visit) steadyResources(ctx context.Context, p place, list mcpclient.List) []jsondoc.Value {
	if len(list.Items) == 0 || len(list.Items) > maxSteadyResources || list.Incomplete != "" {
		return nil
	}
	if v.credential.headerFor(p.url) != nil {
		return list.Items
	}
	var before, now []catalog.Digest
	known := v.notes.recall(ctx, resourceNotes, p.url, &before)
	steady := slices.DeleteFunc(slices.Clone(list.Items), func(resource jsondoc.Value) bool {
		digest := catalog.DigestOf([]byte(cmp.Or(resource.Get("uri").Text(), resource.Get("name").Text())))
		if known && !slices.Contains(before, digest) {
			return true
		}
		now = append(now, digest)
		return false
	})
	slices.Sort(now)
	v.notes.write(resourceNotes, p.url, now)
	return steady
}
