package reputation

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/vouchdex/vouchdex/verify/did"
)

// Settings are the operator's say in who counts. The zero value trusts nobody
// in particular.
type Settings struct {
	// Anchors are the trusted reporters, as DIDs or patterns. In a pattern a
	// host may start with "*." for its subdomains, and a segment of the path
	// may be "*" for any one segment or, at the end, for one or more.
	Anchors []string `json:"anchors,omitempty" yaml:"anchors"`
	// OpenCap limits how many reports all other reporters together count as,
	// for each agent. Nil is no limit, and 0 leaves only the anchors.
	OpenCap *float64 `json:"open_cap,omitzero" yaml:"open_cap"`
}

// Validate returns what is wrong with the settings.
func (s Settings) Validate() error {
	var problems []error
	for _, anchor := range s.Anchors {
		if err := validateAnchor(anchor); err != nil {
			problems = append(problems, fmt.Errorf("reputation: anchor %q: %w", anchor, err))
		}
	}
	if c := s.OpenCap; c != nil && (*c < 0 || math.IsNaN(*c) || math.IsInf(*c, 0)) {
		problems = append(problems, fmt.Errorf("reputation: open_cap must be a number from 0 up, not %v", *c))
	}
	return errors.Join(problems...)
}

// hostSegment is where the host comes in did:web:host:path.
const hostSegment = 2

// validateAnchor refuses a pattern that a stranger could make a DID to match.
func validateAnchor(anchor string) error {
	id, err := did.Parse(strings.ReplaceAll(anchor, "*", "x"))
	if err != nil {
		return errors.New("it is not a did:web, did:wba, did:key or did:jwk, nor a pattern for one")
	}
	if !strings.Contains(anchor, "*") {
		return nil
	}
	segments := strings.Split(anchor, ":")
	host, subdomains := strings.CutPrefix(segments[hostSegment], "*.")
	partial := func(segment string) bool { return segment != "*" && strings.Contains(segment, "*") }
	if id.URL == "" || strings.Contains(host, "*") || slices.ContainsFunc(segments[hostSegment+1:], partial) {
		return errors.New(`a * may only start a host, as in "*.example.com", or be a whole segment of the path`)
	}
	host, _, _ = strings.Cut(strings.ToLower(host), "%3a")
	if suffix, _ := publicsuffix.PublicSuffix("x." + host); subdomains && suffix == host {
		return fmt.Errorf("anyone can get a name under %s", host)
	}
	return nil
}

// IsAnchor reports whether the operator trusts a DID.
func (s Settings) IsAnchor(reporterDID string) bool {
	return slices.ContainsFunc(s.Anchors, func(anchor string) bool {
		return anchor == reporterDID || strings.Contains(anchor, "*") && matches(anchor, reporterDID)
	})
}

// matches goes segment by segment, so that a stranger's path cannot pass for
// the end of a trusted host.
func matches(pattern, reporterDID string) bool {
	want, got := strings.Split(pattern, ":"), strings.Split(reporterDID, ":")
	if want[len(want)-1] == "*" {
		got = got[:min(len(got), len(want))]
	}
	return slices.EqualFunc(want, got, func(want, got string) bool {
		suffix, wild := strings.CutPrefix(want, "*")
		return want == got || wild && strings.HasSuffix(got, suffix)
	})
}
