package ingest

import (
	"slices"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/screen"
	"github.com/vouchdex/vouchdex/internal/store"
)

// verdictGrace is how long a good signature stands while its key server cannot
// be reached. Past it, a revoked key could be hiding behind the outage.
const verdictGrace = 48 * time.Hour

// carryOver fills in, from the entry's latest revision, what a visit could not
// read this time. An outage is then no change to the entry.
func (rules Rules) carryOver(tx *store.Tx, record *store.Record, r reading) (reading, error) {
	keepSkills := r.SkillsUnread && record.Crawl.SkillsRead
	verdict := record.Identity
	keepVerdict := r.KeysUnreachable && r.source == record.Source && (verdict.Signature.Trusted() || verdict.DID != "") &&
		verdict.CheckedAt.After(rules.PinsSince) && tx.Now().Sub(verdict.CheckedAt) < verdictGrace
	if !keepSkills && !keepVerdict {
		return r, nil
	}
	known, ok := tx.Body(record.ID, record.Revision)
	if !ok {
		return r, nil
	}
	obs := r.Observation
	if keepSkills {
		carrySkills(&obs, record, known.Profile, r.source == record.Source)
	}
	if keepVerdict {
		obs.Entry.Identity, obs.Entry.Findings = record.Identity, record.Findings
		obs.Entry.Endpoints, obs.Entry.Authentication = known.Endpoints, known.Authentication
	}
	return newReading(obs)
}

func carrySkills(obs *catalog.Observation, record *store.Record, known catalog.Profile, sameSource bool) {
	entry := &obs.Entry
	// A gated server with no descriptor says nothing about itself but how to sign in.
	if saidNothing := entry.Description == "" && len(entry.Skills) == 0; sameSource || saidNothing {
		if len(entry.Authentication) > 0 {
			known.Authentication = entry.Authentication
		}
		entry.Profile, entry.Version = known, record.Version
	} else {
		entry.Skills, entry.Resources, entry.Instructions = known.Skills, known.Resources, known.Instructions
		if len(entry.Endpoints) == 0 && entry.Protocol == catalog.ANP { // they are in the linked definitions too
			entry.Endpoints = known.Endpoints
		}
	}
	// The text that is kept must keep its warnings.
	entry.Findings = slices.Clone(entry.Findings)
	for _, finding := range screen.Profile(&entry.Profile, entry.Identity.Domain) {
		if !slices.Contains(entry.Findings, finding) {
			entry.Findings = append(entry.Findings, finding)
		}
	}
}
