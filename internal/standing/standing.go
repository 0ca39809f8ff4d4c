// Package standing keeps each agent's stored reputation in step with its reports
// and probes. The arithmetic is package reputation's.
package standing

import (
	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/store"
	"github.com/vouchdex/vouchdex/reputation"
)

// A Scorer scores agents under the operator's settings.
type Scorer struct {
	Settings reputation.Settings
}

// Outcomes works out how an agent's tasks went, and returns the lineage that it used.
func (s Scorer) Outcomes(tx *store.Tx, record *store.Record) (catalog.OutcomesDetail, []reputation.Ancestor) {
	var lineage []reputation.Ancestor
	var head *reputation.History
	link := &head
	for _, member := range lineageOf(tx, record) {
		ancestor := reputation.Ancestor{ID: member.ID, Subject: SubjectOf(&member), SuccessesFrom: member.SuccessesFrom}
		history := &reputation.History{Subject: ancestor.Subject, SuccessesFrom: ancestor.SuccessesFrom, Retractions: tx.Retractions(member.ID)}
		for report := range tx.LiveReports(member.ID) {
			history.Reports = append(history.Reports, report.Report)
		}
		lineage, *link, link = append(lineage, ancestor), history, &history.Predecessor
	}
	return s.Settings.Score(*head, tx.Now()), lineage
}

// SubjectOf returns what tells an agent's own reports from those of others.
func SubjectOf(record *store.Record) reputation.Subject {
	subject := reputation.Subject{Domain: record.Identity.Domain}
	if record.Identity.DID != "" {
		subject.DIDs = []string{record.Identity.DID}
	}
	return subject
}

// Current returns an agent's standing, working it out afresh if the stored one lags.
func (s Scorer) Current(tx *store.Tx, record *store.Record) store.Standing {
	standing := tx.Standing(record.ID)
	if tx.Unscored(record.ID) > 0 {
		standing = s.Score(tx, record)
	}
	return withAvailability(tx, record.ID, standing)
}

// Score works out a standing from an agent's reports. [Store] completes it.
func (s Scorer) Score(tx *store.Tx, record *store.Record) store.Standing {
	outcomes, _ := s.Outcomes(tx, record)
	standing := store.Standing{Reputation: reputation.Combine(outcomes.Estimate, catalog.Availability{})}
	if len(outcomes.Skills) > 0 {
		standing.Skills = make(map[string]float64, len(outcomes.Skills))
	}
	for id, skill := range outcomes.Skills {
		standing.Skills[id] = skill.Score
	}
	return standing
}

// Store stores a standing with the agent's present availability.
func Store(tx *store.Tx, id catalog.ID, standing store.Standing) {
	tx.PutStanding(id, withAvailability(tx, id, standing))
}

func withAvailability(tx *store.Tx, id catalog.ID, standing store.Standing) store.Standing {
	standing.Reputation = Combine(standing.Reputation, standing.Outcomes.Score, tx.Watch(id).Uptime.Availability(tx.Now()))
	return standing
}

// Combine returns a reputation with another outcomes score or availability.
func Combine(r catalog.Reputation, outcomes float64, availability catalog.Availability) catalog.Reputation {
	return reputation.Combine(catalog.Estimate{Score: outcomes, Rating: r.Rating}, availability)
}

// quickToScore is the most reports that are scored within the transaction that
// changes them. With more, one report barely moves the score, and scoring would
// hold up other writers: it is left to the background.
const quickToScore = 64

// Rescore brings an agent's standing up to date, or marks it for the background.
func (s Scorer) Rescore(tx *store.Tx, record *store.Record) {
	reports := 0
	for _, member := range lineageOf(tx, record) {
		reports += tx.CountLiveReports(member.ID, quickToScore+1)
	}
	// A mark that is there is counted up, since the background may be about to store an older score.
	if reports > quickToScore || tx.Unscored(record.ID) > 0 {
		tx.MarkUnscored(record.ID)
	}
	if reports <= quickToScore {
		Store(tx, record.ID, s.Score(tx, record))
	}
}

// MayAge reports whether [Scorer.Refresh] could change an agent's standing.
func MayAge(tx *store.Tx, id catalog.ID) bool {
	stored := tx.Standing(id)
	if stored.Outcomes != reputation.Unrated().Outcomes || tx.CountLiveReports(id, 1) > 0 || withAvailability(tx, id, stored).Reputation != stored.Reputation {
		return true
	}
	record, _ := tx.Record(id)
	_, inherits := predecessor(tx, &record)
	return inherits
}

// Refresh brings a listed agent's standing up to the present: reports decay,
// probes go stale, and a predecessor may have died.
func (s Scorer) Refresh(tx *store.Tx, id catalog.ID) {
	if record, ok := tx.Record(id); ok && record.Shown() {
		noteTraits(tx, &record)
		s.Rescore(tx, &record)
	}
}
