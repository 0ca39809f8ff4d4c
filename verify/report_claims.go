package verify

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify/key"
)

const (
	// reportLifetime lets a client queue its reports through a day's outage.
	reportLifetime = 24 * time.Hour
	// reportSkew is how far ahead of ours a reporter's clock may run.
	reportSkew = 5 * time.Minute
	// maxClaimID is several times a UUID, or the name of an MCP tool.
	maxClaimID = 256
)

func readReportClaims(payload []byte) (*catalog.Report, error) {
	r := new(catalog.Report)
	if err := decodeClaims(payload, r); err != nil {
		return nil, err
	}
	hasCard := r.Card != ""
	r.Task, r.Card = canonicalDigest(r.Task), canonicalDigest(r.Card)
	switch {
	case !isClaimID(string(r.Agent)):
		return nil, badClaimID("sub", "the agent's id")
	case r.Outcome != catalog.OutcomeSuccess && r.Outcome != catalog.OutcomeFailure:
		return nil, refuseReport(ReportBadClaim, "outcome must be success or failure, not %q", r.Outcome)
	case r.Task == "":
		return nil, refuseReport(ReportBadClaim, "task must be a SHA-256 hash, in hexadecimal or base64url")
	case hasCard && r.Card == "":
		return nil, refuseReport(ReportBadClaim, "card must be a revision: sha256: and a hash in hexadecimal")
	case r.Skill != "" && !isClaimID(r.Skill):
		return nil, badClaimID("skill", "the id of one of the agent's skills")
	case r.Reason != "" && !slices.Contains(catalog.FailureReasons, r.Reason):
		return nil, refuseReport(ReportBadClaim, "reason must be one of %v", catalog.FailureReasons)
	}
	return r, nil
}

func readRetractionClaims(payload []byte) (*catalog.Retraction, error) {
	r := new(catalog.Retraction)
	if err := decodeClaims(payload, r); err != nil {
		return nil, err
	}
	if !isClaimID(r.Retracts) {
		return nil, badClaimID("retracts", "the jti of a report")
	}
	return r, nil
}

// checkDelivery checks that a statement is meant for this registry, now.
func checkDelivery(c catalog.Claims, audience string, now time.Time) error {
	age := float64(now.Unix()) - c.IssuedAt
	switch {
	case !isClaimID(c.ID):
		return badClaimID("jti", "an id that the issuer uses once")
	case c.IssuedAt == 0:
		return refuseReport(ReportBadClaim, "iat must be the time of signing, in seconds since 1970")
	case c.Audience == "" || c.Audience != audience:
		return refuseReport(ReportWrongAudience, "its aud is %q, and this registry is %q", c.Audience, audience)
	case age > reportLifetime.Seconds():
		return refuseReport(ReportStale, "it is stale: its iat is more than %.0f hours before the time now, %d", reportLifetime.Hours(), now.Unix())
	case -age > reportSkew.Seconds():
		return refuseReport(ReportFuture, "it is from the future: its iat is more than %.0f minutes after the time now, %d", reportSkew.Minutes(), now.Unix())
	}
	return nil
}

func isClaimID(id string) bool {
	return id != "" && len(id) <= maxClaimID && !strings.ContainsFunc(id, unicode.IsControl)
}

func badClaimID(claim, meaning string) error {
	return refuseReport(ReportBadClaim, "%s must be %s, in 1 to %d bytes of printable text", claim, meaning, maxClaimID)
}

// canonicalDigest returns the one spelling of a SHA-256 hash, or "" when the
// text is not one.
func canonicalDigest(digest catalog.Digest) catalog.Digest {
	text := strings.TrimPrefix(string(digest), "sha256:")
	sum, err := hex.DecodeString(text)
	if err != nil {
		sum = key.DecodeBase64URL(text)
	}
	if len(sum) != sha256.Size {
		return ""
	}
	return catalog.Digest("sha256:" + hex.EncodeToString(sum))
}
