package api

import (
	"cmp"
	"context"

	"github.com/vouchdex/vouchdex/api/internal/wire"
	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/service"
)

func (s *server) Submit(ctx context.Context, request wire.SubmitRequestObject) (wire.SubmitResponseObject, error) {
	body := request.Body
	submission, err := s.service.Submit(ctx, callerOf(ctx), service.Submit{
		Target:   cmp.Or(body.URL, body.AgentDescriptionURL),
		Protocol: body.Protocol, Name: body.Name, Description: body.Description,
		Listing: service.Listing{Team: body.Team, Visibility: body.Visibility},
		Wait:    request.Params.Wait,
	})
	if submission.Status == catalog.SubmissionQueued {
		return wire.Submit202JSONResponse(submission), err
	}
	return wire.Submit200JSONResponse{SubmissionStateJSONResponse: wire.SubmissionStateJSONResponse(submission)}, err
}

func (s *server) GetSubmission(ctx context.Context, request wire.GetSubmissionRequestObject) (wire.GetSubmissionResponseObject, error) {
	submission, err := s.service.Submission(ctx, callerOf(ctx), request.ID, request.Params.Wait)
	return wire.GetSubmission200JSONResponse{SubmissionStateJSONResponse: wire.SubmissionStateJSONResponse(submission)}, err
}
