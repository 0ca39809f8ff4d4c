package client

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/client/internal/wire"
)

// An Import sends files of descriptors. It needs an admin's token.
type Import struct {
	Files      []File
	Team       string
	Visibility catalog.Visibility
	// Progress, if set, is called as the registry works through the descriptors.
	Progress func(catalog.ImportReport)
}

// A File is opened when its turn comes. Its name's extension gives its format.
type File struct {
	Name string
	Open func() (io.ReadCloser, error)
}

// Import returns once the entries are searchable. If a file cannot be read,
// nothing is imported.
func (c *Client) Import(ctx context.Context, request Import) (*catalog.ImportReport, error) {
	body, upload := io.Pipe()
	defer body.Close()
	buffered := bufio.NewWriterSize(upload, 64<<10)
	form := multipart.NewWriter(buffered)
	go func() {
		err := writeFiles(form, request.Files)
		if err == nil {
			err = buffered.Flush()
		}
		upload.CloseWithError(err)
	}()

	parameters := &wire.ImportFilesParams{Team: request.Team, Visibility: request.Visibility, Progress: true}
	response, err := c.wire.ImportFilesWithBody(ctx, parameters, form.FormDataContentType(), body, expectContinue)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if err := refusal(response); err != nil {
		return nil, err
	}
	for events := jsontext.NewDecoder(response.Body); ; {
		var event catalog.ImportEvent
		switch err := json.UnmarshalDecode(events, &event); {
		case err != nil:
			return nil, fmt.Errorf("the registry stopped answering part-way; run the import again to complete it: %w", err)
		case event.Problem != nil:
			return nil, event.Problem
		case event.Result != nil:
			return event.Result, nil
		case event.Progress != nil && request.Progress != nil:
			request.Progress(*event.Progress)
		}
	}
}

// expectContinue lets a refusal arrive before the upload, not as a broken connection.
func expectContinue(_ context.Context, request *http.Request) error {
	request.Header.Set("Expect", "100-continue")
	return nil
}

func writeFiles(form *multipart.Writer, files []File) error {
	for _, file := range files {
		if err := writeFile(form, file); err != nil {
			return err
		}
	}
	return form.Close()
}

func writeFile(form *multipart.Writer, file File) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	disposition := mime.FormatMediaType("form-data", map[string]string{"name": "file", "filename": file.Name})
	part, err := form.CreatePart(textproto.MIMEHeader{"Content-Disposition": {disposition}})
	if err != nil {
		return err
	}
	_, err = io.Copy(part, content)
	return err
}
