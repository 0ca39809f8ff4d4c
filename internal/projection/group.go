package projection

import (
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
)

// groupOf returns what the entries for one agent share, however each was found:
// the endpoint that it gives first.
//
// Anyone can name anyone's endpoint, so that counts only when the entry speaks
// for it: when it was served by the endpoint's host or a domain above it, or an
// upstream vouches that its name belongs to the endpoint's domain.
func groupOf(entry *catalog.Entry) catalog.ID {
	if entry.Identity.Level == catalog.LevelNone || len(entry.Endpoints) == 0 || entry.Endpoints[0].Foreign {
		return entry.ID
	}
	endpoint := entry.Endpoints[0]
	url, err := catalog.NormalizeURL(endpoint.URL)
	speaker := strings.TrimPrefix(entry.Identity.Domain, "www.")
	if err != nil || entry.Identity.Level != catalog.LevelAttested && !strings.HasSuffix("."+catalog.Host(url), "."+speaker) {
		return entry.ID
	}
	// An MCP endpoint is one server. Elsewhere a hub may serve many agents at one.
	name := entry.Name
	if entry.Protocol == catalog.MCP {
		name = ""
	}
	return catalog.GroupID(entry.Protocol, catalog.URLID(url), endpoint.Tenant, name)
}

// siteOf names who published an entry, as far as that is known. A site that is
// only claimed is apart from the proved one, so that nobody can crowd another out.
func siteOf(entry *catalog.Entry) string {
	namespace, _, namespaced := strings.Cut(entry.Name, "/")
	namespaced = namespaced && entry.Protocol == catalog.MCP
	switch {
	case entry.Identity.Domain != "":
		return "domain " + catalog.RegistrableDomain(entry.Identity.Domain)
	case namespaced && entry.Identity.Level == catalog.LevelAttested:
		return "namespace " + strings.ToLower(namespace)
	case namespaced:
		return "claimed namespace " + strings.ToLower(namespace)
	}
	for _, endpoint := range entry.Endpoints {
		if host := catalog.Host(endpoint.URL); host != "" {
			return "claimed domain " + catalog.RegistrableDomain(host)
		}
	}
	return ""
}
