package index

import (
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// A weight is how much an occurrence counts, in quarters of an occurrence in a
// description. It scales both a term's frequency and the text's length, which
// makes the score BM25F.
type weight int

const (
	nameWeight        weight = 8
	descriptionWeight weight = 4
	exampleWeight     weight = 3
	// detailWeight is for text around the point: parameters, the provider.
	detailWeight weight = 2
	// asideWeight is for long text that says little: instructions, resources.
	asideWeight weight = 1
)

const (
	// maxSkills is nearly twice the largest real tool list, and fits in passageBits.
	maxSkills = 2000
	// maxText is in characters. What matters to a search comes early.
	maxText = 4000
)

// A passage is text that is about one thing. An entry's first passage is its
// own description, and each skill is one more.
type passage []weighted

type weighted struct {
	text   string
	weight weight
}

func (p *passage) add(w weight, texts ...string) {
	for _, text := range texts {
		if text != "" {
			*p = append(*p, weighted{catalog.Clip(text, maxText), w})
		}
	}
}

func indexedSkills(entry *catalog.Entry) []catalog.Skill {
	return entry.Skills[:min(len(entry.Skills), maxSkills)]
}

func passages(entry *catalog.Entry) []passage {
	all := make([]passage, 0, 1+len(entry.Skills))
	all = append(all, profilePassage(entry))
	for i := range indexedSkills(entry) {
		all = append(all, skillPassage(&entry.Skills[i], entry.Protocol))
	}
	return all
}

// splitName takes an MCP server's name out of its namespace.
func splitName(entry *catalog.Entry) (namespace, name string) {
	if namespace, name, ok := strings.Cut(entry.Name, "/"); ok && entry.Protocol == catalog.MCP {
		return namespace, name
	}
	return "", entry.Name
}

func profilePassage(entry *catalog.Entry) passage {
	p := make(passage, 0, 4+len(entry.Tags))
	namespace, name := splitName(entry)
	// Most servers are named under a code host, and have nothing to do with it.
	p.add(detailWeight, strings.TrimPrefix(namespace, "io.github."))
	p.add(nameWeight, name, entry.Title)
	p.add(descriptionWeight, entry.Description)
	p.add(descriptionWeight, entry.Tags...)
	p.add(exampleWeight, entry.Examples...)
	p.add(detailWeight, entry.Provider.Name)
	p.add(asideWeight, entry.Identity.Domain, entry.Instructions)
	for _, resource := range entry.Resources {
		p.add(asideWeight, resource.Name, resource.Description)
	}
	return p
}

func skillPassage(skill *catalog.Skill, protocol catalog.Protocol) passage {
	p := make(passage, 0, 3+len(skill.Tags)+len(skill.Examples))
	p.add(nameWeight, skill.Name)
	switch {
	case skill.ID == skill.Name:
	case protocol == catalog.MCP: // a tool is called by this name, and has the other as its title
		p.add(nameWeight, skill.ID)
	default:
		p.add(detailWeight, skill.ID)
	}
	p.add(descriptionWeight, skill.Description)
	p.add(descriptionWeight, skill.Tags...)
	p.add(exampleWeight, skill.Examples...)
	if len(skill.InputSchema) > 0 {
		schema, _ := jsondoc.Parse(skill.InputSchema) // an unreadable schema has no parameters
		for _, parameter := range schema.Get("properties").Members() {
			p.add(detailWeight, parameter.Name)
			p.add(asideWeight, parameter.Value.Get("description").Text())
		}
	}
	return p
}
