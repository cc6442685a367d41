// Package gen holds what buf generates from proto/.
package gen

import _ "embed"

// OpenAPI describes the JSON routes.
//
//go:embed sluice.swagger.json
var OpenAPI []byte
