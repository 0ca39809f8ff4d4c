package protocol

import (
	"fmt"
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
)

var (
	credentialRemoved = catalog.Rule{Code: "credential_removed", Severity: catalog.SeverityWarning,
		Fix: "Take the credential out of the document, and revoke it if it is real: everyone who can read the document has it."}
	missingMember = catalog.Rule{Code: "missing_member", Severity: catalog.SeverityWarning,
		Fix: "Add the member. The protocol requires it, and strict clients refuse a document without it."}
	wrongType = catalog.Rule{Code: "wrong_type", Severity: catalog.SeverityWarning,
		Fix: "Give the member the type that the protocol's schema names."}
	tooMany = catalog.Rule{Code: "too_many_items", Severity: catalog.SeverityWarning,
		Fix: "Split the agent into several, each with its own descriptor."}
	namelessSkill = catalog.Rule{Code: "skill_without_name", Severity: catalog.SeverityWarning,
		Fix: "Give every skill, tool or method a name."}
	duplicateSkill = catalog.Rule{Code: "duplicate_skill", Severity: catalog.SeverityWarning,
		Fix: "Give each skill its own id. Until then the later ones are listed with a number."}
	endpointInvalid = catalog.Rule{Code: "endpoint_invalid", Severity: catalog.SeverityWarning,
		Fix: "Give the endpoint as an absolute https:// URL."}
	endpointLocal = catalog.Rule{Code: "endpoint_local", Severity: catalog.SeverityWarning,
		Fix: "Publish the address that clients use, not the one that the server binds."}
	endpointInsecure = catalog.Rule{Code: "endpoint_insecure", Severity: catalog.SeverityWarning,
		Fix: "Serve the endpoint over TLS, and publish its https:// URL."}
	endpointTemplated = catalog.Rule{Code: "endpoint_templated", Severity: catalog.SeverityInfo,
		Fix: "If there is an address that anyone may use, list it as well."}

	// NoEndpoint is for a descriptor that names no way to use its agent.
	NoEndpoint = catalog.Rule{Code: "no_endpoint", Severity: catalog.SeverityWarning,
		Fix: "Say where clients reach the agent: supportedInterfaces in A2A, interfaces in ANP, remotes or packages in MCP."}
)

// maxRepeats is how many findings of one code are kept. A publisher sees the
// pattern by then, and a hostile document cannot swell its entry.
const maxRepeats = 5

// Findings collects findings, keeping the first few of each code. The zero
// value is empty.
type Findings struct {
	kept   []catalog.Finding
	counts map[string]int
}

// Add adds a finding under the rule.
func (f *Findings) Add(rule catalog.Rule, format string, args ...any) {
	if f.admit(rule.Code) {
		f.keep(rule.Saw(format, args...))
	}
}

// Append adds findings that were made elsewhere.
func (f *Findings) Append(findings ...catalog.Finding) {
	for _, finding := range findings {
		if f.admit(finding.Code) {
			f.keep(finding)
		}
	}
}

func (f *Findings) admit(code string) bool {
	if f.counts == nil {
		f.counts = map[string]int{}
	}
	f.counts[code]++
	return f.counts[code] <= maxRepeats
}

func (f *Findings) keep(finding catalog.Finding) {
	if !slices.Contains(f.kept, finding) {
		f.kept = append(f.kept, finding)
	}
}

// List returns the findings in order. The last of a code says how many like it
// were left out.
func (f *Findings) List() []catalog.Finding {
	list := slices.Clone(f.kept)
	for code, count := range f.counts {
		if count <= maxRepeats {
			continue
		}
		for i, finding := range slices.Backward(list) {
			if finding.Code == code {
				list[i].Message += fmt.Sprintf(" (and %d more like it)", count-maxRepeats)
				break
			}
		}
	}
	return list
}
