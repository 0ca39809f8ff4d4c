package payload

import (
	"slices"
	"strconv"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// An upgrader rewrites a card's 0.3 members as 1.0 ones, as a 1.0 client does
// before it verifies. It never discards or overwrites: a member with no place
// to go stays where it is, so that the reduction reports it as uncovered.
type upgrader struct {
	// version is for a card that names no protocolVersion.
	version string
	// inheritsVersion gives additional interfaces the card's version instead.
	inheritsVersion bool
	// keepsFalse carries the extended card's flag over even when it is false.
	keepsFalse bool
	// keepsSchemes is unset for a client that loses them on the way to its verifier.
	keepsSchemes bool
}

var (
	pythonClient = upgrader{version: "0.3.0", inheritsVersion: true, keepsSchemes: true}
	jsClient     = upgrader{version: "0.3", keepsFalse: true}
)

func (u upgrader) card(card jsondoc.Value) jsondoc.Value {
	if card.Get("url").Text() != "" && card.Get("supportedInterfaces").Kind() == jsondoc.Absent {
		card = u.extendedCard(u.interfaces(card))
	}
	if skills := card.Get("skills"); skills.Kind() == jsondoc.Array {
		card = card.With("skills", mapItems(skills, upgradeRequirements))
	}
	if schemes := card.Get("securitySchemes"); u.keepsSchemes && schemes.Kind() == jsondoc.Object {
		card = card.With("securitySchemes", mapMembers(schemes, upgradeScheme))
	}
	return upgradeRequirements(card)
}

func (u upgrader) interfaces(card jsondoc.Value) jsondoc.Value {
	or := func(name, fallback string) jsondoc.Value {
		if value := card.Get(name); value.Exists() {
			return value
		}
		return jsondoc.NewString(fallback)
	}
	primary := wrap("url", card.Get("url")).
		With("protocolBinding", or("preferredTransport", "JSONRPC")).
		With("protocolVersion", or("protocolVersion", u.version))
	version := jsondoc.NewString(u.version)
	if u.inheritsVersion {
		version = primary.Get("protocolVersion")
	}
	interfaces := []jsondoc.Value{primary}
	if additional := card.Get("additionalInterfaces"); additional.Kind() == jsondoc.Array {
		for _, item := range additional.Items() {
			if item.Kind() == jsondoc.Object && item.Get("protocolVersion").Kind() == jsondoc.Absent {
				item = item.With("protocolVersion", version)
			}
			interfaces = append(interfaces, rename(item, "transport", "protocolBinding"))
		}
		card = card.Without("additionalInterfaces")
	}
	return card.Without("url", "preferredTransport", "protocolVersion").With("supportedInterfaces", jsondoc.NewArray(interfaces...))
}

func (u upgrader) extendedCard(card jsondoc.Value) jsondoc.Value {
	const legacy, current = "supportsAuthenticatedExtendedCard", "extendedAgentCard"
	flag, capabilities := card.Get(legacy), card.Get("capabilities")
	carried := flag.True() || u.keepsFalse && flag.Kind() == jsondoc.Bool
	if !carried || capabilities.Kind() != jsondoc.Object || capabilities.Get(current).Kind() != jsondoc.Absent {
		return card
	}
	return card.Without(legacy).With("capabilities", capabilities.With(current, flag))
}

// upgradeRequirements rewrites the "security" of a card or a skill.
func upgradeRequirements(holder jsondoc.Value) jsondoc.Value {
	security := holder.Get("security")
	if security.Kind() != jsondoc.Array || holder.Get("securityRequirements").Kind() != jsondoc.Absent {
		return holder
	}
	return holder.Without("security").With("securityRequirements", mapItems(security, func(requirement jsondoc.Value) jsondoc.Value {
		if requirement.Kind() != jsondoc.Object {
			return requirement
		}
		return wrap("schemes", mapMembers(requirement, func(scopes jsondoc.Value) jsondoc.Value { return wrap("list", scopes) }))
	}))
}

var schemeWrappers = map[string]string{
	"apiKey": "apiKeySecurityScheme", "http": "httpAuthSecurityScheme", "oauth2": "oauth2SecurityScheme",
	"openIdConnect": "openIdConnectSecurityScheme", "mutualTLS": "mtlsSecurityScheme",
}

func upgradeScheme(scheme jsondoc.Value) jsondoc.Value {
	wrapper, legacy := schemeWrappers[scheme.Get("type").Text()]
	if !legacy {
		return scheme
	}
	// A 1.0 scheme has one flow, so the safest is kept and the rest set aside.
	flows := scheme.Get("flows")
	for _, name := range []string{"authorizationCode", "clientCredentials", "implicit", "password"} {
		if flows.Get(name).Exists() && flows.Len() > 1 {
			scheme = scheme.With("flows", wrap(name, flows.Get(name))).With("otherFlows", flows.Without(name))
			break
		}
	}
	return wrap(wrapper, rename(scheme.Without("type"), "in", "location"))
}

// legacyNames are the 0.3 members that an upgraded one may have come from.
var legacyNames = map[string]string{"supportedInterfaces": "additionalInterfaces", "securityRequirements": "security"}

// servedPath turns a path in an upgraded card into the nearest one in the card
// as it was served.
func servedPath(served jsondoc.Value, path []string) []string {
	for depth, token := range path {
		next := served.Get(token)
		if i, err := strconv.Atoi(token); err == nil && served.Kind() == jsondoc.Array && i < served.Len() {
			next = served.Items()[i]
		}
		switch {
		case next.Kind() != jsondoc.Absent:
			served = next
		case legacyNames[token] != "" && served.Get(legacyNames[token]).Exists():
			return append(path[:depth:depth], legacyNames[token])
		default:
			return path[:depth]
		}
	}
	return path
}

func wrap(name string, value jsondoc.Value) jsondoc.Value {
	return jsondoc.NewObject(jsondoc.Member{Name: name, Value: value})
}

// rename gives a member a new name, if it exists and that name is free.
func rename(object jsondoc.Value, from, to string) jsondoc.Value {
	if !object.Get(from).Exists() || object.Get(to).Kind() != jsondoc.Absent {
		return object
	}
	return object.Without(from).With(to, object.Get(from))
}

func mapItems(array jsondoc.Value, change func(jsondoc.Value) jsondoc.Value) jsondoc.Value {
	items := array.Items()
	for i, item := range items {
		items[i] = change(item)
	}
	return jsondoc.NewArray(items...)
}

func mapMembers(object jsondoc.Value, change func(jsondoc.Value) jsondoc.Value) jsondoc.Value {
	members := slices.Clone(object.Members())
	for i, m := range members {
		members[i].Value = change(m.Value)
	}
	return jsondoc.NewObject(members...)
}
