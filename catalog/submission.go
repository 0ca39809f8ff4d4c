package catalog

import "time"

// A Submission is a request to crawl a target, and what came of it.
type Submission struct {
	ID     string           `json:"id"`
	URL    string           `json:"url"`
	Status SubmissionStatus `json:"status"`
	// Entries are the entries that the target led to.
	Entries []ID `json:"entries"`
	// Findings say what could not be listed, and why.
	Findings []Finding `json:"findings"`
	// Submitter is the DID that signed the request, if one did.
	Submitter string    `json:"submitter,omitempty"`
	Team      string    `json:"team,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// SubmissionStatus is how far a [Submission] has come.
type SubmissionStatus string

// A submission is done when it listed at least one entry.
const (
	SubmissionQueued SubmissionStatus = "queued"
	SubmissionDone   SubmissionStatus = "done"
	SubmissionFailed SubmissionStatus = "failed"
)

// An ImportReport says what an import did, or has done so far.
type ImportReport struct {
	// Documents is how many descriptors the files hold, and Read how many of
	// them have been dealt with.
	Documents int `json:"documents"`
	Read      int `json:"read"`
	// Entries is the number of distinct entries: Added + Updated + Unchanged.
	Entries   int `json:"entries"`
	Added     int `json:"added"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	// Refused counts the documents and files that gave no entry. Broken counts
	// those of them that could not be read at all; the rest are of other formats.
	Refused int `json:"refused"`
	Broken  int `json:"broken"`
	// Findings say what was refused or passed over. OmittedFindings counts
	// those beyond the limit.
	Findings        []Finding `json:"findings"`
	OmittedFindings int       `json:"omitted_findings,omitzero"`
}

// An ImportEvent is a line in the answer to an import that reports its
// progress. It has one member, and the last has Result or Problem.
type ImportEvent struct {
	Progress *ImportReport `json:"progress,omitempty"`
	Result   *ImportReport `json:"result,omitempty"`
	Problem  *Problem      `json:"problem,omitempty"`
}
