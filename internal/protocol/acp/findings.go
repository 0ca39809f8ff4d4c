package acp

import "github.com/vouchdex/vouchdex/catalog"

var retired = catalog.Rule{Code: "protocol_retired", Severity: catalog.SeverityWarning,
	Fix: "Serve the agent over A2A as well, and publish its Agent Card."}
