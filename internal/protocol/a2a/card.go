// Package a2a reads A2A Agent Cards, from version 0.1 to 1.0. It goes by the
// members that a card has, since SDKs mix those of several versions.
package a2a

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// Reader reads Agent Cards, bare or in a Sigstore envelope.
var Reader = protocol.Reader{Protocol: catalog.A2A, Recognize: isCard, Scrub: dropCredentials, Fill: fill}

// CardPaths are where a card is published, below a host or an agent's base
// path: the current name first, then that of versions before 0.3.
var CardPaths = []string{"/.well-known/agent-card.json", "/.well-known/agent.json"}

// theCard names the top level in findings.
const theCard = "the card"

// isCard wants more than a name and a URL, which the unrelated formats that
// share a card's file names have too.
func isCard(doc jsondoc.Value) bool {
	card, _ := unwrap(doc)
	return protocol.Text(card.Get("name")) != "" &&
		(card.Get("skills").Kind() == jsondoc.Array ||
			card.Get("supportedInterfaces").Len() > 0 ||
			card.Get("url").Exists() && card.First("preferredTransport", "additionalInterfaces", "defaultInputModes").Exists())
}

func unwrap(doc jsondoc.Value) (card jsondoc.Value, enveloped bool) {
	if inner := doc.Get("agentCard"); inner.Kind() == jsondoc.Object && !doc.Get("name").Exists() {
		return inner, true
	}
	return doc, false
}

func dropCredentials(name string, v jsondoc.Value) (jsondoc.Value, bool) {
	if name != "authentication" || !v.Get("credentials").Exists() {
		return v, false
	}
	return v.Without("credentials"), true
}

func fill(r *protocol.Reading) {
	card, enveloped := unwrap(r.Document)
	if enveloped {
		r.Findings.Add(sigstoreEnvelope, "the card is wrapped in a Sigstore envelope, whose attestations were not checked")
	}
	r.Require(card, theCard, "description", "version", "capabilities", "skills")
	r.Signed = !enveloped && len(protocol.List(card.Get("signatures"))) > 0
	r.Version = protocol.Text(card.Get("version"))
	r.Profile.Name = protocol.Text(card.Get("name"))
	r.Profile.Description = r.Optional(card, theCard, "description", jsondoc.String).Text()
	r.Profile.Website = protocol.Text(card.Get("documentationUrl"))
	provider := r.Optional(card, theCard, "provider", jsondoc.Object)
	r.Profile.Provider = catalog.Provider{
		Name: protocol.Text(provider.First("organization", "name")),
		URL:  protocol.Text(provider.Get("url")),
	}
	r.AddTags(protocol.Texts(card.Get("tags")))
	readInterfaces(r, card)
	readSkills(r, card)
	readCapabilities(r, card)
	readSecurity(r, card)
}

func readSkills(r *protocol.Reading, card jsondoc.Value) {
	inputs, outputs := defaultModes(card.Get("defaultInputModes")), defaultModes(card.Get("defaultOutputModes"))
	for i, item := range r.Optional(card, theCard, "skills", jsondoc.Array).Items() {
		owner := fmt.Sprint("skill ", i+1)
		r.Require(item, owner, "id", "name")
		skill := catalog.Skill{
			ID:          protocol.Text(item.Get("id")),
			Name:        cmp.Or(protocol.Text(item.Get("name")), item.Text()),
			Description: r.Optional(item, owner, "description", jsondoc.String).Text(),
			Tags:        protocol.Texts(item.Get("tags")),
			Examples:    protocol.Texts(item.Get("examples")),
			InputModes:  modesOr(item.Get("inputModes"), inputs),
			OutputModes: modesOr(item.Get("outputModes"), outputs),
		}
		r.CheckSkillID(skill.ID)
		r.AddSkill(skill)
		r.AddTags(skill.Tags)
	}
}

// maxDefaultModes limits, in bytes, the media types that every skill inherits,
// so that a profile cannot grow with the product of the two lists.
const maxDefaultModes = 512

func defaultModes(list jsondoc.Value) []string {
	modes, size := protocol.Texts(list), 0
	for i, mode := range modes {
		if size += len(mode) + len(`"",`); size > maxDefaultModes {
			return modes[:i]
		}
	}
	return modes
}

func modesOr(own jsondoc.Value, defaults []string) []string {
	if modes := protocol.Texts(own); modes != nil {
		return modes
	}
	return defaults
}

// extensions maps the start of an extension's URI, which is only an
// identifier, to its filter word.
var extensions = map[string]string{
	"https://a2ui.org/a2a-extension/a2ui/":                "a2ui",
	"https://github.com/google-agentic-commerce/ap2/":     "ap2",
	"https://github.com/google-a2a/a2a-x402":              "x402",
	"https://github.com/google-agentic-commerce/a2a-x402": "x402",
}

func readCapabilities(r *protocol.Reading, card jsondoc.Value) {
	declared := r.Optional(card, theCard, "capabilities", jsondoc.Object)
	r.AddCapability("streaming", declared.Get("streaming").True())
	r.AddCapability("push-notifications", declared.Get("pushNotifications").True())
	r.AddCapability("extended-card", declared.Get("extendedAgentCard").True() || card.Get("supportsAuthenticatedExtendedCard").True())

	// Some publishers put extensions at the top level, as a list or by name.
	misplaced := card.Get("extensions")
	r.AddCapability("x402", misplaced.Get("x402").Exists())
	for _, extension := range append(declared.Get("extensions").Items(), misplaced.Items()...) {
		uri := strings.ToLower(cmp.Or(extension.Get("uri").Text(), extension.Text()))
		for prefix, word := range extensions {
			r.AddCapability(word, strings.HasPrefix(uri, prefix))
		}
	}
}
