package api

import (
	"context"

	"github.com/vouchdex/vouchdex/api/internal/wire"
)

func (s *server) ListRevisions(ctx context.Context, request wire.ListRevisionsRequestObject) (wire.ListRevisionsResponseObject, error) {
	page, err := s.service.Revisions(ctx, callerOf(ctx), request.ID, request.Params.Limit, request.Params.Cursor)
	return wire.ListRevisions200JSONResponse(page), err
}

func (s *server) GetDiff(ctx context.Context, request wire.GetDiffRequestObject) (wire.GetDiffResponseObject, error) {
	diff, err := s.service.Diff(ctx, callerOf(ctx), request.ID, request.Params.From, request.Params.To)
	return wire.GetDiff200JSONResponse(diff), err
}
