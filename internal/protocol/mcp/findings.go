package mcp

import "github.com/vouchdex/vouchdex/catalog"

var (
	invalidName = catalog.Rule{Code: "server_name_invalid", Severity: catalog.SeverityWarning,
		Fix: "Name the server by a reversed domain that you control, such as com.example/weather."}
	noVersion = catalog.Rule{Code: "version_missing", Severity: catalog.SeverityWarning,
		Fix: "Give each release a version, preferably a semantic one such as 1.2.0."}
	olderCard = catalog.Rule{Code: "server_card_nonstandard", Severity: catalog.SeverityInfo,
		Fix: "Give the card a name such as com.example/weather and its endpoints in remotes, and list it in /.well-known/ai-catalog.json."}
	deprecated = catalog.Rule{Code: "server_deprecated", Severity: catalog.SeverityWarning,
		Fix: "Publish a version that is not deprecated, or point users to the server's successor."}
)
