package anp

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// AddDefinition reads the JSON or YAML behind a link, and puts its skills in
// the place of the link's stand-in. On an error the stand-in stays.
func AddDefinition(r *protocol.Reading, link protocol.Link, data []byte) error {
	definition, err := parseDefinition(data)
	if err != nil {
		return err
	}
	definition, _ = protocol.Redact(definition, nil)
	skills := skillsOf(definition)
	if len(skills) == 0 {
		return errors.New("it defines no methods, paths, endpoints or tools")
	}
	r.RemoveSkill(link.StandIn)
	addDefinition(r, definition, link.URL, skills)
	return nil
}

// parseDefinition goes by the content, since an interface's protocol often
// misnames its file.
func parseDefinition(data []byte) (jsondoc.Value, error) {
	if !bytes.HasPrefix(bytes.TrimLeft(data, "\uFEFF \t\r\n"), []byte("{")) {
		var err error
		if data, err = protocol.YAMLToJSON(data); err != nil {
			return jsondoc.Value{}, err
		}
	}
	return jsondoc.Parse(data)
}

func addDefinition(r *protocol.Reading, definition jsondoc.Value, base string, skills []catalog.Skill) {
	for _, skill := range skills {
		r.AddSkill(skill)
		r.AddTags(skill.Tags)
	}
	binding := "http"
	if definition.Get("methods").Exists() {
		binding = "jsonrpc"
	}
	for _, server := range list(definition.Get("servers")) {
		r.AddEndpoint(catalog.Endpoint{URL: protocol.Resolve(base, text(server, "url")), Binding: binding})
	}
}

var httpMethods = []string{"get", "post", "put", "patch", "delete"}

// skillsOf reads OpenRPC methods, MCP tools, the endpoints of ANP's own YAML,
// and OpenAPI operations.
func skillsOf(definition jsondoc.Value) []catalog.Skill {
	var skills []catalog.Skill
	for _, item := range slices.Concat(definition.Get("methods").Items(), definition.Get("tools").Items(), definition.Get("interface").Get("endpoints").Items()) {
		if name := text(item, "name"); name != "" {
			skills = append(skills, operation(name, item))
		}
	}
	for _, path := range definition.Get("paths").Members() {
		for _, method := range httpMethods {
			if item := path.Value.Get(method); item.Kind() == jsondoc.Object {
				skills = append(skills, operation(cmp.Or(text(item, "operationId"), strings.ToUpper(method)+" "+path.Name), item))
			}
		}
	}
	return skills
}

func operation(name string, item jsondoc.Value) catalog.Skill {
	skill := catalog.Skill{
		Name:         name,
		Description:  describe(item),
		InputSchema:  inputSchema(item),
		OutputSchema: canonical(item.Get("result").Get("schema")),
	}
	for _, tag := range item.Get("tags").Items() {
		if name := cmp.Or(tag.Text(), text(tag, "name")); name != "" {
			skill.Tags = append(skill.Tags, name)
		}
	}
	return skill
}

// describe joins the summary and the description: generators fill either one
// with boilerplate.
func describe(item jsondoc.Value) string {
	summary, description := text(item, "summary"), text(item, "description")
	if strings.HasPrefix(description, summary) {
		return description
	}
	return strings.TrimSpace(summary + "\n" + description)
}

// inputSchema gives an operation's parameters as one JSON Schema, the form that
// an MCP tool's have. References stay as they were written.
func inputSchema(item jsondoc.Value) jsontext.Value {
	if schema := item.Get("inputSchema"); schema.Exists() {
		return canonical(schema)
	}
	if schema := item.Get("requestBody").Get("content").Get("application/json").Get("schema"); schema.Exists() {
		return canonical(schema)
	}
	switch parameters := item.First("params", "parameters"); {
	case parameters.Len() == 0:
		return nil
	case parameters.Get("properties").Exists():
		return canonical(parameters)
	case parameters.Kind() == jsondoc.Object:
		return objectSchema(parameters).Canonical()
	default:
		return listSchema(parameters.Items()).Canonical()
	}
}

func listSchema(parameters []jsondoc.Value) jsondoc.Value {
	var properties []jsondoc.Member
	var required []jsondoc.Value
	seen := map[string]bool{"": true}
	for _, parameter := range parameters {
		name := text(parameter, "name")
		if seen[name] {
			continue
		}
		seen[name] = true
		schema := parameter.Get("schema")
		if !schema.Exists() {
			schema = parameter.Without("name", "required", "in")
		} else if description := parameter.Get("description"); description.Exists() {
			schema = schema.With("description", description)
		}
		properties = append(properties, jsondoc.Member{Name: name, Value: schema})
		if parameter.Get("required").True() {
			required = append(required, jsondoc.NewString(name))
		}
	}
	schema := objectSchema(jsondoc.NewObject(properties...))
	if required == nil {
		return schema
	}
	return schema.With("required", jsondoc.NewArray(required...))
}

func objectSchema(properties jsondoc.Value) jsondoc.Value {
	return jsondoc.NewObject().With("type", jsondoc.NewString("object")).With("properties", properties)
}

func canonical(schema jsondoc.Value) jsontext.Value {
	if schema.Kind() != jsondoc.Object {
		return nil
	}
	return schema.Canonical()
}
