package mcpclient

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

const (
	eventStream = "text/event-stream"
	// maxQuoted is how much of a server's own error message a reason repeats.
	maxQuoted = 200
)

// A message is a JSON-RPC request, or with no ID a notification.
type message struct {
	JSONRPC string `json:"jsonrpc"`
	ID      int    `json:"id,omitzero"`
	Method  string `json:"method"`
	Params  params `json:"params"`
}

// params has the parameters of every method that we send.
type params struct {
	Meta            *meta           `json:"_meta,omitzero"`
	Cursor          *string         `json:"cursor,omitzero"`
	ProtocolVersion string          `json:"protocolVersion,omitzero"`
	Capabilities    *struct{}       `json:"capabilities,omitzero"`
	ClientInfo      *implementation `json:"clientInfo,omitzero"`
}

// meta stands in for the handshake on every request of the stateless era.
type meta struct {
	ProtocolVersion string         `json:"io.modelcontextprotocol/protocolVersion"`
	Capabilities    struct{}       `json:"io.modelcontextprotocol/clientCapabilities"`
	ClientInfo      implementation `json:"io.modelcontextprotocol/clientInfo"`
}

type implementation struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

var clientInfo = implementation{Name: "Vouchdex", Version: "1"}

func (m message) encode() []byte {
	m.JSONRPC = "2.0"
	encoded, _ := json.Marshal(m) // only invalid UTF-8 would fail, and jsondoc lets none in
	return encoded
}

// answers reports whether a message on a stream is the answer to m, and not a
// notification or a request of the server's own. A server that could not read
// a request answers with a null ID.
func (m message) answers(reply jsondoc.Value) bool {
	id := reply.Get("id")
	return !reply.Get("method").Exists() && (!id.Exists() || id.Literal() == strconv.Itoa(m.ID))
}

// resultOf returns the result of a JSON-RPC answer that came with an HTTP status.
func resultOf(reply jsondoc.Value, status int) (jsondoc.Value, error) {
	if result := reply.Get("result"); result.Kind() == jsondoc.Object {
		return result, nil
	}
	failure := reply.Get("error")
	if code := failure.Get("code"); code.Kind() == jsondoc.Number {
		reason := fmt.Sprintf("JSON-RPC error %s, %q", catalog.Clip(code.Literal(), maxQuoted), catalog.Clip(failure.Get("message").Text(), maxQuoted))
		return jsondoc.Value{}, &NotMCPError{Status: status, Reason: reason, supported: texts(failure.Get("data").Get("supported"))}
	}
	return jsondoc.Value{}, &NotMCPError{Status: status, Reason: "the JSON is not a JSON-RPC answer"}
}

func parseReply(data []byte, status int) (jsondoc.Value, error) {
	reply, err := jsondoc.Parse(data)
	if err != nil {
		return reply, &NotMCPError{Status: status, Reason: catalog.Clip(err.Error(), maxQuoted)}
	}
	return reply, nil
}

// texts returns the strings in an array.
func texts(array jsondoc.Value) []string {
	var found []string
	for _, item := range array.Items() {
		if item.Text() != "" {
			found = append(found, item.Text())
		}
	}
	return found
}

func isEventStream(header http.Header) bool {
	mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return mediaType == eventStream
}

// events reads a stream of server-sent events.
type events struct {
	lines  *bufio.Reader
	status int
}

// next returns the next event that has data. The stream's end also ends an event.
func (e events) next() (name string, data []byte, err error) {
	for {
		line, err := e.lines.ReadBytes('\n')
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return "", nil, err
		}
		line = bytes.TrimPrefix(bytes.TrimSpace(line), []byte("\uFEFF"))
		switch field, value, _ := bytes.Cut(line, []byte(":")); string(field) {
		case "event":
			name = string(bytes.TrimSpace(value))
		case "data":
			data = append(append(data, value...), '\n')
		}
		if len(line) > 0 && !ended {
			continue
		}
		if data = bytes.TrimSpace(data); len(data) > 0 {
			return name, data, nil
		}
		if ended {
			return "", nil, &NotMCPError{Status: e.status, Reason: "the event stream ended without an answer"}
		}
		name = ""
	}
}

// await reads on until the answer to a request, and returns its result.
func (e events) await(request message) (jsondoc.Value, error) {
	for {
		name, data, err := e.next()
		if err != nil {
			return jsondoc.Value{}, err
		}
		if name != "" && name != "message" {
			continue
		}
		reply, err := parseReply(data, e.status)
		if err != nil {
			return jsondoc.Value{}, err
		}
		if request.answers(reply) {
			return resultOf(reply, e.status)
		}
	}
}
