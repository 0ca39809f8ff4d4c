package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/vouchdex/vouchdex/api/internal/wire"
)

func (s *server) ListLogEntries(ctx context.Context, request wire.ListLogEntriesRequestObject) (wire.ListLogEntriesResponseObject, error) {
	page, err := s.service.LogEntries(ctx, callerOf(ctx), request.Params.Agent, request.Params.Cursor)
	return wire.ListLogEntries200JSONResponse(page), err
}

// logResource serves https://c2sp.org/tlog-tiles, whose paths OpenAPI cannot describe.
func (s *server) logResource(c *gin.Context) {
	path := strings.TrimPrefix(c.Param("path"), "/")
	resource, err := s.service.LogResource(c, callerOf(c), path)
	switch {
	case err != nil:
		s.fail(c, err)
	case strings.HasPrefix(path, "tile/"):
		c.Header("Cache-Control", "private, max-age=31536000, immutable")
		c.Data(http.StatusOK, "application/octet-stream", resource)
	default:
		c.Header("Cache-Control", "no-store")
		c.Data(http.StatusOK, "text/plain; charset=utf-8", resource)
	}
}
