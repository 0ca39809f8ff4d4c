// Package anp reads ANP Agent Descriptions, the interface definitions that
// hold their skills, and the collection pages that list them.
//
// It does no JSON-LD processing and never fetches a context: the JSON-LD shape
// differs from the plain one only by prefixes on its names.
package anp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// Reader reads Agent Descriptions: JSON-LD, plain JSON, and OpenANP's.
var Reader = protocol.Reader{Protocol: catalog.ANP, Recognize: isDescription, Fill: fill}

const (
	// CollectionPath is where a host lists its agents.
	CollectionPath = "/.well-known/agent-descriptions"
	// DescriptionPath is where OpenANP, which serves no list, puts an agent.
	DescriptionPath = "/ad.json"
)

// get returns the first of the named members, with or without a JSON-LD prefix.
func get(object jsondoc.Value, names ...string) jsondoc.Value {
	for _, name := range names {
		for _, member := range object.Members() {
			if unprefixed(member.Name) == name && member.Value.Exists() {
				return member.Value
			}
		}
	}
	return jsondoc.Value{}
}

func text(object jsondoc.Value, names ...string) string { return protocol.Text(get(object, names...)) }

// list is [protocol.List], cut just past the most of anything that is kept.
// Each relative URL in it grows by the length of its base when it is resolved.
func list(v jsondoc.Value) []jsondoc.Value {
	items := protocol.List(v)
	return items[:min(len(items), protocol.MaxSkills+1)]
}

func unprefixed(name string) string { return strings.TrimPrefix(strings.TrimPrefix(name, "@"), "ad:") }

func hasType(object jsondoc.Value, name string) bool {
	return slices.ContainsFunc(protocol.Texts(get(object, "type")), func(t string) bool { return unprefixed(t) == name })
}

// isDescription tells an agent from the goods that it sells. OpenANP calls both
// a Product, but only an agent has interfaces or is identified by a DID.
func isDescription(doc jsondoc.Value) bool {
	if text(doc, "name") == "" {
		return false
	}
	return hasType(doc, "AgentDescription") ||
		strings.EqualFold(text(doc, "protocolType"), "ANP") && (get(doc, "interfaces").Len() > 0 || isDID(text(doc, "identifier")))
}

func isDID(id string) bool { return strings.HasPrefix(id, "did:") }

// fill leaves out "created", which OpenANP rewrites on every request.
func fill(r *protocol.Reading) {
	doc, owner := r.Document, get(r.Document, "owner")
	if own, err := catalog.NormalizeURL(text(doc, "url", "id")); err == nil {
		r.Key = own
		r.Base = cmp.Or(r.Base, own)
	}
	r.Require(doc, "the description", "description")
	r.Signed = doc.Get("proof").Exists()
	r.Version = text(doc, "version")
	r.Profile.Name = text(doc, "name")
	r.Profile.Description = get(doc, "description").Text()
	r.Profile.Provider.Name = cmp.Or(text(owner, "name"), owner.Text())
	if site := text(owner, "url", "id"); !isDID(site) {
		r.Profile.Provider.URL = site
	}
	ids := []string{text(doc, "did"), text(doc, "identifier"), text(owner, "id")}
	if i := slices.IndexFunc(ids, isDID); i >= 0 {
		r.Profile.DID = ids[i]
	}
	r.AddTags(protocol.Texts(get(doc, "tags", "keywords")))
	readInterfaces(r, list(get(doc, "interfaces")))
	readResources(r, doc)
	readSecurity(r, doc)
}

func readResources(r *protocol.Reading, doc jsondoc.Value) {
	entity := get(doc, "domainEntity")
	// "Infomations" is the specification's own spelling.
	for _, offered := range []jsondoc.Value{get(doc, "Infomations", "informations", "Informations"), get(doc, "products"), entity, get(entity, "products")} {
		for _, item := range list(offered) {
			r.AddResource(catalog.Resource{
				Name:        text(item, "name", "title"),
				Description: text(item, "description"),
				URL:         protocol.Resolve(r.Base, text(item, "url", "id")),
			})
		}
	}
}

// readSecurity reads definitions and the names of those in force. OpenANP puts
// the definitions in force straight into "security".
func readSecurity(r *protocol.Reading, doc jsondoc.Value) {
	security := get(doc, "security")
	inForce := protocol.Set(protocol.Texts(security))
	definitions := get(doc, "securityDefinitions", "security_definitions")
	allInForce := !definitions.Exists()
	if allInForce {
		definitions = security
	}
	for _, member := range definitions.Members() {
		family, httpScheme := protocol.AuthByName(text(member.Value, "scheme", "type"))
		_, named := slices.BinarySearch(inForce, member.Name)
		r.Profile.Authentication = append(r.Profile.Authentication, catalog.Authentication{
			Name:      member.Name,
			Type:      family,
			Scheme:    httpScheme,
			In:        text(member.Value, "in"),
			Parameter: text(member.Value, "name"),
			Required:  named || allInForce,
		})
	}
	slices.SortFunc(r.Profile.Authentication, func(a, b catalog.Authentication) int { return cmp.Compare(a.Name, b.Name) })
}
