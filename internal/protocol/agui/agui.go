// Package agui reads the declaration of an AG-UI endpoint. The protocol has no
// descriptor, so a declaration has the form of a catalog's entry.
package agui

import (
	"cmp"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
	"github.com/vouchdex/vouchdex/internal/protocol/ard"
)

// Reader reads a catalog's entry of an AG-UI type, whose url is the endpoint.
var Reader = protocol.Reader{Protocol: catalog.AGUI, Recognize: isDeclaration, Fill: fill}

// Declaration returns the document that [Reader] takes for an endpoint.
func Declaration(endpoint, name, description string) jsondoc.Value {
	return jsondoc.NewObject(
		jsondoc.TextMember("identifier", endpoint),
		jsondoc.TextMember("type", "application/ag-ui+json"),
		jsondoc.TextMember("url", endpoint),
		jsondoc.TextMember("displayName", name),
		jsondoc.TextMember("description", description),
	)
}

func isDeclaration(doc jsondoc.Value) bool {
	return ard.IsEntry(doc) && doc.Get("url").Text() != "" && ard.ReadEntry(doc, "").Kind == ard.AGUI
}

func fill(r *protocol.Reading) {
	doc := r.Document
	endpoint := protocol.Resolve(r.Base, protocol.Text(doc.Get("url")))
	r.Version = protocol.Text(doc.Get("version"))
	r.Profile.Name = cmp.Or(protocol.Text(doc.Get("displayName")), catalog.Host(endpoint), protocol.Text(doc.Get("identifier")))
	r.Profile.Description = doc.Get("description").Text()
	r.Profile.Provider.Name = protocol.Text(doc.Get("publisher").Get("displayName"))
	r.AddEndpoint(catalog.Endpoint{URL: endpoint, Binding: "sse"})
	r.AddCapability("streaming", true)
	for _, name := range protocol.Texts(doc.Get("capabilities")) {
		r.AddSkill(catalog.Skill{Name: name})
	}
}
