package api

import (
	"context"
	"net/http"
	"sync"

	"github.com/vouchdex/vouchdex/api/internal/wire"
	"github.com/vouchdex/vouchdex/internal/service"
)

func (s *server) Search(ctx context.Context, request wire.SearchRequestObject) (wire.SearchResponseObject, error) {
	p := request.Params
	return s.search(ctx, p.Q, wire.ListAgentsParams{
		Limit: p.Limit, Cursor: p.Cursor, Protocol: p.Protocol, Identity: p.Identity, MinReputation: p.MinReputation,
		Tag: p.Tag, Capability: p.Capability, Domain: p.Domain, Facets: p.Facets,
	})
}

func (s *server) ListAgents(ctx context.Context, request wire.ListAgentsRequestObject) (wire.ListAgentsResponseObject, error) {
	return s.search(ctx, "", request.Params)
}

func (s *server) search(ctx context.Context, text string, p wire.ListAgentsParams) (resultPage, error) {
	page, err := s.service.Search(ctx, callerOf(ctx), service.Search{
		Text: text, Limit: p.Limit, Cursor: p.Cursor, Protocols: p.Protocol, Identity: string(p.Identity), MinReputation: p.MinReputation,
		Tags: p.Tag, Capabilities: p.Capability, Domains: p.Domain, Facets: p.Facets,
	})
	return resultPage{page}, err
}

type resultPage struct{ *service.Page }

var pageBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (p resultPage) VisitSearchResponse(w http.ResponseWriter) (err error) {
	buffer := pageBuffers.Get().(*[]byte)
	defer pageBuffers.Put(buffer)
	if *buffer, err = p.AppendJSON((*buffer)[:0]); err != nil {
		return err
	}
	return verbatimJSON(*buffer).write(w)
}

func (p resultPage) VisitListAgentsResponse(w http.ResponseWriter) error {
	return p.VisitSearchResponse(w)
}

func (s *server) GetAgent(ctx context.Context, request wire.GetAgentRequestObject) (wire.GetAgentResponseObject, error) {
	entry, err := s.service.Agent(ctx, callerOf(ctx), request.ID)
	return (*wire.GetAgent200JSONResponse)(entry), err
}

func (s *server) GetAgentSource(ctx context.Context, request wire.GetAgentSourceRequestObject) (wire.GetAgentSourceResponseObject, error) {
	source, err := s.service.Source(ctx, callerOf(ctx), request.ID)
	return verbatimJSON(source), err
}

func (s *server) RemoveAgent(ctx context.Context, request wire.RemoveAgentRequestObject) (wire.RemoveAgentResponseObject, error) {
	return wire.RemoveAgent204Response{}, s.service.Remove(ctx, callerOf(ctx), request.ID, request.Params.Team)
}
