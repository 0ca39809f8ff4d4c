package a2a

import "github.com/vouchdex/vouchdex/catalog"

var (
	nonstandardBinding = catalog.Rule{Code: "nonstandard_binding", Severity: catalog.SeverityWarning,
		Fix: "Name the binding JSONRPC, HTTP+JSON or GRPC, or give the URI of a custom one."}
	relativeEndpoint = catalog.Rule{Code: "endpoint_relative", Severity: catalog.SeverityWarning,
		Fix: "Give the endpoint as an absolute https:// URL: A2A clients do not resolve it against the card's."}
	outdatedSecurity = catalog.Rule{Code: "outdated_security", Severity: catalog.SeverityWarning,
		Fix: `State the requirements in securityRequirements, as [{"schemes": {"name": {"list": ["scope"]}}}].`}
	undefinedScheme = catalog.Rule{Code: "undefined_security_scheme", Severity: catalog.SeverityWarning,
		Fix: "Define the scheme in securitySchemes, under the name that the requirement uses."}
	sigstoreEnvelope = catalog.Rule{Code: "sigstore_envelope", Severity: catalog.SeverityInfo,
		Fix: "Serve the bare card, which A2A clients expect, with a JWS in its signatures member."}
)
