package a2a

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// schemes holds a card's ways of signing in, by name.
type schemes map[string]catalog.Authentication

func readSecurity(r *protocol.Reading, card jsondoc.Value) {
	found := schemes{}
	for _, member := range r.Optional(card, theCard, "securitySchemes", jsondoc.Object).Members() {
		found[member.Name] = readScheme(member.Name, member.Value)
	}
	if len(found) == 0 {
		found.addLegacy(card.Get("authentication"))
	}
	found.require(r, card, true)
	for _, skill := range card.Get("skills").Items() {
		found.require(r, skill, false)
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		scheme := found[name]
		scheme.Scopes = protocol.Set(scheme.Scopes)
		r.Profile.Authentication = append(r.Profile.Authentication, scheme)
	}

	if !card.Get("supportedInterfaces").Exists() {
		return
	}
	if card.Get("security").Len() > 0 && card.Get("securityRequirements").Len() == 0 {
		r.Findings.Add(outdatedSecurity, "the card has supportedInterfaces but states its requirements in security, so 1.0 clients take the agent for open")
	}
}

func readScheme(name string, scheme jsondoc.Value) catalog.Authentication {
	kind, body := unwrapScheme(scheme)
	family, httpScheme := protocol.AuthByName(kind)
	auth := catalog.Authentication{
		Name:      name,
		Type:      family,
		Scheme:    cmp.Or(strings.ToLower(protocol.Text(body.Get("scheme"))), httpScheme),
		In:        strings.ToLower(protocol.Text(body.First("location", "in"))),
		Parameter: protocol.Text(body.Get("name")),
		URLs:      protocol.Texts(body.First("openIdConnectUrl", "oauth2MetadataUrl")),
	}
	for _, flow := range body.Get("flows").Members() {
		settings := flow.Value
		if settings.Get("$case").Exists() {
			settings = settings.Get("value")
		}
		for _, member := range []string{"authorizationUrl", "deviceAuthorizationUrl", "tokenUrl", "refreshUrl"} {
			auth.URLs = append(auth.URLs, protocol.Text(settings.Get(member)))
		}
	}
	auth.URLs = protocol.Set(auth.URLs)
	return auth
}

// unwrapScheme finds a scheme's kind and settings in any of three shapes:
//
//	{"type": "apiKey", …}                                         before 1.0
//	{"apiKeySecurityScheme": {…}}                                 1.0
//	{"scheme": {"$case": "apiKeySecurityScheme", "value": {…}}}   the JavaScript SDK
func unwrapScheme(scheme jsondoc.Value) (kind string, body jsondoc.Value) {
	const suffix = "SecurityScheme"
	if typed := scheme.Get("scheme"); typed.Get("$case").Exists() {
		return strings.TrimSuffix(typed.Get("$case").Text(), suffix), typed.Get("value")
	}
	for _, member := range scheme.Members() {
		if kind, ok := strings.CutSuffix(member.Name, suffix); ok && member.Value.Exists() {
			return kind, member.Value
		}
	}
	return scheme.Get("type").Text(), scheme
}

// addLegacy reads the authentication member of 0.1, which lists scheme names.
func (s schemes) addLegacy(authentication jsondoc.Value) {
	names := protocol.Texts(authentication.Get("schemes"))
	meansOpen := func(name string) bool { return strings.EqualFold(name, "none") || strings.EqualFold(name, "public") }
	required := !slices.ContainsFunc(names, meansOpen)
	for _, name := range slices.DeleteFunc(names, meansOpen) {
		family, httpScheme := protocol.AuthByName(name)
		s[name] = catalog.Authentication{Name: name, Type: family, Scheme: httpScheme, Required: required}
	}
}

// require records the requirements of a card or a skill. They are alternatives,
// so an empty one among them makes signing in optional.
func (s schemes) require(r *protocol.Reading, owner jsondoc.Value, wholeAgent bool) {
	alternatives := append(protocol.List(owner.Get("securityRequirements")), protocol.List(owner.Get("security"))...)
	optional := slices.ContainsFunc(alternatives, func(v jsondoc.Value) bool { return len(demands(v)) == 0 })
	for _, alternative := range alternatives {
		for _, demand := range demands(alternative) {
			scheme, defined := s[demand.Name]
			if !defined {
				r.Findings.Add(undefinedScheme, "a requirement names the scheme %q, which securitySchemes does not define", demand.Name)
				scheme = catalog.Authentication{Name: demand.Name, Type: catalog.AuthOther}
			}
			scheme.Required = scheme.Required || wholeAgent && !optional
			// Scopes are ["a"] or {"list": ["a"]}.
			scheme.Scopes = append(append(scheme.Scopes, protocol.Texts(demand.Value)...), protocol.Texts(demand.Value.Get("list"))...)
			s[demand.Name] = scheme
		}
	}
}

// demands returns a requirement's scheme names, each with its scopes.
func demands(requirement jsondoc.Value) []jsondoc.Member {
	if name := requirement.Text(); name != "" {
		return []jsondoc.Member{{Name: name}}
	}
	if inner := requirement.Get("schemes"); inner.Kind() == jsondoc.Object || inner.Kind() == jsondoc.Null {
		return inner.Members()
	}
	return requirement.Members()
}
