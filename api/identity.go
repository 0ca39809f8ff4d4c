package api

import (
	"context"

	"github.com/gin-gonic/gin"

	"github.com/vouchdex/vouchdex/api/internal/wire"
	"github.com/vouchdex/vouchdex/internal/service"
)

const joseType = "application/jose"

func (s *server) LookUpIdentity(ctx context.Context, request wire.LookUpIdentityRequestObject) (wire.LookUpIdentityResponseObject, error) {
	p := request.Params
	query := service.IdentityQuery{Subject: p.Subject, Limit: p.Limit, Cursor: p.Cursor}
	if p.Signed || acceptsJOSE(ctx) {
		return s.statement(ctx, query)
	}
	page, err := s.service.Identities(ctx, callerOf(ctx), query)
	return wire.LookUpIdentity200JSONResponse(page), err
}

func (s *server) GetAgentIdentity(ctx context.Context, request wire.GetAgentIdentityRequestObject) (wire.GetAgentIdentityResponseObject, error) {
	result, err := s.service.Identity(ctx, callerOf(ctx), request.ID)
	if err == nil && (request.Params.Signed || acceptsJOSE(ctx)) {
		return s.statement(ctx, service.IdentityQuery{Subject: string(result.ID)})
	}
	return wire.GetAgentIdentity200JSONResponse(result.Identity), err
}

func acceptsJOSE(ctx context.Context) bool {
	return ctx.(*gin.Context).NegotiateFormat(gin.MIMEJSON, joseType) == joseType
}

func (s *server) statement(ctx context.Context, query service.IdentityQuery) (verbatim, error) {
	statement, err := s.service.IdentityStatement(ctx, callerOf(ctx), query)
	return verbatim{joseType, []byte(statement)}, err
}

func (s *server) GetKeySet(ctx context.Context, _ wire.GetKeySetRequestObject) (wire.GetKeySetResponseObject, error) {
	keys, err := s.service.KeySet(callerOf(ctx))
	return verbatimJSON(keys), err
}
