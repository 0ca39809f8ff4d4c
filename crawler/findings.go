package crawler

import (
	"errors"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
	"github.com/vouchdex/vouchdex/internal/protocol/ard"
)

// Why a document was not listed.
var (
	notDescriptor = catalog.Rule{Code: "not_a_descriptor", Severity: catalog.SeverityError,
		Fix: "Give an A2A Agent Card, an ANP Agent Description, an MCP server.json or Server Card, an ACP manifest, a catalog of those, or the URL of a live MCP server."}
	unreadable = catalog.Rule{Code: "unreadable", Severity: catalog.SeverityError,
		Fix: "Correct the syntax at the place named, and check that the file is whole."}
	tooLarge = catalog.Rule{Code: "too_large", Severity: catalog.SeverityError,
		Fix: "Shorten the document, or split the agent into several."}
	tooDeep = catalog.Rule{Code: "too_deep", Severity: catalog.SeverityError,
		Fix: "Flatten the document. A schema can refer to its parts with $ref."}
	catalogVersion = catalog.Rule{Code: "catalog_version", Severity: catalog.SeverityError,
		Fix: "Serve a catalog of specVersion 1.0 as well."}
	catalogTooDeep = catalog.Rule{Code: "catalog_too_deep", Severity: catalog.SeverityWarning,
		Fix: "Link to the innermost catalogs from one nearer the top."}
	entryTypeUnread = catalog.Rule{Code: "entry_type_unread", Severity: catalog.SeverityInfo,
		Fix: "If this is an agent, give it a type such as application/a2a-agent-card+json or application/mcp-server-card+json."}
	entryNotFetched = catalog.Rule{Code: "entry_not_fetched", Severity: catalog.SeverityInfo,
		Fix: "Submit the entry's URL or the catalog's, or put the artifact in the entry's data."}
	duplicateMember = catalog.Rule{Code: "duplicate_member", Severity: catalog.SeverityError,
		Fix: "Write each member once: parsers differ on which of two they keep."}
)

// Why a URL gave no document.
var (
	notFound = catalog.Rule{Code: "not_found", Severity: catalog.SeverityError,
		Fix: "Check the URL, or submit the bare domain to try every discovery route."}
	gone = catalog.Rule{Code: "gone", Severity: catalog.SeverityError,
		Fix: "If the agent has moved, answer with a permanent redirect to its new URL."}
	httpStatus = catalog.Rule{Code: "http_status", Severity: catalog.SeverityError,
		Fix: "Serve the descriptor with status 200 to a GET without credentials, and let the Vouchdex user agent through any firewall."}
	unreachable = catalog.Rule{Code: "unreachable", Severity: catalog.SeverityError,
		Fix: "Check that the host is up and has a valid certificate, then submit it again."}
	refused = catalog.Rule{Code: "fetch_refused", Severity: catalog.SeverityError,
		Fix: "Publish at a public HTTPS address, or ask the registry's operator to allow this one."}
	disallowed = catalog.Rule{Code: "robots_disallowed", Severity: catalog.SeverityError,
		Fix: "Allow the path to \"User-agent: Vouchdex\" in robots.txt, then submit it again."}
	badRedirect = catalog.Rule{Code: "bad_redirect", Severity: catalog.SeverityError,
		Fix: "Redirect straight to the descriptor's HTTPS URL."}
	nothingFound = catalog.Rule{Code: "nothing_found", Severity: catalog.SeverityError,
		Fix: "Publish at a well-known path, or submit the full URL of the descriptor or MCP endpoint."}
	unresolved = catalog.Rule{Code: "identifier_unresolved", Severity: catalog.SeverityError,
		Fix: "Serve the DID document, or the handle's record, at the HTTPS URL that the identifier maps to."}
	noDescription = catalog.Rule{Code: "did_without_description", Severity: catalog.SeverityError,
		Fix: "Add a service of type AgentDescription to the DID document, or submit the description's URL."}
)

// What a visit could not follow.
var (
	badLink = catalog.Rule{Code: "bad_link", Severity: catalog.SeverityWarning,
		Fix: "Link to descriptions by their HTTPS URLs, keep a collection's pages on one origin, and leave next out of the last."}
	catalogCycle = catalog.Rule{Code: "catalog_cycle", Severity: catalog.SeverityWarning,
		Fix: "Remove the entry that points back to an enclosing catalog."}
	routeUnchecked = catalog.Rule{Code: "route_unchecked", Severity: catalog.SeverityInfo,
		Fix: "If an agent is published at this path, submit its URL once it answers. Otherwise answer 404."}
	emptyCollection = catalog.Rule{Code: "collection_empty", Severity: catalog.SeverityWarning,
		Fix: "List each agent in items, with the URL of its description as @id."}
	visitLimit = catalog.Rule{Code: "visit_limit", Severity: catalog.SeverityWarning,
		Fix: "Submit the remaining agents by their own URLs, and keep an agent's methods in a few definitions."}
	definitionUnread = catalog.Rule{Code: "definition_unread", Severity: catalog.SeverityWarning,
		Fix: "Serve the definition without a sign-in, or put it inline in the interface's content, so that its methods can be found."}
	definitionInvalid = catalog.Rule{Code: "definition_invalid", Severity: catalog.SeverityWarning,
		Fix: "Serve an OpenRPC or OpenAPI document. Until then the interface's description stands in for its methods."}
	toolsUnread = catalog.Rule{Code: "tools_unread", Severity: catalog.SeverityWarning,
		Fix: "Check that the remote is up and answers tools/list, then submit it again."}
	gated = catalog.Rule{Code: "server_gated", Severity: catalog.SeverityInfo,
		Fix: "To be found by its tools, a server can answer tools/list openly and ask for a sign-in on tools/call."}
)

// What others say of an entry.
var (
	thirdPartyManifest = catalog.Rule{Code: "manifest_third_party", Severity: catalog.SeverityInfo,
		Fix: "For a manifest to count as the entry's evidence, sign it as did:web of the publisher, in a catalog on the artifact's own site."}
	manifestWithoutDigest = catalog.Rule{Code: "manifest_without_digest", Severity: catalog.SeverityInfo,
		Fix: "Put the artifact's digest in the manifest's subject."}
	declaredBySubmitter = catalog.Rule{Code: "declared_by_submitter", Severity: catalog.SeverityInfo,
		Fix: "List the endpoint in its host's /.well-known/ai-catalog.json, with the type application/ag-ui+json."}
)

// Unreadable returns the finding for an error from [Split].
func Unreadable(err error) catalog.Finding {
	rule := unreadable
	switch {
	case errors.Is(err, errTooLarge), errors.Is(err, errPageTooLarge), errors.Is(err, protocol.ErrYAMLTooLarge), errors.Is(err, jsondoc.ErrTooMany):
		rule = tooLarge
	case errors.Is(err, jsondoc.ErrTooDeep), errors.Is(err, protocol.ErrYAMLTooDeep):
		rule = tooDeep
	case errors.Is(err, jsondoc.ErrDuplicate):
		rule = duplicateMember
	case errors.Is(err, ard.ErrVersion):
		rule = catalogVersion
	case errors.Is(err, ard.ErrTooDeep):
		rule = catalogTooDeep
	}
	return rule.Saw("%v", err)
}
