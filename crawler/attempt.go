package crawler

import (
	"errors"
	"net/http"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
)

// An attempt is what came of trying one URL. Whether its finding is worth
// reporting depends on whether somebody named the URL or we only guessed it.
type attempt struct {
	outcome Outcome
	// why is set unless the outcome is Read.
	why catalog.Finding
	// status is the HTTP status, or zero when there was no answer.
	status int
	// absent means that the answer is no try at a descriptor, but a host's way
	// of saying that nothing is there: an error status, a web page, or the JSON
	// that an API gives for every path.
	absent bool
	// failure is the kind of error that there was instead of an answer.
	failure fetch.Kind
	err     error
}

var succeeded = attempt{outcome: Read}

// final reports that the host should be asked nothing more on this visit: it
// cannot be reached, or asks to be left alone.
func (a attempt) final() bool {
	switch a.failure {
	case "":
		return a.status == http.StatusTooManyRequests || a.status == http.StatusServiceUnavailable
	case fetch.TooLarge, fetch.Redirect:
		return false
	default:
		return true
	}
}

func failedAttempt(url string, err error) attempt {
	a := attempt{outcome: outcomeOfError(err), failure: fetch.KindOf(err), err: err}
	rule := unreachable
	switch _, earlier := errors.AsType[statusError](err); {
	case errors.Is(err, errVisitLimit):
		rule, a.failure = visitLimit, fetch.Canceled
	case errors.Is(err, errDisallowed):
		rule = disallowed
	case earlier: // an answer that closed the host
		a.failure = fetch.Connection
	case a.failure == fetch.TooLarge:
		rule = tooLarge
	case a.failure == fetch.Redirect:
		rule = badRedirect
	case a.outcome == Unusable:
		rule = refused
	}
	a.why = rule.Saw("%v", err).At(url)
	return a
}

// unusable is the attempt at a document that arrived and cannot be listed.
func unusable(s served, why catalog.Finding) attempt {
	return attempt{outcome: Unusable, why: why.At(s.from.url), status: s.response.Status}
}

func outcomeOfError(err error) Outcome {
	if errors.Is(err, errDisallowed) {
		return Unusable
	}
	switch fetch.KindOf(err) {
	case fetch.Invalid, fetch.Offline, fetch.Blocked, fetch.TooLarge, fetch.Redirect:
		return Unusable
	default:
		return Unreachable
	}
}

func statusAttempt(url string, status int) attempt {
	a := attempt{outcome: outcomeOfStatus(status), status: status}
	rule := map[Outcome]catalog.Rule{NotFound: notFound, Gone: gone, Unreachable: unreachable, Unusable: httpStatus}[a.outcome]
	a.why, a.absent = rule.Saw("%v", statusError(status)).At(url), a.outcome != Unreachable
	return a
}

func outcomeOfStatus(status int) Outcome {
	switch {
	case status == http.StatusNotFound:
		return NotFound
	case status == http.StatusGone:
		return Gone
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout,
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		return Unreachable
	default:
		return Unusable
	}
}

// report records why a URL that somebody named gave nothing.
func (v *visit) report(a attempt) Outcome {
	if a.outcome != Read {
		v.findings.Append(a.why)
	}
	return a.outcome
}

// best returns the outcome that says most about a target with several URLs. An
// outage outranks a refusal, so that the target is tried again.
func best(a, b Outcome) Outcome {
	rank := map[Outcome]int{NotFound: 1, Gone: 2, Unusable: 3, Unreachable: 4, Read: 5}
	if rank[b] > rank[a] {
		return b
	}
	return a
}
