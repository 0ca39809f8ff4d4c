// Package acp reads the agent manifests of the Agent Communication Protocol.
package acp

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// Reader reads one agent's manifest.
var Reader = protocol.Reader{Protocol: catalog.ACP, Recognize: isManifest, Fill: fill}

const (
	// ListPath is where a server lists its agents.
	ListPath = "/agents"
	// DefaultPage is how many a server may give unless it is sent WholeList.
	DefaultPage = 10
	// WholeList asks for the largest page that the protocol allows.
	WholeList = "?limit=1000"
)

// isManifest knows a manifest from before content types by its metadata, every
// member of which the SDK writes.
func isManifest(doc jsondoc.Value) bool {
	metadata := doc.Get("metadata")
	return protocol.Text(doc.Get("name")) != "" &&
		(doc.First("input_content_types", "output_content_types").Exists() ||
			metadata.Get("natural_languages").Kind() != jsondoc.Absent || metadata.Get("recommended_models").Kind() != jsondoc.Absent)
}

// List returns the items of a server's list of agents, and whether the document is one.
func List(doc jsondoc.Value) ([]jsondoc.Value, bool) {
	agents := doc.Get("agents")
	items := agents.Items()
	return items, agents.Kind() == jsondoc.Array && (len(items) == 0 || slices.ContainsFunc(items, isManifest))
}

// fill leaves out "status", whose figures change with every run.
func fill(r *protocol.Reading) {
	doc, metadata := r.Document, r.Document.Get("metadata")
	r.Findings.Add(retired, "ACP was merged into A2A, and is no longer developed")
	r.Profile.Name = protocol.Text(doc.Get("name"))
	r.Profile.Description = r.Optional(doc, "the manifest", "description", jsondoc.String).Text()
	author := metadata.Get("author")
	r.Profile.Provider = catalog.Provider{Name: protocol.Text(author.Get("name")), URL: protocol.Text(author.Get("url"))}
	for _, link := range metadata.Get("links").Items() {
		switch address := protocol.Text(link.Get("url")); link.Get("type").Text() {
		case "source-code":
			r.Profile.Repository = cmp.Or(r.Profile.Repository, address)
		case "homepage", "documentation":
			r.Profile.Website = cmp.Or(r.Profile.Website, address)
		}
	}
	r.AddTags(slices.Concat(protocol.Texts(metadata.Get("tags")), protocol.Texts(metadata.Get("domains"))))
	// A server's agents share its address, and each run names one of them.
	r.AddEndpoint(catalog.Endpoint{URL: serverOf(r.Base), Binding: "rest", Tenant: r.Profile.Name})

	// The agent itself is what a client runs; its capabilities only describe it.
	r.AddSkill(catalog.Skill{
		Name: r.Profile.Name, Description: r.Profile.Description,
		InputModes: protocol.Texts(doc.Get("input_content_types")), OutputModes: protocol.Texts(doc.Get("output_content_types")),
	})
	for _, capability := range metadata.Get("capabilities").Items() {
		r.AddSkill(catalog.Skill{Name: protocol.Text(capability.Get("name")), Description: capability.Get("description").Text()})
	}
}

// serverOf returns the base URL of the server that gave a manifest, at its list
// of agents or below it. A manifest from anywhere else names no server.
func serverOf(source string) string {
	u, err := url.Parse(source)
	if err != nil {
		return ""
	}
	end := strings.LastIndex(u.EscapedPath()+"/", ListPath+"/")
	if end < 0 {
		return ""
	}
	return catalog.Origin(source) + u.EscapedPath()[:end]
}
