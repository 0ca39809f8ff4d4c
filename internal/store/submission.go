package store

import (
	"crypto/rand"
	"encoding/hex"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
)

// NewSubmissionID returns an id that cannot be guessed, and sorts by time.
func NewSubmissionID(now time.Time) string {
	return submissionPrefix(now) + strings.ToLower(rand.Text())
}

func submissionPrefix(t time.Time) string { return hex.EncodeToString(appendTime(nil, t)[2:]) }

// Submission returns a submission that has not been trimmed yet.
func (tx *Tx) Submission(id string) (catalog.Submission, bool) {
	return get[catalog.Submission](tx, submissionsBucket, []byte(id))
}

// PutSubmission stores a submission.
func (tx *Tx) PutSubmission(submission catalog.Submission) {
	put(tx, submissionsBucket, []byte(submission.ID), submission)
}

// TrimSubmissions deletes up to limit submissions made before a time, and
// returns how many.
func (tx *Tx) TrimSubmissions(before time.Time, limit int) int {
	end := submissionPrefix(before)
	return tx.deleteLeading(submissionsBucket, limit, func(key, _ []byte) bool { return string(key) < end })
}
