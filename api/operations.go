package api

import (
	"context"

	"github.com/vouchdex/vouchdex"
	"github.com/vouchdex/vouchdex/api/internal/wire"
)

func (*server) Health(context.Context, wire.HealthRequestObject) (wire.HealthResponseObject, error) {
	return wire.Health200TextResponse("ok\n"), nil
}

func (s *server) Ready(context.Context, wire.ReadyRequestObject) (wire.ReadyResponseObject, error) {
	return wire.Ready200TextResponse("ready\n"), s.service.Ready()
}

func (s *server) GetModel(ctx context.Context, _ wire.GetModelRequestObject) (wire.GetModelResponseObject, error) {
	status, err := s.service.Model(callerOf(ctx))
	return wire.GetModel200JSONResponse(status), err
}

func (*server) GetSpecification(context.Context, wire.GetSpecificationRequestObject) (wire.GetSpecificationResponseObject, error) {
	return verbatim{"application/yaml", vouchdex.OpenAPI}, nil
}
