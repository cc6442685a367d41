package server

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/protobuf/proto"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
)

const notAParameter = "is not a query parameter of this route"

// problemIn gets back the problem that strictJSON or strictQuery found. The gateway passes on only its text.
func problemIn(message string) process.Problem {
	if field, text, ok := strings.Cut(message, ": "); ok {
		return process.Problem{Field: field, Text: text}
	}
	return process.Problem{Field: "body", Text: message}
}

// The gateway reads the query only on routes that have parameters.
var plainRoute = regexp.MustCompile(`^/v1/orgs/[^/]+/(accounts/[^/]+|waits|endpoints|workflows/[^/]+/transcript)$`)

// overlooked finds what is wrong in the parts of a request that the gateway drops or overwrites.
func overlooked(r *http.Request, path map[string]string, body []byte) (problems process.Problems) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if problems.Check("query", err) && (r.Method == http.MethodPost || plainRoute.MatchString(r.URL.Path)) {
		for _, name := range slices.Sorted(maps.Keys(query)) {
			problems.Add(strings.ToValidUTF8(name, "?"), notAParameter)
		}
	}
	// A body that cannot be read gets a better message from strictJSON.
	var sent struct{ Org, ID string }
	_ = json.Unmarshal(body, &sent)
	for name, inBody := range map[string]string{"org": sent.Org, "id": sent.ID} {
		switch inPath, ok := path[name]; {
		case !utf8.ValidString(inPath):
			problems.Add(name, "is not UTF-8")
		case ok && inBody != "" && inBody != inPath:
			problems.Add(name, "is %.64q in the path, and %.64q in the body", inPath, inBody)
		}
	}
	return problems
}

// strictJSON reads bodies so that an error names its field.
type strictJSON struct{ runtime.JSONPb }

func (*strictJSON) NewDecoder(r io.Reader) runtime.Decoder {
	return runtime.DecoderFunc(func(v any) error {
		body, err := io.ReadAll(r)
		if err != nil {
			return err
		}
		message, ok := v.(proto.Message)
		if !ok {
			return fmt.Errorf("%T is not a message", v)
		}
		return protoform.Unmarshal(body, message)
	})
}

// strictQuery refuses parameters that it does not know. A misspelt filter must not list everything.
type strictQuery struct{}

func (strictQuery) Parse(message proto.Message, values url.Values, inPath *utilities.DoubleArray) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		field := protoform.Field(message.ProtoReflect().Descriptor(), name)
		if field == nil || inPath.HasCommonPrefix([]string{string(field.Name())}) {
			return process.Invalid(strings.ToValidUTF8(name, "?"), notAParameter)
		}
		if len(values[name]) > 1 || name != field.JSONName() && values.Has(field.JSONName()) {
			return process.Invalid(name, "is given more than once")
		}
		if !utf8.ValidString(values.Get(name)) ||
			new(runtime.DefaultQueryParser).Parse(message, url.Values{name: values[name]}, inPath) != nil {
			return process.Invalid(name, "%s", protoform.Expected(field))
		}
	}
	return nil
}
