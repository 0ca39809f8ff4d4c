package registrytest

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/vouchdex/vouchdex"
)

// Specification returns openapi.yaml.
var Specification = sync.OnceValues(func() (*openapi3.T, error) { return openapi3.NewLoader().LoadFromData(vouchdex.OpenAPI) })

var routes = sync.OnceValues(func() (routers.Router, error) {
	specification, err := Specification()
	if err != nil {
		return nil, err
	}
	anyHost := *specification
	anyHost.Servers = nil
	return legacy.NewRouter(&anyHost)
})

// conforming fails a test for each answer that openapi.yaml does not allow.
type conforming struct{ t testing.TB }

func (c conforming) RoundTrip(request *http.Request) (*http.Response, error) {
	router, err := routes()
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	route, parameters, unknown := router.FindRoute(request)
	if unknown != nil {
		return response, nil // a page, or a wrong path on purpose
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	answer := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route},
		Status:                 response.StatusCode,
		Header:                 response.Header,
		Options: &openapi3filter.Options{
			IncludeResponseStatus: true,
			ExcludeResponseBody:   !strings.HasSuffix(response.Header.Get("Content-Type"), "+json") && response.Header.Get("Content-Type") != "application/json",
		},
	}
	if err := openapi3filter.ValidateResponse(request.Context(), answer.SetBodyBytes(body)); err != nil {
		c.t.Errorf("%s %s breaks openapi.yaml: %v", request.Method, request.URL.Path, err)
	}
	checked := *response
	checked.Body = io.NopCloser(bytes.NewReader(body))
	return &checked, err
}
