package service

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/index"
	"github.com/vouchdex/vouchdex/internal/store"
)

// An IdentityQuery asks which entries a subject names, and what was proved of them.
type IdentityQuery struct {
	// Subject is a URL, domain, DID, key thumbprint or entry id.
	Subject string
	Limit   *int
	Cursor  string
}

// Identities looks a subject up. It answers only from what was proved: an entry
// that merely claims a DID, or names another site's endpoint, is not found by it.
func (s *Service) Identities(ctx context.Context, caller Caller, query IdentityQuery) (catalog.IdentityPage, error) {
	page := catalog.IdentityPage{Results: []catalog.IdentityResult{}}
	id, filter, err := parseSubject(query.Subject)
	if err != nil {
		return page, err
	}
	limit, err := pageSize(query.Limit)
	if err != nil {
		return page, err
	}
	if result, err := s.Identity(ctx, caller, id); err == nil {
		return catalog.IdentityPage{Results: []catalog.IdentityResult{result}, Total: 1}, nil
	} else if !errors.Is(err, errNoAgent) {
		return page, err
	}
	found, err := s.query(ctx, caller, index.Query{Filter: filter, Limit: limit, After: query.Cursor})
	page.Total, page.NextCursor = found.Total, found.Next
	for _, hit := range found.Hits {
		if result, err := s.Identity(ctx, caller, hit.ID); err == nil {
			page.Results = append(page.Results, result)
		} else if !errors.Is(err, errNoAgent) { // it may have been removed just now
			return page, err
		}
	}
	return page, err
}

var thumbprint = regexp.MustCompile(`^(?:urn:ietf:params:oauth:jwk-thumbprint:sha-256:)?([A-Za-z0-9_-]{43})$`)

// parseSubject returns the id of the one entry that a subject may be, and the
// filter for the entries that it names otherwise.
func parseSubject(subject string) (id catalog.ID, filter index.Filter, err error) {
	subject = strings.TrimSpace(subject)
	if match := thumbprint.FindStringSubmatch(subject); match != nil {
		return "", index.Filter{Keys: match[1:]}, nil
	}
	if did, ok := catalog.NormalizeDID(subject); ok {
		return "", index.Filter{DIDs: []string{did}}, nil
	}
	target, err := crawler.ParseTarget(subject)
	url := target.String()
	switch origin := catalog.Origin(url); {
	case err != nil || origin == "":
		return "", filter, refuse(Invalid, "invalid_subject", "the subject must be a URL, domain, DID, key thumbprint or agent id")
	case url == origin+"/":
		return catalog.ID(subject), index.Filter{Domains: []string{target.Host()}}, nil
	default:
		return catalog.URLID(url), index.Filter{Endpoints: []catalog.ID{catalog.URLID(url)}}, nil
	}
}

// shownKeyChanges bounds the answer for a publisher that makes a key at every start.
const shownKeyChanges = 100

// Identity returns what was proved of one entry.
func (s *Service) Identity(ctx context.Context, caller Caller, id catalog.ID) (catalog.IdentityResult, error) {
	return read(ctx, s, caller, id, func(tx *store.Tx, found *visible) (catalog.IdentityResult, error) {
		entry, err := found.entry(tx)
		if err != nil {
			return catalog.IdentityResult{}, err
		}
		history := slices.DeleteFunc(tx.KeyChanges(entry.ID), func(c catalog.KeyChange) bool { return c.ObservedAt.Before(found.since) })
		history = append([]catalog.KeyChange{}, history[max(0, len(history)-shownKeyChanges):]...)
		return catalog.IdentityResult{
			ID: entry.ID, Protocol: entry.Protocol, Name: entry.Name, URL: entry.URL, Revision: entry.Revision, Endpoints: entry.Endpoints,
			Identity: catalog.KeyIdentity{Identity: entry.Identity, KeyHistory: history},
		}, nil
	})
}
