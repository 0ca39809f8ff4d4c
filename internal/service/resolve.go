package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler/probe"
	"github.com/vouchdex/vouchdex/index"
	"github.com/vouchdex/vouchdex/internal/standing"
	"github.com/vouchdex/vouchdex/internal/store"
	"github.com/vouchdex/vouchdex/verify"
)

const (
	defaultMatches = 5
	// maxRefusals is how many are named. maxCandidates is how far down the
	// results a match is looked for, when those above it are refused.
	maxRefusals   = 20
	maxCandidates = 500
)

// Resolve picks the agents for a task. One that fits but may not be used is
// named with its reasons, and a task that nothing fits gets no match.
func (s *Service) Resolve(ctx context.Context, caller Caller, task catalog.Task) (catalog.Resolution, error) {
	resolution := catalog.Resolution{Matches: []catalog.Match{}, Refused: []catalog.Refusal{}}
	query, wanted, err := resolveQuery(&task)
	if err != nil {
		return resolution, err
	}
	query.Meaning = s.meaningOf(ctx, caller, query.Text)
	for seen := 0; seen < maxCandidates; seen, query.Limit = seen+query.Limit, maxLimit {
		found, err := s.query(ctx, caller, query)
		if err != nil {
			return resolution, err
		}
		for _, hit := range found.Hits {
			if err := s.consider(ctx, caller, task.Require, hit, &resolution); err != nil || len(resolution.Matches) == wanted {
				return resolution, err
			}
		}
		if query.After = found.Next; query.After == "" {
			break
		}
	}
	return resolution, nil
}

// resolveQuery checks a task. Its requirements are no filter, or what fails
// them would vanish without a reason.
func resolveQuery(task *catalog.Task) (query index.Query, matches int, err error) {
	switch {
	case strings.TrimSpace(task.Text) == "":
		return query, 0, invalidParameter("task must say what is to be done")
	case task.Policy != "" && task.Policy != "default":
		return query, 0, refuse(Invalid, "unknown_policy", `this registry has no policy %q, only "default"`, task.Policy)
	}
	task.Require.Identity = catalog.Level(strings.ToLower(string(task.Require.Identity)))
	search := Search{
		Text: task.Text, Limit: new(cmp.Or(task.Limit, defaultMatches)), Protocols: []string{string(task.Protocol)},
		Identity: string(task.Require.Identity), MinReputation: task.Require.MinReputation,
	}
	query, err = search.query()
	query.Filter, query.FitOnly = index.Filter{Protocols: query.Filter.Protocols}, true
	return query, query.Limit, err
}

// consider adds a search's hit to a resolution, as a match or a refusal.
func (s *Service) consider(ctx context.Context, caller Caller, require catalog.Requirements, hit index.Hit, resolution *catalog.Resolution) error {
	var skill catalog.SkillSummary
	if len(hit.Skills) > 0 {
		if err := json.Unmarshal(hit.Skills[0], &skill); err != nil {
			return err
		}
	}
	_, err := read(ctx, s, caller, hit.ID, func(tx *store.Tx, found *visible) (struct{}, error) {
		entry, err := found.entry(tx)
		if err != nil {
			return struct{}{}, err
		}
		current := s.options.Scorer.Current(tx, &found.Record)
		if score, rated := current.Skills[skill.ID]; rated {
			current.Reputation = standing.Combine(current.Reputation, score, current.Availability)
		}
		if reasons := objections(entry, current.Reputation, require); len(reasons) == 0 {
			resolution.Matches = append(resolution.Matches, matchOf(entry, skill.ID, hit.Relevance, current.Reputation))
		} else if len(resolution.Refused) < maxRefusals {
			resolution.Refused = append(resolution.Refused, catalog.Refusal{ID: entry.ID, Name: entry.Name, Decision: "deny", Reasons: reasons})
		}
		return struct{}{}, nil
	})
	if errors.Is(err, errNoAgent) { // it was removed just now
		return nil
	}
	return err
}

// objections returns why an entry may not take a task. Being unrated, unsigned
// or imported is no reason, unless the caller requires otherwise.
func objections(entry *catalog.Entry, reputation catalog.Reputation, require catalog.Requirements) []catalog.Reason {
	var reasons []catalog.Reason
	object := func(holds bool, code, format string, args ...any) {
		if holds {
			reasons = append(reasons, catalog.Reason{Code: code, Message: fmt.Sprintf(format, args...)})
		}
	}
	identity, state := entry.Identity, reputation.Availability.State
	object(state.Fails(), "endpoint_"+string(state), "its latest probe found it %s", state)
	object(identity.Signature == catalog.SignatureInvalid || identity.Signature == catalog.SignatureMalformed,
		"signature_"+string(identity.Signature), "its signature is %s", identity.Signature)
	object(slices.ContainsFunc(entry.Findings, func(f catalog.Finding) bool { return f.Code == verify.CodePinBroken }),
		verify.CodePinBroken, "it breaks one of the operator's pins")
	object(slices.Index(catalog.Levels, identity.Level) < slices.Index(catalog.Levels, require.Identity),
		"identity_too_low", "its identity level is %s, and %s is required", identity.Level, require.Identity)
	object(reputation.Score < require.MinReputation,
		"reputation_too_low", "its reputation is %.2f (%s), and %.2f is required", reputation.Score, reputation.Rating, require.MinReputation)
	return reasons
}

func matchOf(entry *catalog.Entry, skill string, relevance float64, reputation catalog.Reputation) catalog.Match {
	unsigned := func(a catalog.Authentication) bool { return !a.Signed }
	endpoint, identity := probe.EndpointOf(entry), entry.Identity
	identity.Evidence = nil
	return catalog.Match{
		ID: entry.ID, Name: entry.Name, Protocol: entry.Protocol, Revision: entry.Revision, Skill: skill,
		Endpoint: endpoint.URL, Binding: endpoint.Binding, ProtocolVersion: endpoint.ProtocolVersion, Tenant: endpoint.Tenant,
		EndpointSigned: endpoint.Signed, Packages: entry.Packages, Authentication: entry.Authentication,
		AuthenticationSigned: len(entry.Authentication) > 0 && !slices.ContainsFunc(entry.Authentication, unsigned),
		Relevance:            shownRelevance(relevance), Identity: identity, Reputation: reputation,
	}
}
