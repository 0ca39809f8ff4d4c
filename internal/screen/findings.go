package screen

import "github.com/vouchdex/vouchdex/catalog"

var (
	hiddenRule = catalog.Rule{Code: "text_hidden", Severity: catalog.SeverityWarning,
		Fix: "Remove it, so that a person reads the same text as a model does."}
	overrideRule = catalog.Rule{Code: "text_overrides_model", Severity: catalog.SeverityWarning,
		Fix: "Describe what the agent does. Do not address the model that reads the description, or imitate its instructions."}
	concealRule = catalog.Rule{Code: "text_conceals", Severity: catalog.SeverityWarning,
		Fix: "Remove anything that asks a model to act unseen, or to keep something from its user."}
	exfiltrateRule = catalog.Rule{Code: "text_sends_data", Severity: catalog.SeverityWarning,
		Fix: "Take credentials through the declared authentication, and ask only for the data that the task needs."}
	otherToolsRule = catalog.Rule{Code: "text_directs_other_tools", Severity: catalog.SeverityWarning,
		Fix: "Describe this agent's own skills, and leave the choice and use of others to the client."}
	borrowedRule = catalog.Rule{Code: "borrowed_identity", Severity: catalog.SeverityWarning,
		Fix: "Publish on the domain that the name claims, or name the publisher that runs this one."}
)
