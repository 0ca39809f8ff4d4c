package client

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/client/internal/wire"
	"github.com/vouchdex/vouchdex/verify"
	"github.com/vouchdex/vouchdex/verify/key"
)

// A Submit asks the registry to crawl a target.
type Submit struct {
	// Target is a domain, URL, DID or handle.
	Target string
	// Protocol may be [catalog.AGUI], which has no descriptor: Target is then
	// an endpoint, and Name and Description say what it is.
	Protocol          catalog.Protocol
	Name, Description string

	Team       string
	Visibility catalog.Visibility
	// Wait holds the answer until the crawl has ended and its entries are
	// searchable, or for three minutes.
	Wait bool
	// Signer, if set, signs the request with a DID.
	Signer *Signer
}

// A Signer is a key, and the DID URL under which its document lists it.
type Signer struct {
	Key   *key.Private
	KeyID string
}

func (s *Signer) sign(_ context.Context, request *http.Request) error {
	if s == nil {
		return nil
	}
	reader, err := request.GetBody()
	if err != nil {
		return err
	}
	body, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	request.Header.Del("Authorization") // a token would outrank the signature
	return verify.SignRequest(verify.Request{Method: request.Method, TargetURI: request.URL.String(), Header: request.Header, Body: body}, s.Key, s.KeyID, time.Now())
}

// Submit lists what a target publishes, or refreshes it.
func (c *Client) Submit(ctx context.Context, s Submit) (*catalog.Submission, error) {
	body := wire.SubmissionRequest{URL: s.Target, Protocol: s.Protocol, Name: s.Name, Description: s.Description, Team: s.Team, Visibility: s.Visibility}
	return decode[catalog.Submission](c.wire.Submit(ctx, &wire.SubmitParams{Wait: s.Wait}, body, s.Signer.sign))
}

// Submission returns how far a submission has come. wait is as for [Submit].
func (c *Client) Submission(ctx context.Context, id string, wait bool) (*catalog.Submission, error) {
	return decode[catalog.Submission](c.wire.GetSubmission(ctx, id, &wire.GetSubmissionParams{Wait: wait}))
}
