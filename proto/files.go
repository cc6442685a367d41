// Package proto holds the API's definition, from which the server makes its OpenAPI document.
package proto

import "embed"

// Files are the protos, their JSON routes, and what the OpenAPI document says besides.
//
//go:embed sluice/v1/*.proto http.yaml openapi.yaml
var Files embed.FS
