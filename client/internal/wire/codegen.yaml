package: wire
output: client/internal/wire/wire.gen.go
generate:
  models: true
  client: true
additional-imports:
  - package: github.com/vouchdex/vouchdex/catalog
  - package: github.com/vouchdex/vouchdex/reputation
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  prefer-skip-optional-pointer: true
  exclude-operation-ids: [getSpecification]
