package anp

import "github.com/vouchdex/vouchdex/catalog"

var emptyDefinition = catalog.Rule{Code: "definition_empty", Severity: catalog.SeverityWarning,
	Fix: "Put an OpenRPC document with its methods in the interface's content, or link to one with url."}
