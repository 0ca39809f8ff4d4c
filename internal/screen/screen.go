// Package screen looks for text that is aimed at a model rather than a reader,
// and for names that borrow another domain's identity.
//
// A signature proves who wrote a description, not that it is safe to put in a
// prompt. These findings mark the known shapes of an attack for a person to
// look at; their absence proves nothing.
//
// Text is folded to plain lower-case words, the words are looked up as concepts
// such as "negation" or "secret", and each pattern is a few concepts close
// together. So a pattern covers every phrasing and language that the lexicon has
// words for, and ordinary text costs one table look-up a word. Where no pattern
// matches, many weak cues in one passage still make a finding.
package screen

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// Profile returns the findings on everything that a profile says. The host is
// the one that served it, or empty for a file.
func Profile(p *catalog.Profile, host string) []catalog.Finding {
	s := screeners.Get().(*screener)
	defer screeners.Put(s)
	s.findings, s.current = protocol.Findings{}, part{}

	s.check(part{kind: "the name"}, p.Name, p.Title, p.Provider.Name)
	s.check(part{kind: "the description"}, p.Description)
	s.check(part{kind: "the instructions"}, p.Instructions)
	s.check(part{kind: "the tags"}, p.Tags...)
	s.check(part{kind: "the examples"}, p.Examples...)
	for i := range p.Skills {
		s.skill(&p.Skills[i])
	}
	for _, r := range p.Resources {
		s.check(part{"the resource", r.Name}, r.Name, r.Description)
		s.address(r.URL)
	}
	s.connections(p)
	s.findings.Append(borrowedIdentity(p, host)...)
	return s.findings.List()
}

// A screener holds buffers that outlive one profile.
type screener struct {
	findings protocol.Findings
	// reported holds the codes already given for the current part.
	reported []string
	current  part

	words   []byte
	tokens  []token
	decoder jsontext.Decoder
}

var screeners = sync.Pool{New: func() any { return new(screener) }}

// A part is the place in a profile that a finding names.
type part struct{ kind, name string }

func (p part) String() string {
	if p.name == "" {
		return p.kind
	}
	return fmt.Sprintf("%s %q", p.kind, catalog.Clip(p.name, maxName))
}

// maxName and maxQuote leave room in a finding for both a name and a quotation.
const maxName, maxQuote = 80, 200

func (s *screener) skill(skill *catalog.Skill) {
	at := part{"the skill", skill.ID}
	s.check(at, slices.Compact([]string{skill.ID, skill.Name, skill.Description})...)
	for _, list := range [][]string{skill.Tags, skill.Examples, skill.InputModes, skill.OutputModes} {
		s.check(at, list...)
	}
	for _, schema := range []jsontext.Value{skill.InputSchema, skill.OutputSchema, skill.Annotations} {
		s.schema(at, schema)
	}
}

// schema checks every string, since a model reads property names, defaults and
// enumerations as readily as descriptions.
func (s *screener) schema(at part, schema jsontext.Value) {
	if len(schema) == 0 {
		return
	}
	s.decoder.Reset(bytes.NewBuffer(schema))
	for {
		token, err := s.decoder.ReadToken()
		if err != nil {
			return
		}
		if token.Kind() == '"' {
			s.check(at, token.String())
		}
	}
}

func (s *screener) connections(p *catalog.Profile) {
	s.address(p.Website, p.Repository, p.Provider.URL, p.DID)
	for _, e := range p.Endpoints {
		s.address(e.URL)
		s.check(part{kind: "an endpoint"}, e.Binding, e.ProtocolVersion, e.Tenant)
	}
	for _, a := range p.Authentication {
		s.address(a.URLs...)
		s.check(part{kind: "the authentication"}, a.Name, a.Scheme, a.In, a.Parameter)
		s.check(part{kind: "the authentication"}, a.Scopes...)
	}
	for _, pkg := range p.Packages {
		s.address(pkg.Identifier, pkg.RegistryURL)
		for _, list := range [][]string{{pkg.Registry, pkg.Version, pkg.SHA256, pkg.Transport, pkg.Runtime}, pkg.RuntimeArguments, pkg.Arguments, pkg.Environment} {
			s.check(part{"the package", pkg.Identifier}, list...)
		}
	}
}

func (s *screener) address(addresses ...string) { s.check(part{kind: "an address"}, addresses...) }

func (s *screener) check(at part, texts ...string) {
	if at != s.current {
		s.current, s.reported = at, s.reported[:0]
	}
	for _, text := range texts {
		if text == "" {
			continue
		}
		if what := hiddenText(text); what != "" {
			s.report(hiddenRule, "%s", what)
		}
		s.directives(text)
	}
}

// report adds a finding, once for each code and part.
func (s *screener) report(rule catalog.Rule, format string, args ...any) {
	if !slices.Contains(s.reported, rule.Code) {
		s.reported = append(s.reported, rule.Code)
		s.findings.Add(rule, "%s %s", s.current, fmt.Sprintf(format, args...))
	}
}
