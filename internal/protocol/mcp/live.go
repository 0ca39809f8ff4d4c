package mcp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// Live is what a running server said about itself.
type Live struct {
	Endpoint           catalog.Endpoint
	Info, Capabilities jsondoc.Value
	Instructions       string
	Tools, Prompts     []jsondoc.Value
	// Resources are those resources and templates that may enter the revision.
	Resources []jsondoc.Value
}

// document gathers the answers under the names that they have on the wire.
// Lists are sorted, since many servers give them in the order of a hash table.
func (live Live) document() jsondoc.Value {
	doc, _ := protocol.Redact(jsondoc.NewObject(
		jsondoc.Member{Name: "serverInfo", Value: live.Info},
		jsondoc.Member{Name: "capabilities", Value: live.Capabilities},
		jsondoc.Member{Name: "instructions", Value: jsondoc.NewString(live.Instructions)},
		jsondoc.Member{Name: "tools", Value: byName(live.Tools)},
		jsondoc.Member{Name: "prompts", Value: byName(live.Prompts)},
		jsondoc.Member{Name: "resources", Value: byName(live.Resources)},
	), nil)
	return doc
}

func byName(items []jsondoc.Value) jsondoc.Value {
	return jsondoc.NewArray(slices.SortedStableFunc(slices.Values(items), func(a, b jsondoc.Value) int {
		return cmp.Or(cmp.Compare(a.Get("name").Text(), b.Get("name").Text()), cmp.Compare(resourceURI(a), resourceURI(b)))
	})...)
}

// ReadLive reads a server that has no server.json. One that gives no name, as
// a gated one cannot, goes by its host.
func ReadLive(live Live) *protocol.Reading {
	r := &protocol.Reading{Protocol: catalog.MCP, Document: live.document(), Base: live.Endpoint.URL}
	info := r.Document.Get("serverInfo")
	r.Version = protocol.Text(info.Get("version"))
	r.Profile.Name = cmp.Or(protocol.Text(info.Get("name")), catalog.Host(live.Endpoint.URL))
	r.Profile.Title = protocol.Text(info.Get("title"))
	r.Profile.Description = info.Get("description").Text()
	r.Profile.Website = protocol.Text(info.Get("websiteUrl"))
	r.AddEndpoint(live.Endpoint)
	readOffer(r, r.Document)
	return r
}

// AddLive completes the reading of a server.json or a card with what its remote
// offers, which replaces what a card says that it offers.
func AddLive(r *protocol.Reading, live Live) {
	r.ClearOffer()
	readOffer(r, live.document())
}

// capabilities are those of a server that are also filter words.
var capabilities = []string{"tools", "prompts", "resources", "completions", "tasks"}

func resourceURI(resource jsondoc.Value) string { return resource.First("uri", "uriTemplate").Text() }

func readOffer(r *protocol.Reading, doc jsondoc.Value) {
	r.Profile.Instructions = doc.Get("instructions").Text()
	declared := doc.Get("capabilities")
	for _, name := range capabilities {
		r.AddCapability(name, declared.Get(name).Exists() && declared.Get(name).Literal() != "false")
	}
	r.AddCapability("tasks", declared.Get("extensions").Get("io.modelcontextprotocol/tasks").Exists())
	r.AddCapability("mcp-apps", declared.Get("extensions").Get("io.modelcontextprotocol/ui").Exists())
	for i, tool := range doc.Get("tools").Items() {
		readTool(r, tool, fmt.Sprint("tool ", cmp.Or(tool.Get("name").Text(), fmt.Sprint(i+1))))
	}
	for _, item := range slices.Concat(doc.Get("prompts").Items(), doc.Get("resourceTemplates").Items(), doc.Get("resources").Items()) {
		r.AddResource(catalog.Resource{Name: protocol.Text(item.Get("name")), Description: item.Get("description").Text(), URL: resourceURI(item)})
		r.AddCapability("mcp-apps", strings.HasPrefix(resourceURI(item), "ui://"))
	}
}

// readTool loses only the member that is mistyped.
func readTool(r *protocol.Reading, tool jsondoc.Value, owner string) {
	skill := catalog.Skill{
		ID:           protocol.Text(tool.Get("name")),
		Description:  r.Optional(tool, owner, "description", jsondoc.String).Text(),
		InputSchema:  r.Optional(tool, owner, "inputSchema", jsondoc.Object).Canonical(),
		OutputSchema: r.Optional(tool, owner, "outputSchema", jsondoc.Object).Canonical(),
		Annotations:  r.Optional(tool, owner, "annotations", jsondoc.Object).Canonical(),
	}
	if skill.ID != "" { // a title alone cannot be called
		skill.Name = protocol.Text(tool.Get("title"))
	}
	r.CheckSkillID(skill.ID)
	r.AddSkill(skill)
	meta := tool.Get("_meta")
	r.AddCapability("mcp-apps", meta.Get("ui").Get("resourceUri").Exists() || meta.Get("ui/resourceUri").Exists())
}
