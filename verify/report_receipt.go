package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
)

// Receipt checks that the agent a report is about signed the receipt in it, for
// that task and reporter. The signer is the agent's proved DID, which may be
// empty, or the did:key of a key that signed its description, given as
// thumbprints. Every error is a [*ReportError] with [ReportBadReceipt].
func (v Verifier) Receipt(ctx context.Context, r *catalog.Report, agentDID string, agentKeys []string) error {
	if err := v.checkReceipt(ctx, r, agentDID, agentKeys); err != nil {
		return refuseReport(ReportBadReceipt, "the receipt: %w", err)
	}
	return nil
}

func (v Verifier) checkReceipt(ctx context.Context, r *catalog.Report, agentDID string, agentKeys []string) error {
	s, _, err := readSigned(r.Receipt, receiptType)
	if err != nil {
		return err
	}
	var receipt catalog.Receipt
	if err := decodeClaims(s.Payload, &receipt); err != nil {
		return err
	}
	if receipt.Reporter != r.Issuer || canonicalDigest(receipt.Task) != r.Task {
		return errors.New("it is for another task or reporter")
	}
	if receipt.IssuedAt <= 0 || receipt.IssuedAt > r.IssuedAt+reportSkew.Seconds() {
		return errors.New("its iat is missing, or later than the report's")
	}
	notTheAgent := fmt.Errorf("its signer %s is not the agent", s.Issuer)
	if s.Issuer != agentDID && !s.holdsOwnKey() {
		return notTheAgent // and is not worth a fetch
	}
	k, err := v.issuerKey(ctx, s)
	if err == nil && s.Issuer != agentDID && !slices.Contains(agentKeys, k.Thumbprint()) {
		return notTheAgent
	}
	return err
}
