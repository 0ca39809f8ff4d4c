package ingest

import (
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/store"
)

// A Visit is what the crawler found for a job, ready to be stored.
type Visit struct {
	job       store.Job
	result    crawler.Result
	readings  []reading
	intervals Intervals
}

// NewVisit does the work that needs no transaction.
func NewVisit(job store.Job, result crawler.Result, intervals Intervals) *Visit {
	v := &Visit{job: job, result: result, intervals: intervals}
	for _, obs := range result.Observations {
		r, err := newReading(obs)
		if err != nil {
			v.result.Findings = append(v.result.Findings, unstorable.Saw("%v", err).At(obs.Entry.URL))
			continue
		}
		v.readings = append(v.readings, r)
	}
	return v
}

// Store records the visit, and completes the submission that asked for it.
func (v *Visit) Store(tx *store.Tx) error {
	listed := []catalog.ID{}
	for _, r := range v.readings {
		id, err := v.storeReading(tx, r)
		if err != nil {
			return err
		}
		if listing, ok := tx.Listing(id, v.job.Claim.Team); ok && !listing.Removed() && !slices.Contains(listed, id) {
			listed = append(listed, id)
		}
	}
	if len(v.readings) == 0 {
		v.storeFailure(tx)
	}
	if submission, ok := tx.Submission(v.job.ID); ok {
		submission.Status, submission.Entries, submission.Findings = catalog.SubmissionDone, listed, v.result.Findings
		if len(listed) == 0 {
			submission.Status = catalog.SubmissionFailed
		}
		tx.PutSubmission(submission)
	}
	return nil
}

// storeReading returns the id of the entry that the reading turned out to be.
func (v *Visit) storeReading(tx *store.Tx, r reading) (catalog.ID, error) {
	record := recordAt(tx, r.Entry.URL)
	if r.MovedFrom != "" {
		former := recordAt(tx, r.MovedFrom)
		move(tx, &former, &record)
	}
	r, err := carryOver(tx, &record, r)
	if err != nil {
		return "", err
	}
	twin, hasTwin := twinOf(tx, &r)
	switch {
	case hasTwin && record.AliasOf == "" && record.Revisions > 0 && record.FirstSeen.Before(twin.FirstSeen):
		fold(tx, &twin, &record)
	case hasTwin:
		fold(tx, &record, &twin)
		if list(tx, twin.ID, v.job.Claim) {
			tx.Announce(twin.ID)
			tx.Schedule(&twin, tx.Now())
		}
		tx.PutRecord(twin)
		return twin.ID, nil
	case record.AliasOf != "":
		leaveParent(tx, &record)
	}

	previous := record.Revision
	observe(tx, &record, &r, v.job.Claim)
	tx.MoveTwin(catalog.Origin(record.URL), record.ID, previous, record.Revision)
	v.intervals.afterReading(tx, &record, &r, previous)
	tx.PutRecord(record)
	return record.ID, nil
}

// storeFailure records that an entry's own URL gave no descriptor. Its last
// good revision stays, unless the publisher has taken it away.
func (v *Visit) storeFailure(tx *store.Tx) {
	record, ok := tx.Record(catalog.URLID(v.job.Target))
	outcome := v.result.Outcome
	// A submitter may have been refused what the entry's own recrawl is allowed.
	conclusive := v.job.Lane == store.RecrawlLane || outcome == crawler.Gone || outcome == crawler.NotFound
	if !ok || !record.Published() || !conclusive {
		return
	}
	if outcome == crawler.NotFound && record.Crawl.MissingSince.IsZero() {
		record.Crawl.MissingSince = tx.Now()
	}
	if outcome == crawler.Gone || outcome == crawler.NotFound && tx.Now().Sub(record.Crawl.MissingSince) >= lastingAbsence {
		withdraw(tx, &record)
		for _, url := range record.Aliases {
			tx.Enqueue(recrawlOf(&record, url))
		}
	} else {
		v.intervals.afterFailure(tx, &record, v.result)
	}
	tx.PutRecord(record)
}
