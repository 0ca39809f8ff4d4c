package payload

import "github.com/vouchdex/vouchdex/internal/jsondoc"

// A shape is what a version of the A2A schema says about a value. A nil shape
// says nothing: the value is free-form, like an extension's params.
type shape struct {
	kind jsondoc.Kind
	// fields are a message's members. Lists and maps have none, and each
	// describes their elements instead.
	fields map[string]field
	each   *shape
	// oneOf marks a message whose choice of member is a fact in itself, even
	// when that member is empty.
	oneOf bool
}

type field struct {
	shape    *shape
	presence presence
	// implied is a default that the signer leaves out.
	implied string
}

// presence is a field's rule in section 8.4.1 of the A2A specification.
type presence uint8

const (
	// dropDefault fields are left out when they hold their type's zero.
	dropDefault presence = iota
	// keepIfSet fields stay whenever they were set, even to false or "".
	keepIfSet
	// keepAlways fields are required, so they are put back when missing.
	keepAlways
)

type fields = map[string]field

func message(f fields) *shape    { return &shape{kind: jsondoc.Object, fields: f} }
func oneOf(f fields) *shape      { return &shape{kind: jsondoc.Object, fields: f, oneOf: true} }
func listOf(each *shape) *shape  { return &shape{kind: jsondoc.Array, each: each} }
func mapOf(each *shape) *shape   { return &shape{kind: jsondoc.Object, each: each} }
func plain(s *shape) field       { return field{shape: s} }
func optional(s *shape) field    { return field{shape: s, presence: keepIfSet} }
func required(s *shape) field    { return field{shape: s, presence: keepAlways} }
func implied(value string) field { return field{shape: text, implied: value} }

var (
	text   = &shape{kind: jsondoc.String}
	flag   = &shape{kind: jsondoc.Bool}
	texts  = listOf(text)
	scopes = mapOf(text)

	provider   = message(fields{"url": required(text), "organization": required(text)})
	extensions = listOf(message(fields{
		"uri": plain(text), "description": plain(text), "required": plain(flag), "params": optional(nil),
	}))
)

// card10 is the AgentCard of A2A 1.0.
var card10 = message(fields{
	"name": required(text), "description": required(text), "version": required(text),
	"provider": optional(provider), "documentationUrl": optional(text), "iconUrl": optional(text),
	"defaultInputModes": required(texts), "defaultOutputModes": required(texts),
	"supportedInterfaces": required(listOf(message(fields{
		"url": required(text), "protocolBinding": required(text), "protocolVersion": required(text), "tenant": plain(text),
	}))),
	"capabilities": required(message(fields{
		"streaming": optional(flag), "pushNotifications": optional(flag), "extendedAgentCard": optional(flag),
		"extensions": plain(extensions),
	})),
	"skills": required(listOf(message(fields{
		"id": required(text), "name": required(text), "description": required(text), "tags": required(texts),
		"examples": plain(texts), "inputModes": plain(texts), "outputModes": plain(texts),
		"securityRequirements": plain(requirements10),
	}))),
	"securitySchemes": plain(mapOf(scheme10)), "securityRequirements": plain(requirements10),
})

var requirements10 = listOf(message(fields{"schemes": plain(mapOf(message(fields{"list": plain(texts)})))}))

var scheme10 = oneOf(fields{
	"apiKeySecurityScheme":        optional(message(fields{"description": plain(text), "location": required(text), "name": required(text)})),
	"httpAuthSecurityScheme":      optional(message(fields{"description": plain(text), "scheme": required(text), "bearerFormat": plain(text)})),
	"oauth2SecurityScheme":        optional(message(fields{"description": plain(text), "flows": required(flows10), "oauth2MetadataUrl": plain(text)})),
	"openIdConnectSecurityScheme": optional(message(fields{"description": plain(text), "openIdConnectUrl": required(text)})),
	"mtlsSecurityScheme":          optional(message(fields{"description": plain(text)})),
})

