package: wire
output: api/internal/wire/wire.gen.go
generate:
  models: true
  gin-server: true
  strict-server: true
additional-imports:
  - package: github.com/vouchdex/vouchdex/catalog
  - package: github.com/vouchdex/vouchdex/reputation
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  prefer-skip-optional-pointer: true
