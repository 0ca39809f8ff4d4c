package ingest

import "github.com/vouchdex/vouchdex/catalog"

var (
	stale = catalog.Rule{Code: "recrawl_failed", Severity: catalog.SeverityWarning,
		Fix: "Serve the descriptor again and submit its URL. To withdraw the agent, answer 410 there."}
	verdictKept = catalog.Rule{Code: "verdict_kept", Severity: catalog.SeverityInfo,
		Fix: "Bring the key server back. The earlier verdict stands for 48 hours."}
	sharedKey = catalog.Rule{Code: "shared_key", Severity: catalog.SeverityWarning,
		Fix: "If these are different agents, give each its own name or endpoint."}
	entryCap = catalog.Rule{Code: "entry_limit", Severity: catalog.SeverityError,
		Fix: "Ask the registry's operator to list the rest, or to raise the limit."}
	alreadyDeclared = catalog.Rule{Code: "already_declared", Severity: catalog.SeverityError,
		Fix: "List the endpoint in its host's catalog, or ask the registry's operator to change the entry."}
	unstorable = catalog.Rule{Code: "unstorable", Severity: catalog.SeverityError,
		Fix: "Write the document as valid UTF-8, with no member repeated."}
)