var (
	codeFlow = message(fields{
		"authorizationUrl": required(text), "tokenUrl": required(text), "refreshUrl": plain(text), "scopes": required(scopes),
		"pkceRequired": plain(flag),
	})
	deviceFlow = message(fields{
		"deviceAuthorizationUrl": required(text), "tokenUrl": required(text), "refreshUrl": plain(text), "scopes": required(scopes),
	})
	clientFlow   = message(fields{"tokenUrl": required(text), "refreshUrl": plain(text), "scopes": required(scopes)})
	implicitFlow = message(fields{"authorizationUrl": plain(text), "refreshUrl": plain(text), "scopes": plain(scopes)})
	passwordFlow = message(fields{"tokenUrl": plain(text), "refreshUrl": plain(text), "scopes": plain(scopes)})

	flows10 = oneOf(fields{
		"authorizationCode": optional(codeFlow), "clientCredentials": optional(clientFlow),
		"implicit": optional(implicitFlow), "password": optional(passwordFlow), "deviceCode": optional(deviceFlow),
	})
)

// card03 is the AgentCard of A2A 0.3, as its Python SDK dumps it. That form is
// always pruned, so of the presence rules only those on booleans matter.
var card03 = message(fields{
	"name": plain(text), "description": plain(text), "version": plain(text),
	"provider": plain(provider), "documentationUrl": plain(text), "iconUrl": plain(text),
	"defaultInputModes": plain(texts), "defaultOutputModes": plain(texts),
	"url": plain(text), "preferredTransport": implied("JSONRPC"), "protocolVersion": implied("0.3.0"),
	"additionalInterfaces":              plain(listOf(message(fields{"url": plain(text), "transport": plain(text)}))),
	"supportsAuthenticatedExtendedCard": optional(flag),
	"capabilities": plain(message(fields{
		"streaming": optional(flag), "pushNotifications": optional(flag), "stateTransitionHistory": optional(flag),
		"extensions": plain(listOf(message(fields{
			"uri": plain(text), "description": plain(text), "required": optional(flag), "params": plain(nil),
		}))),
	})),
	"skills": plain(listOf(message(fields{
		"id": plain(text), "name": plain(text), "description": plain(text), "tags": plain(texts),
		"examples": plain(texts), "inputModes": plain(texts), "outputModes": plain(texts), "security": plain(requirements03),
	}))),
	"securitySchemes": plain(mapOf(scheme03)), "security": plain(requirements03),
})

var requirements03 = listOf(mapOf(texts))

// scheme03 has the members of all five kinds of scheme, but for the "type"
// that tells them apart: the SDK never signs that.
var scheme03 = message(fields{
	"description": plain(text), "in": plain(text), "name": plain(text), "scheme": plain(text), "bearerFormat": plain(text),
	"openIdConnectUrl": plain(text), "oauth2MetadataUrl": plain(text),
	"flows": plain(oneOf(fields{
		"authorizationCode": plain(message(fields{
			"authorizationUrl": plain(text), "tokenUrl": plain(text), "refreshUrl": plain(text), "scopes": plain(scopes),
		})),
		"clientCredentials": plain(clientFlow), "implicit": plain(implicitFlow), "password": plain(passwordFlow),
	})),
})

// zero returns the default value of a required field.
func (s *shape) zero() jsondoc.Value {
	switch s.kind {
	case jsondoc.Array:
		return jsondoc.NewArray()
	case jsondoc.Object:
		return jsondoc.NewObject()
	default:
		return jsondoc.NewString("")
	}
}

// isZero reports whether a value is the default of this shape. A message has
// none: it is either set or absent.
func (s *shape) isZero(v jsondoc.Value) bool {
	return s != nil && s.fields == nil && v.Kind() == s.kind && (v.Empty() || v.Kind() == jsondoc.Bool && !v.True())
}
