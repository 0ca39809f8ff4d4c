package verify

import "fmt"

// A ReportCode is the stable name of the cause for which a report is refused.
type ReportCode string

// The causes for which a report or retraction is refused.
const (
	ReportOversize        ReportCode = "report_oversize"
	ReportMalformed       ReportCode = "report_malformed"
	ReportBadType         ReportCode = "report_bad_type"
	ReportBadAlgorithm    ReportCode = "report_bad_algorithm"
	ReportBadClaim        ReportCode = "report_bad_claim"
	ReportWrongAudience   ReportCode = "report_wrong_audience"
	ReportStale           ReportCode = "report_stale"
	ReportFuture          ReportCode = "report_future"
	ReportUnresolvedDID   ReportCode = "report_unresolved_did"
	ReportUnauthorizedKey ReportCode = "report_unauthorized_key"
	ReportForged          ReportCode = "report_forged"
	ReportBadReceipt      ReportCode = "report_bad_receipt"
)

// A ReportError is why a report or retraction was refused. It wraps
// [ErrUnreachable] when the same one may be accepted later.
type ReportError struct {
	Code ReportCode
	Err  error
}

func (e *ReportError) Error() string { return e.Err.Error() }
func (e *ReportError) Unwrap() error { return e.Err }

func refuseReport(code ReportCode, format string, args ...any) error {
	return &ReportError{code, fmt.Errorf(format, args...)}
}
