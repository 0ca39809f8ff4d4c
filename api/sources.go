package api

import (
	"context"

	"github.com/vouchdex/vouchdex/api/internal/wire"
)

func (s *server) ListSources(ctx context.Context, _ wire.ListSourcesRequestObject) (wire.ListSourcesResponseObject, error) {
	list, err := s.service.Sources(ctx, callerOf(ctx))
	return wire.ListSources200JSONResponse(list), err
}

func (s *server) SyncSource(ctx context.Context, request wire.SyncSourceRequestObject) (wire.SyncSourceResponseObject, error) {
	return wire.SyncSource202Response{}, s.service.SyncSource(ctx, callerOf(ctx), request.Name)
}
