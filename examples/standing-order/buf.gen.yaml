# Run from the top of the checkout, by `make generate`.
version: v2
inputs:
  - directory: examples/standing-order/proto
plugins:
  - local: [go, tool, -modfile=tools/go.mod, protoc-gen-go]
    out: examples/standing-order/gen
    opt: paths=source_relative
