package api

import (
	"cmp"
	"context"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/api/internal/wire"
	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/service"
)

func (s *server) ImportFiles(ctx context.Context, request wire.ImportFilesRequestObject) (wire.ImportFilesResponseObject, error) {
	c := ctx.(*gin.Context)
	work := service.Import{
		NextFile: func() (string, io.Reader, error) {
			// An upload may take longer than the server lets other requests take.
			_ = http.NewResponseController(c.Writer).SetReadDeadline(time.Time{}) // a connection without deadlines needs none lifted
			return nextFile(request.Body)
		},
		Listing: service.Listing{Team: request.Params.Team, Visibility: request.Params.Visibility},
	}
	if request.Params.Progress {
		work.Progress = func(soFar catalog.ImportReport) {
			soFar.Findings = []catalog.Finding{} // the result has them
			sendEvent(c, catalog.ImportEvent{Progress: &soFar})
		}
	}
	report, err := s.service.Import(ctx, callerOf(ctx), work)
	switch {
	case !c.Writer.Written():
		return wire.ImportFiles200JSONResponse(report), err
	case err != nil:
		sendEvent(c, catalog.ImportEvent{Problem: s.problemOf(c, err)})
	default:
		sendEvent(c, catalog.ImportEvent{Result: &report})
	}
	return nil, nil
}

// nextFile keeps the folders in a file's name, which findings then point to.
func nextFile(upload *multipart.Reader) (string, io.Reader, error) {
	part, err := upload.NextPart()
	if err != nil {
		return "", nil, err
	}
	_, parameters, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition")) // without one, it is unnamed
	const maxName = 1000
	return catalog.Clip(cmp.Or(parameters["filename"], part.FormName(), "upload"), maxName), part, nil
}

// sendEvent ignores a failed write: a client that has gone cancels the import.
func sendEvent(c *gin.Context, event catalog.ImportEvent) {
	c.Header("Content-Type", "application/x-ndjson")
	_ = json.MarshalWrite(c.Writer, event)
	_, _ = c.Writer.WriteString("\n")
	c.Writer.Flush()
}
