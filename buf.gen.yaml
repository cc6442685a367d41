version: v2
inputs:
  - directory: proto
plugins:
  - local: [go, tool, -modfile=tools/go.mod, protoc-gen-go]
    out: gen
    opt: paths=source_relative
  - local: [go, tool, -modfile=tools/go.mod, protoc-gen-go-grpc]
    out: gen
    opt: paths=source_relative
  - local: [go, tool, -modfile=tools/go.mod, protoc-gen-grpc-gateway]
    out: gen
    strategy: all
    opt:
      - paths=source_relative
      - grpc_api_configuration=proto/http.yaml
