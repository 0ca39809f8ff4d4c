package probe

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"syscall"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
)

// The status codes of gRPC that a probe tells apart.
const (
	grpcOK                 = 0
	grpcNotFound           = 5
	grpcPermissionDenied   = 7
	grpcResourceExhausted  = 8
	grpcFailedPrecondition = 9
	grpcUnimplemented      = 12
	grpcUnavailable        = 14
	grpcUnauthenticated    = 16
)

// The fields of GetTaskRequest.
const (
	legacyNameField protowire.Number = 1
	tenantField     protowire.Number = 1
	idField         protowire.Number = 2
)

// grpcURL turns a gRPC address into a URL. A bare host and port gets TLS.
func grpcURL(address string) string {
	switch scheme, rest, ok := strings.Cut(address, "://"); {
	case !ok:
		return "https://" + address
	case strings.EqualFold(scheme, "grpcs"):
		return "https://" + rest
	case strings.EqualFold(scheme, "grpc"):
		return "http://" + rest
	default:
		return address
	}
}

func getTaskByGRPC(ctx context.Context, p *prober, q taskQuery) verdict {
	path, message := "/lf.a2a.v1.A2AService/GetTask", appendField(appendField(nil, tenantField, q.tenant), idField, q.id)
	if q.legacy {
		path, message = "/a2a.v1.A2AService/GetTask", appendField(nil, legacyNameField, "tasks/"+q.id)
	}
	request := fetch.Request{
		Method: http.MethodPost, URL: catalog.Origin(p.url()) + path, HTTP2: true, Body: frame(message),
		Header: q.withVersion(http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}}),
	}
	response, err := p.send(ctx, request)
	// A bare address does not say whether the server has TLS.
	if !strings.Contains(p.Endpoint.URL, "://") && lacksTLS(err) {
		request.URL = "http://" + p.below().Host + path
		response, err = p.send(ctx, request)
	}
	if err != nil {
		return byError(err)
	}
	code, err := strconv.Atoi(cmp.Or(response.Trailer.Get("Grpc-Status"), response.Header.Get("Grpc-Status")))
	if err != nil {
		return byStatus(response.Status, response.Header, "a gRPC status")
	}
	return byGRPCStatus(code)
}

func byGRPCStatus(code int) verdict {
	switch code {
	case grpcNotFound, grpcOK:
		return up
	case grpcUnauthenticated, grpcPermissionDenied:
		return auth("the endpoint wants a credential (gRPC status %d)", code)
	case grpcResourceExhausted:
		return unknown("the endpoint limits the registry's requests (gRPC status %d)", code)
	case grpcUnavailable:
		return down("the host says that the service is unavailable (gRPC status %d); check the process behind it", code)
	case grpcUnimplemented, grpcFailedPrecondition:
		return broken("the endpoint speaks gRPC, but refuses GetTask (status %d), which every A2A agent must serve", code).orOtherDialect()
	default:
		return broken("GetTask for an unknown task gives gRPC status %d; answer with NOT_FOUND", code)
	}
}

// lacksTLS reports whether a server met the handshake with other bytes, or hung up.
func lacksTLS(err error) bool {
	_, otherBytes := errors.AsType[tls.RecordHeaderError](err)
	return otherBytes || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)
}

func appendField(message []byte, field protowire.Number, value string) []byte {
	return protowire.AppendString(protowire.AppendTag(message, field, protowire.BytesType), value)
}

// frame puts "not compressed" and the length before a message.
func frame(message []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...)
}
