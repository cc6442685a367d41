package testbed

import (
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"

	"github.com/sluice-gateway/sluice/internal/platform/openapi"
)

// strictDocument is the OpenAPI document, changed so that an object has no property but those that it lists.
var strictDocument = sync.OnceValues(func() (*openapi3.T, error) {
	content, err := openapi.Document()
	if err != nil {
		return nil, err
	}
	var tree any
	if err := json.Unmarshal(content, &tree); err != nil {
		return nil, err
	}
	closeObjects(tree)
	if content, err = json.Marshal(tree); err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(content)
})

func closeObjects(tree any) {
	node, _ := tree.(map[string]any)
	if _, said := node["additionalProperties"]; node["type"] == "object" && !said {
		node["additionalProperties"] = false
	}
	for _, child := range node {
		closeObjects(child)
	}
}

var pathParameter = regexp.MustCompile(`\\\{\w+\\\}`)

// OperationFor returns nil for a route that the document lacks.
func OperationFor(doc *openapi3.T, method, path string) *openapi3.Operation {
	for _, template := range doc.Paths.InMatchingOrder() {
		pattern := "^" + pathParameter.ReplaceAllString(regexp.QuoteMeta(template), "[^/]*") + "$"
		if operation := doc.Paths.Value(template).GetOperation(method); operation != nil && regexp.MustCompile(pattern).MatchString(path) {
			return operation
		}
	}
	return nil
}

// breach says how an answer breaks the document. Outside /v1/, it may be another program's.
func breach(method, path string, code int, contentType, body string) error {
	doc, err := strictDocument()
	if err != nil {
		return err
	}
	mediaType, _, _ := mime.ParseMediaType(contentType)
	operation, response := OperationFor(doc, method, path), doc.Components.Responses["Error"]
	switch {
	case method == http.MethodOptions || method == http.MethodHead:
		return nil
	case !strings.HasPrefix(path, "/v1/") && (operation == nil || mediaType != "application/json"):
		return nil
	case code >= http.StatusBadRequest:
	case operation == nil || operation.Responses.Status(code) == nil:
		return fmt.Errorf("it has no such route with the answer %d", code)
	default:
		response = operation.Responses.Status(code)
	}
	content := response.Value.Content.Get(mediaType)
	if content == nil {
		return fmt.Errorf("it has no answer of the type %q", mediaType)
	}
	var value any = body
	if mediaType == "application/json" {
		if err := json.Unmarshal([]byte(body), &value); err != nil {
			return err
		}
	}
	return content.Schema.Value.VisitJSON(value)
}

func assertDocumented(t testing.TB, res *http.Response, body string) {
	t.Helper()
	// This is how a TLS listener turns plain HTTP away, before the API sees it.
	if res.Proto == "HTTP/1.0" && res.StatusCode == http.StatusBadRequest {
		return
	}
	method, path := res.Request.Method, res.Request.URL.EscapedPath()
	assert.NoError(t, breach(method, path, res.StatusCode, res.Header.Get("Content-Type"), body),
		"the answer to %s %.200s breaks the OpenAPI document (see proto/openapi.yaml)", method, path)
}
