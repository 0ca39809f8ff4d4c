// Package vouchdex holds the specification of the HTTP API, from which the
// server's routes and the client's requests are generated.
package vouchdex

import _ "embed"

//go:generate go tool oapi-codegen -config api/internal/wire/codegen.yaml openapi.yaml
//go:generate go run cmd/gofmt -w -r "c.Request.URL.Query() -> queryOf(c)" api/internal/wire/wire.gen.go
//go:generate go tool oapi-codegen -config client/internal/wire/codegen.yaml openapi.yaml

// OpenAPI is openapi.yaml.
//
//go:embed openapi.yaml
var OpenAPI []byte
