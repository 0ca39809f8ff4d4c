package anp

import (
	"cmp"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// definedInFile holds the squashed protocols whose URL names a definition.
// Under any other, the URL may be the endpoint itself and is never fetched.
var definedInFile = map[string]bool{
	"openrpc": true, "jsonrpc": true, "jsonrpc20": true, "json": true,
	"yaml": true, "yamlstructured": true, "openapi": true, "mcp": true,
}

func readInterfaces(r *protocol.Reading, interfaces []jsondoc.Value) {
	if len(interfaces) == 0 {
		r.Findings.Add(protocol.NoEndpoint, "the description has no interfaces")
	}
	for _, item := range interfaces {
		readInterface(r, item)
	}
}

func readInterface(r *protocol.Reading, item jsondoc.Value) {
	address, binding := protocol.Resolve(r.Base, text(item, "url")), text(item, "protocol")
	r.AddEndpoint(catalog.Endpoint{URL: address, Binding: strings.ToLower(binding)})
	negotiates := hasType(item, "MetaProtocolInterface")
	r.AddCapability("meta-protocol", negotiates)
	r.AddCapability("natural-language", hasType(item, "NaturalLanguageInterface"))
	r.AddCapability("human-authorization", get(item, "humanAuthorization").True())

	inline := get(item, "content", "definition")
	if skills := skillsOf(inline); len(skills) > 0 {
		addDefinition(r, inline, r.Base, skills)
		return
	}
	if inline.Exists() {
		r.Findings.Add(emptyDefinition, "the inline definition of a %q interface has no methods", binding)
	}
	standIn := r.AddSkill(catalog.Skill{
		Name:        cmp.Or(text(item, "name", "title"), unprefixed(text(item, "type")), binding),
		Description: get(item, "description").Text(),
	})
	if definedInFile[protocol.Squash(binding)] && !negotiates && standIn != "" && address != "" && !protocol.Templated(address) {
		r.Links = append(r.Links, protocol.Link{Kind: protocol.DefinitionLink, URL: address, StandIn: standIn})
	}
}
