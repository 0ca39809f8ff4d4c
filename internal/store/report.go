package store

import (
	"iter"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/reputation"
)

// A LiveReport is a report that counts: one neither retracted nor replaced.
type LiveReport struct {
	reputation.Report
	// Index is its place in the Merkle log.
	Index int64 `json:"index"`
}

// liveKey makes a reporter's second report on a task replace its first. It goes
// by DID, or a neighbour on an anchor's domain could replace the anchor's.
func liveKey(id catalog.ID, reporter string, task catalog.Digest) []byte {
	return entryKey(id, liveReportRow, string(hashedKey(reporter+" "+string(task))))
}

// PutLiveReport makes a report count, in place of any by the same reporter on its task.
func (tx *Tx) PutLiveReport(id catalog.ID, task catalog.Digest, report LiveReport) {
	put(tx, entriesBucket, liveKey(id, report.DID, task), report)
}

// Retract stops the report at an index from counting, if it still does, and
// counts the retraction.
func (tx *Tx) Retract(id catalog.ID, reporter string, task catalog.Digest, index int64) {
	key := liveKey(id, reporter, task)
	if live, ok := get[LiveReport](tx, entriesBucket, key); ok && live.Index == index {
		tx.kv.Delete(entriesBucket, key)
		tx.kv.Put(entriesBucket, entryKey(id, retractionsRow, ""), appendNumber(nil, uint64(tx.Retractions(id))+1))
	}
}

// Retractions returns how many of an agent's reports were retracted while they counted.
func (tx *Tx) Retractions(id catalog.ID) int {
	return int(tx.number(entriesBucket, entryKey(id, retractionsRow, "")))
}

// LiveReports yields the reports on an agent that count.
func (tx *Tx) LiveReports(id catalog.ID) iter.Seq[LiveReport] {
	return rows[LiveReport](tx, entriesBucket, entryKey(id, liveReportRow, ""))
}

// CountLiveReports counts what [Tx.LiveReports] yields, up to limit, without reading it.
func (tx *Tx) CountLiveReports(id catalog.ID, limit int) int {
	return tx.count(entriesBucket, entryKey(id, liveReportRow, ""), limit)
}

// A Statement is what is kept to know a report or retraction again.
type Statement struct {
	Index   int64          `json:"index"`
	Payload catalog.Digest `json:"payload"`
	// Task is empty for a retraction.
	Task      catalog.Digest `json:"task,omitempty"`
	Retracted bool           `json:"retracted,omitzero"`
}

// Statement returns the statement that an issuer made under an id.
func (tx *Tx) Statement(issuer, id string) (Statement, bool) {
	return get[Statement](tx, statementsBucket, hashedKey(issuer+" "+id))
}

// PutStatement remembers a statement for good.
func (tx *Tx) PutStatement(issuer, id string, statement Statement) {
	put(tx, statementsBucket, hashedKey(issuer+" "+id), statement)
}

// Cohort returns the cohort of a voice, which joins the open one if it is new.
func (tx *Tx) Cohort(voice string) reputation.Cohort {
	key := hashedKey("cohort of " + voice)
	if tx.number(countsBucket, key) == 0 {
		tx.kv.Put(countsBucket, key, appendNumber(nil, uint64(reputation.CohortOf(tx.Now()))))
	}
	return reputation.Cohort(tx.number(countsBucket, key))
}
